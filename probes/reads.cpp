// Cold random reads at rising depths, alone and beside commits; and sequential reads.
// docs/settings.md has the method.
#include <bit>
#include <cmath>

#include "device/activity.hpp"
#include "os/processes/threads.hpp"
#include "probes/queued_io.hpp"
#include "probes/scratch_log.hpp"
#include "probes/token_bucket.hpp"

namespace walprobe::probes {
namespace {

// Shares of the budget. The depths have the rest.
constexpr double kReadsFillShare = 0.13;
constexpr double kSequentialShare = 0.06;
constexpr double kTokenSpendingShare = 0.15;
constexpr double kPilotShare = 0.02;
// Of each depth's time.
constexpr double kAloneShare = 0.45;

constexpr CommitPattern kCommitsBesideReads{16, kSmallCommitBytes};
constexpr std::uint64_t kReadsLogBytes = 3 * kMiB;
constexpr auto kSequentialReadBytes = static_cast<std::uint64_t>(kLargestOperationBytes);

// No queue is made so deep that a read waits longer than this in it.
unsigned deepest_at(double reads_per_second) {
  constexpr Seconds kLongestQueue = 60ms;
  return std::bit_floor(static_cast<unsigned>(
      std::clamp<double>(reads_per_second * kLongestQueue.count(), 4, QueuedIo::kMostDepth)));
}

checkpoint::RelationShape fill_cold_table(const Context& context) {
  const std::uint64_t space = context.workspace.space_bytes;
  const std::uint64_t bytes = std::clamp(
      std::min(space - std::max(space / 16, kReadsLogBytes + kMiB), context.write_limit_bytes / 2),
      kMiB, 8192 * kGiB);
  const auto pages = static_cast<std::uint32_t>(bytes / kPageBytes);
  const Nanos filled_by = context.clock.running() + context.share(kReadsFillShare);
  return checkpoint::create_relations(context.workspace.data, {pages, pages}, context.seed(),
                                      [&] { return context.clock.running() < filled_by; });
}

// Segments are only ever reused, so that no commit makes one.
wal::SegmentOptions reused_segments(const Context& context) {
  wal::SegmentOptions options =
      scratch_segment_options(context, method_in_use(context), kReadsLogBytes);
  options.init_zero = options.recycle = true;
  return options;
}

class ReadsProbe {
 public:
  ReadsProbe(const Context& context, QueuedIo& io, std::uint64_t file_bytes)
      : context_(context),
        io_(io),
        log_(context, context.workspace.wal, reused_segments(context), scratch_log_options(context),
             kCommitsBesideReads.clients),
        result_{.file_bytes = file_bytes} {}

  ReadsResult run() {
    const double one_at_a_time = flood({}, kPilotShare);
    const auto sequential_depth =
        static_cast<unsigned>(std::clamp<std::uint64_t>(*result_.file_bytes / (4 * kMiB), 1, 8));
    result_.sequential_bytes_per_second =
        kSequentialReadBytes *
        flood({sequential_depth, kSequentialReadBytes, true}, kSequentialShare);
    const double most = rate_past_burst(one_at_a_time);

    const device::DeviceCounters counters(
        context_.system, context_.so_far.data_target.value_or(context_.so_far.target));
    const device::LeafActivity before = counters.read();
    const std::uint64_t reads_before = io_.reads();
    climb(most / one_at_a_time, deepest_at(most));
    if (!before.empty())
      result_.device_share =
          static_cast<double>(512 *
                              device::activity_between(before, counters.read()).sectors_read) /
          static_cast<double>(kPageBytes * (io_.reads() - reads_before));
    log_.read_back();
    return result_;
  }

 private:
  experiment::Samples read_for(const IoPattern& pattern, Nanos time) {
    const Nanos end = context_.clock.now() + time;
    return io_.run(context_.clock, pattern, [&](Nanos now) { return now >= end; });
  }

  // What the disk keeps up of that pattern. With `deepens`, the queue grows as far as the disk's
  // pace allows.
  double flood(IoPattern pattern, double share, bool deepens = false) {
    const Nanos time = context_.share(share);
    auto experiment = context_.experiment(
        1, {.time = time,
            .rounds = static_cast<unsigned>(std::clamp<Nanos::rep>(time / 40ms, 2, 100)),
            .least_rounds = 1,
            .settled = [](const auto& so_far) { return has_stepped_down(so_far.rate(0).rounds); }});
    experiment.tally(0).beside_other_load = true;
    experiment.tally(0).own_queue = kThrottledWait;
    const auto take_turn = [&](experiment::Turn& turn) {
      experiment::Samples samples = read_for(pattern, turn.time);
      if (deepens) pattern.depth = deepest_at(samples.per_second());
      turn.record(std::move(samples));
    };
    return lasting_rate(experiment.run(take_turn).front().rate);
  }

  // Smaller reads spend a cap's saved operations sooner, since no cap on bytes holds them back.
  double rate_past_burst(double one_at_a_time) {
    const double at_first = flood({deepest_at(one_at_a_time)}, kPilotShare, true);
    if (at_first < 1.5 * one_at_a_time) return at_first;
    const auto* alignment = if_ok(context_.so_far.probes.alignment);
    const std::uint64_t small = std::clamp<std::uint64_t>(
        alignment != nullptr ? alignment->offset_bytes.value_or(0) : 0, 4 * kKiB, kPageBytes);
    const double spending = flood({deepest_at(at_first), small}, kTokenSpendingShare, true);
    return flood({deepest_at(std::min(at_first, spending))}, kPilotShare, true);
  }

