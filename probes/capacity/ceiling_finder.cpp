#include "probes/capacity/ceiling_finder.hpp"

#include "base/bytes.hpp"
#include "os/files/wear.hpp"
#include "probes/scratch_log.hpp"
#include "wal/synced_writes.hpp"

namespace walprobe::probes {
namespace {

constexpr const char* kCeilingFile = "flood";
// Small writes reach a cap on operations first, and large writes reach a cap on bytes first.
constexpr std::uint64_t kSmallWriteBytes = 4 * kKiB;
constexpr auto kLargeWriteBytes = static_cast<std::uint64_t>(kLargestOperationBytes);
// Each client has one write in flight. Their total size is limited, to keep a slow disk's queue
// short.
constexpr std::uint64_t kMostCeilingClients = 16;
constexpr std::uint64_t kMostBytesInFlight = 2 * kMiB;
constexpr Nanos kCeilingTurn = 100ms;

}  // namespace

CeilingFinder::CeilingFinder(const Context& context, os::Directory& directory)
    : context_(context),
      directory_(directory),
      file_bytes_(std::clamp(context.workspace.space_bytes / 64 / kLargeWriteBytes,
                             std::uint64_t{2}, 2 * kMostBytesInFlight / kLargeWriteBytes) *
                  kLargeWriteBytes),
      noise_(kMostBytesInFlight, 64 * kKiB) {
  Random(context.seed()).fill(noise_.bytes());
  wal::create_segment(directory, kCeilingFile, file_bytes_, wal::Fill::noise);
  if (!direct_io_refusal(directory)) file_ = directory.open(kCeilingFile, {.direct = true});
}

Micros CeilingFinder::time_sync(SyncMethod method) {
  wal::Segment segment(directory_, kCeilingFile,
                       wal::policy_of(method, opens_direct(context_.settings(), method)));
  wal::SyncedWrites writes(kPageBytes, context_.seed());
  // 60 syncs a second is below any cap that a database could live with. It is also out of step with
  // a hard disk's rotation.
  stats::Histogram syncs;
  context_.experiment(1, {.time = 400ms, .rounds = 1, .least_rounds = 1})
      .run([&](experiment::Turn& turn) {
        syncs = {};
        turn.at_rate(60, {}, [&](unsigned) {
          const Nanos began = context_.clock.now();
          writes.write_and_sync(segment, {});
          syncs.record(context_.clock.now() - began);
        });
      });
  return syncs.percentile(0.75).value_or(*syncs.mean());
}

std::optional<CeilingFinder::Pace> CeilingFinder::write_at_full_speed(std::uint64_t bytes_each,
                                                                      Nanos time, Nanos turn_time,
                                                                      const Settled& settled) {
  const auto clients =
      static_cast<unsigned>(std::min(kMostCeilingClients, kMostBytesInFlight / bytes_each));
  const auto write = [&](unsigned client) {
    const std::uint64_t number = writes_++;
    const MutableBytes bytes = noise_.bytes().subspan(client * bytes_each, bytes_each);
    for (std::uint64_t at = 0; at < bytes_each; at += kSmallWriteBytes)
      store(bytes.subspan(at), number * kLargeWriteBytes + at);
    // The writes have gaps between them, so that the kernel cannot merge them.
    file_->write_at(2 * number * bytes_each % file_bytes_, bytes);
  };
  const std::uint64_t most_written = os::bytes_written() + context_.write_limit_bytes / 16;
  const auto enough = [&](const experiment::Experiment& so_far) {
    return settled(so_far.rate(0).rounds) || os::bytes_written() >= most_written;
  };
  const auto rounds = static_cast<unsigned>(std::max<Nanos::rep>(time / turn_time, 1));
  double cpu_share = 0;
  bool cut_short = false;
  auto experiment = context_.experiment(
      1, {.time = time, .rounds = rounds, .least_rounds = 1, .settled = enough});
  experiment.tally(0).beside_other_load = true;
  experiment.tally(0).own_queue = kThrottledWait;
  const auto take_turn = [&](experiment::Turn& turn) {
    const auto& samples =
        turn.flat_out({.clients = clients,
                       .most_operations = context_.write_limit_bytes / 24 / bytes_each,
                       .warm_up = false},
                      write);
    cpu_share = Seconds(samples.cpu) / samples.elapsed / context_.cores();
    cut_short = samples.elapsed < turn.time;
  };
  const Rate rate = experiment.run(take_turn).front().rate;
  if (cut_short || cpu_share >= kBusyProcessors) return std::nullopt;
  Pace pace{lasting_rate(rate)};
  for (std::size_t round = 0; round < rate.rounds.size(); ++round)
    pace.saved +=
        std::max(rate.rounds[round] / pace.writes_per_second - 1, 0.0) * rate.lengths[round];
  return pace;
}

void CeilingFinder::find_ceilings(Nanos time) {
  const auto* alignment = if_ok(context_.so_far.probes.alignment);
  if (!file_ || (alignment != nullptr && alignment->offset_bytes > kSmallWriteBytes)) return;
  try {
    auto small =
        write_at_full_speed(kSmallWriteBytes, time * 3 / 5, kCeilingTurn, has_stepped_down);
    auto large =
        write_at_full_speed(kLargeWriteBytes, time * 2 / 5, kCeilingTurn, has_stepped_down);
    has_measured_ = true;
    // If small and large writes reach about the same IOPS, the disk is capped on operations and the
    // byte rate is no ceiling. If they reach about the same byte rate, the reverse is true.
    if (small && large && small->writes_per_second < 1.25 * large->writes_per_second) large.reset();
    if (small && large &&
        large->writes_per_second * kLargeWriteBytes <
            1.25 * small->writes_per_second * kSmallWriteBytes)
      small.reset();
    if (small)
      std::tie(volume_.caps.operations, volume_.operations_saved) =
          std::pair(small->writes_per_second, small->saved);
    if (large)
      std::tie(volume_.caps.bytes, volume_.bytes_saved) =
          std::pair(large->writes_per_second * kLargeWriteBytes, large->saved);
  } catch (const IoError& error) {
    if (error.code() != EINVAL) throw;
  }
}

void CeilingFinder::spend_burst_credits(const DiskUse& demand) {
  const auto spend = [&](std::optional<double> wanted, std::optional<double> ceiling,
                         std::uint64_t bytes_each, double unit) {
    if (!ceiling || wanted < 0.4 * *ceiling) return;
    write_at_full_speed(bytes_each, 600ms, 25ms, [&](const std::vector<double>& rounds) {
      return rounds.back() * unit < 1.3 * *ceiling;
    });
  };
  spend(demand.operations, ceilings().operations, kSmallWriteBytes, 1);
  spend(demand.bytes, ceilings().bytes, kLargeWriteBytes, kLargeWriteBytes);
}

}  // namespace walprobe::probes
