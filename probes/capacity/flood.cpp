#include "probes/capacity/flood.hpp"

#include "base/bytes.hpp"
#include "os/files/wear.hpp"
#include "probes/scratch_log.hpp"
#include "wal/synced_writes.hpp"

namespace walprobe::probes {
namespace {

constexpr const char* kFloodFile = "flood";
// A small write meets a cap on operations before one on bytes, and a large write the reverse.
constexpr std::uint64_t kSmallWriteBytes = 4 * kKiB;
constexpr auto kLargeWriteBytes = static_cast<std::uint64_t>(kLargestOperationBytes);
// Each client has one write in flight. The bound on their bytes keeps a slow disk's queue short.
constexpr std::uint64_t kMostFloodClients = 16;
constexpr std::uint64_t kMostBytesInFlight = 2 * kMiB;
constexpr Nanos kFloodTurn = 100ms;

}  // namespace

Flood::Flood(const Context& context, os::Directory& directory)
    : context_(context),
      directory_(directory),
      file_bytes_(std::clamp(context.workspace.space_bytes / 64 / kLargeWriteBytes,
                             std::uint64_t{2}, 2 * kMostBytesInFlight / kLargeWriteBytes) *
                  kLargeWriteBytes),
      noise_(kMostBytesInFlight, 64 * kKiB) {
  Random(context.seed()).fill(noise_.bytes());
  wal::create_segment(directory, kFloodFile, file_bytes_, wal::Fill::noise);
  if (!direct_io_refusal(directory)) file_ = directory.open(kFloodFile, {.direct = true});
}

Micros Flood::time_sync(SyncMethod method) {
  wal::Segment segment(directory_, kFloodFile,
                       wal::policy_of(method, opens_direct(context_.settings(), method)));
  wal::SyncedWrites writes(kPageBytes, context_.seed());
  // So low a rate stays under any cap that leaves room for a database, and out of step with a
  // platter.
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

std::optional<Flood::Pace> Flood::write_flat_out(std::uint64_t bytes_each, Nanos time,
                                                 Nanos turn_time, const Settled& settled) {
  const auto clients =
      static_cast<unsigned>(std::min(kMostFloodClients, kMostBytesInFlight / bytes_each));
  const auto write = [&](unsigned client) {
    const std::uint64_t number = writes_++;
    const MutableBytes bytes = noise_.bytes().subspan(client * bytes_each, bytes_each);
    for (std::uint64_t at = 0; at < bytes_each; at += kSmallWriteBytes)
      store(bytes.subspan(at), number * kLargeWriteBytes + at);
    // With gaps, so that the kernel cannot merge them.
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
  const auto play = [&](experiment::Turn& turn) {
    const auto& samples =
        turn.flat_out({.clients = clients,
                       .most_operations = context_.write_limit_bytes / 24 / bytes_each,
                       .warm_up = false},
                      write);
    cpu_share = Seconds(samples.cpu) / samples.elapsed / context_.cores();
    cut_short = samples.elapsed < turn.time;
  };
  const Rate rate = experiment.run(play).front().rate;
  if (cut_short || cpu_share >= kBusyProcessors) return std::nullopt;
  Pace pace{lasting_rate(rate)};
  for (std::size_t round = 0; round < rate.rounds.size(); ++round)
    pace.saved +=
        std::max(rate.rounds[round] / pace.writes_per_second - 1, 0.0) * rate.lengths[round];
  return pace;
}

void Flood::find_ceilings(Nanos time) {
  const auto* alignment = if_ok(context_.so_far.probes.alignment);
  if (!file_ || (alignment != nullptr && alignment->offset_bytes > kSmallWriteBytes)) return;
  try {
    auto small = write_flat_out(kSmallWriteBytes, time * 3 / 5, kFloodTurn, has_stepped_down);
    auto large = write_flat_out(kLargeWriteBytes, time * 2 / 5, kFloodTurn, has_stepped_down);
    has_flooded_ = true;
    // Where the size of a write makes little difference to a figure, that figure is the limit, and
    // the other says nothing.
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

void Flood::spend_tokens(const DiskUse& demand) {
  const auto spend = [&](std::optional<double> wanted, std::optional<double> ceiling,
                         std::uint64_t bytes_each, double unit) {
    if (!ceiling || wanted < 0.4 * *ceiling) return;
    write_flat_out(bytes_each, 600ms, 25ms, [&](const std::vector<double>& rounds) {
      return rounds.back() * unit < 1.3 * *ceiling;
    });
  };
  spend(demand.operations, ceilings().operations, kSmallWriteBytes, 1);
  spend(demand.bytes, ceilings().bytes, kLargeWriteBytes, kLargeWriteBytes);
}

}  // namespace walprobe::probes