  // A queue of `filling` reads keeps the disk busy. Shallower ones let a capped volume save up
  // again, so all the deeper ones go first.
  void climb(double filling, unsigned deepest) {
    const unsigned top = std::min(std::bit_ceil(static_cast<unsigned>(
                                      std::clamp<double>(3 * filling, 16, QueuedIo::kMostDepth))),
                                  deepest);
    std::array<std::vector<unsigned>, 2> groups;
    for (unsigned depth = top; depth > 0; depth /= 2)
      groups.at(depth >= filling ? 0 : 1).push_back(depth);
    const Nanos each = std::max(context_.left() - context_.share(0.03), context_.share(0.3)) /
                       static_cast<int>(std::bit_width(top));
    constexpr double kCommitsForP99 = 210;
    result_.commits_per_second =
        std::clamp(std::ceil(kCommitsForP99 / ((1 - kAloneShare) * Seconds(each).count())),
                   kDefaultRate, 1000.0);
    for (const std::vector<unsigned>& depths : groups) {
      if (!depths.empty()) compare(depths, each);
    }
    std::ranges::sort(result_.depths, {}, &DepthRow::depth);
  }

  // Each depth is two candidates: alone, and then beside commits.
  void compare(const std::vector<unsigned>& depths, Nanos time_each) {
    const auto rounds = static_cast<unsigned>(std::clamp<Nanos::rep>(time_each / 150ms, 3, 200));
    experiment::Rounds plan{
        .time = time_each * std::ssize(depths), .rounds = rounds, .least_rounds = 1};
    // A turn ends late by what was in flight. The last round is still worth having.
    plan.extra_time = plan.time / 8;
    plan.settled = [&](const auto& so_far) { return so_far.rounds_done() >= rounds; };
    for (std::size_t at = 0; at < depths.size(); ++at)
      plan.shares.insert(plan.shares.end(), {kAloneShare, 1 - kAloneShare});
    auto experiment = context_.experiment(plan.shares.size(), plan);
    for (std::size_t at = 0; at < plan.shares.size(); ++at) {
      experiment.tally(at).beside_other_load = true;
      experiment.tally(at).own_queue = kThrottledWait;
    }
    std::vector<experiment::Samples> beside(depths.size());
    const auto results = experiment.run([&](experiment::Turn& turn) {
      const IoPattern pattern{depths[turn.candidate / 2]};
      if (turn.candidate % 2 == 0) return turn.record(read_for(pattern, turn.time));
      commit_beside(pattern, turn, beside[turn.candidate / 2]);
    });
    for (std::size_t at = 0; at < depths.size(); ++at) {
      const experiment::Result& commits = results[2 * at + 1];
      result_.depths.push_back(
          {depths[at], results[2 * at].rate, beside[at].per_second(), commits.latency.p99,
           commits.sync_latency.p50 ? commits.sync_latency.p50 : commits.sync_latency.mean});
      if (depths[at] == 1) result_.latency = results[2 * at].latency;
    }
  }

  // The reads end by their own clock, since a deep queue can starve a commit for as long as it
  // lasts.
  void commit_beside(const IoPattern& pattern, experiment::Turn& turn, experiment::Samples& reads) {
    const double commits = 2 * *result_.commits_per_second * Seconds(turn.time).count();
    turn.watch([&] { log_.release_all(); });
    log_.prepare(static_cast<std::uint64_t>(commits) * kCommitsBesideReads.commit_bytes);
    log_.log().take_counters();
    experiment::Samples samples;
    os::Task reader([&] { samples = read_for(pattern, turn.time); }, [] {});
    turn.at_rate(
        *result_.commits_per_second,
        {.clients = kCommitsBesideReads.clients,
         .bytes_each = most_written_by(kCommitsBesideReads),
         .abort = &reader.failed()},
        [&](unsigned client) { log_.session(client).commit({kCommitsBesideReads.commit_bytes}); });
    reader.finish();
    turn.add_syncs(log_.log().take_counters().flushes);
    if (!turn.counts()) return;
    reads.operations += samples.operations;
    reads.measured += samples.measured;
  }

  const Context& context_;
  QueuedIo& io_;
  ScratchLog log_;
  ReadsResult result_;
};

}  // namespace

ReadsResult measure(const Context& context, Ask<ReadsResult>) {
  if (const auto refusal = settings_refusal(context)) return {failed(*refusal)};
  if (const auto refusal = direct_io_refusal(context.workspace.data))
    return {skipped(*refusal + ", so the reads would come from memory")};
  const checkpoint::RelationShape table = fill_cold_table(context);
  std::optional<QueuedIo> io;
  if (const Outcome opened =
          open_queued_io(io, context.workspace.data, table, true, context.seed());
      !opened.ok())
    return {opened};
  return ReadsProbe(context, *io, std::uint64_t{table.pages} * kPageBytes).run();
}

}  // namespace walprobe::probes
