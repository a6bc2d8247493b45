// Is there a write cache, and do flushes get through it? Times rewrites of one block: unsynced,
// synced, and, if they are as slow as a platter, after pauses.
#include <algorithm>

#include "base/random.hpp"
#include "device/leaf_tally.hpp"
#include "os/aligned_buffer.hpp"
#include "os/file_checks.hpp"
#include "probes/direct_io.hpp"
#include "probes/probe.hpp"
#include "reports/advice/cache_behaviour.hpp"
#include "wal/segment.hpp"
#include "workload/rounds.hpp"
#include "workload/timing_loop.hpp"

namespace walprobe::probes {
namespace {

constexpr unsigned kCacheRounds = 20;
constexpr std::uint64_t kMostRewritesPerTurn = 250;
constexpr const char* kCacheFile = "cache";

// Busy processors only ever add to a timing, and can add a whole scheduler tick to most of them,
// which would pass for a costly flush. So a cost is the time of the quickest tenth.
constexpr double kUndisturbedShare = 0.1;
constexpr std::uint64_t kFewestSyncs = 8;
constexpr std::uint64_t kAmpleSyncs = 100;

// The middle of the tightest third. Periods that nothing disturbed agree closely, and others
// scatter.
std::optional<Micros> commonest(std::vector<Nanos> periods) {
  if (periods.size() < 4) return std::nullopt;
  std::ranges::sort(periods);
  const std::size_t span = std::max<std::size_t>(2, periods.size() / 3);
  std::size_t best = 0;
  for (std::size_t at = 1; at + span < periods.size(); ++at) {
    if (periods[at + span] - periods[at] < periods[best + span] - periods[best]) best = at;
  }
  return periods[best + span / 2];
}

class BlockRewriter {
 public:
  BlockRewriter(const Context& context, const AlignmentResult& alignment)
      : context_(context),
        clock_(context.clock),
        segment_(
            context.workspace.files(), kCacheFile,
            wal::policy_of(SyncMethod::fdatasync, alignment.direct_io != DirectIo::unsupported)),
        block_(std::max<std::uint64_t>(kPageBytes, alignment.offset_bytes.value_or(0)),
               kCoarsestAlignment),
        random_(context.seed()) {}

  void time_writes(Nanos deadline) {
    workload::interleave(clock_, {.deadline = deadline, .seed = random_(), .rounds = kCacheRounds},
                         2, [&](std::size_t synced, Nanos slice) {
                           return synced == 1 ? synced_turn(slice) : unsynced_turn(slice);
                         });
  }

  bool wants_more_syncs() const {
    return unsynced_.percentile(kUndisturbedShare).value_or(0us) < advice::kMediumTime &&
           prompt_syncs_.count() < kAmpleSyncs;
  }

  CacheResult figures(const AlignmentResult& alignment, bool btrfs) const {
    const auto share = tally_.share_written();
    // Where btrfs falls back to the page cache, it still waits for the write.
    const bool direct = alignment.direct_io == DirectIo::supported || btrfs;
    return {.write_bytes = block_.bytes().size(),
            .writes_reach_device = share ? *share >= 0.9 && direct : alignment.enforced,
            .unsynced_write = latency_of(unsynced_),
            .synced_write = latency_of(synced_),
            .sync = latency_of(syncs_),
            .flushes_per_sync = tally_.flushes_per_sync(),
            .device_flush = tally_.flush_time(),
            .write_cost = unsynced_.percentile(kUndisturbedShare),
            .flush_cost = flush_cost(btrfs)};
  }

  // Empty if time allowed too few.
  std::vector<PacedWrites> time_paced_writes(Nanos deadline, Micros write) {
    std::array<std::vector<Nanos>, advice::kPauseShares.size()> periods;
    for (auto& samples : periods) samples.reserve(kCacheRounds * kMostRewritesPerTurn);
    const auto pause = [&](std::size_t at) { return write * advice::kPauseShares.at(at); };
    workload::interleave(clock_, {.deadline = deadline, .seed = random_(), .rounds = 3},
                         periods.size(), [&](std::size_t at, Nanos slice) {
                           return paced_turn(slice, to_nanos(pause(at)), periods.at(at));
                         });
    std::vector<PacedWrites> paced;
    for (std::size_t at = 0; at < periods.size(); ++at) {
      const auto period = commonest(periods.at(at));
      if (!period) return {};
      paced.push_back({pause(at), *period});
    }
    return paced;
  }

 private:
  // A sync call can be slow for other reasons: a tracer, or btrfs writing its log. The device's own
  // time for a flush is free of those.
  std::optional<Micros> flush_cost(bool btrfs) const {
    const bool slow_writes = unsynced_.percentile(kUndisturbedShare) >= advice::kMediumTime;
    const stats::Histogram& syncs = slow_writes ? syncs_ : prompt_syncs_;
    if (syncs.count() < kFewestSyncs) return std::nullopt;
    const auto call = syncs.percentile(kUndisturbedShare);
    if (tally_.flushes_per_sync()) return std::min(*call, tally_.flush_time().value_or(0us));
    return btrfs ? std::nullopt : call;
  }

  void write() {
    random_.fill(block_.bytes());
    segment_.write(0, block_.bytes());
  }

  workload::ClosedResult repeat(Nanos slice, const workload::Operation& operation) {
    const std::uint64_t allowed =
        context_.write_limit_bytes / block_.bytes().size() / (std::uint64_t{4} * kCacheRounds);
    return workload::run_closed(
        clock_,
        {.duration = slice,
         .most_operations = std::clamp<std::uint64_t>(allowed, 1, kMostRewritesPerTurn)},
        {.warm_up = false}, operation);
  }

  device::LeafActivity activity() const { return device::leaf_activity(context_.so_far.target); }

  double unsynced_turn(Nanos slice) {
    const device::LeafActivity before = activity();
    const auto turn = repeat(slice, [&](unsigned) { write(); });
    tally_.add_unsynced(before, activity(), turn.operations * block_.bytes().size());
    unsynced_.merge(turn.latency);
    // What these left in a cache must not be charged to the next turn's flush.
    segment_.sync();
    return turn.per_second;
  }

  double synced_turn(Nanos slice) {
    const device::LeafActivity before = activity();
    const auto turn = repeat(slice, [&](unsigned) {
      const Nanos began = clock_.now();
      write();
      const Nanos written = clock_.now();
      segment_.sync();
      const Nanos sync = clock_.now() - written;
      syncs_.record(sync);
      if (written - began < advice::kMediumTime) prompt_syncs_.record(sync);
    });
    tally_.add_synced(before, activity(), turn.operations);
    synced_.merge(turn.latency);
    return turn.per_second;
  }

  double paced_turn(Nanos slice, Nanos pause, std::vector<Nanos>& periods) {
    write();
    Nanos last = clock_.now();
    const auto after_pause = [&](unsigned) {
      if (pause > 0ns) clock_.sleep_until(last + pause);
      write();
      const Nanos now = clock_.now();
      periods.push_back(now - std::exchange(last, now));
    };
    return repeat(slice, after_pause).per_second;
  }

  const Context& context_;
  os::Clock& clock_;
  wal::Segment segment_;
  os::AlignedBuffer block_;
  Random random_;
  stats::Histogram unsynced_;
  stats::Histogram synced_;
  stats::Histogram syncs_;
  // Those after a quick write. A delayed one lets a platter turn, which shortens the flush.
  stats::Histogram prompt_syncs_;
  device::LeafTally tally_;
};

}  // namespace

CacheResult probe_cache(const Context& context) {
  const Target& target = context.so_far.target;
  const bool btrfs = target.storing_filesystem().type == "btrfs";
  // Otherwise each rewrite lands somewhere new. If this is refused, no platter will be seen.
  if (btrfs) os::disable_copy_on_write(context.workspace.wal);
  wal::create_segment(context.workspace.files(), kCacheFile, 2 * kCoarsestAlignment,
                      wal::Fill::noise);
  const AlignmentResult alignment = try_direct_io(context.workspace.files(), kCacheFile, target);

  BlockRewriter rewriter(context, alignment);
  const Nanos now = context.clock.now();
  rewriter.time_writes(now + (context.deadline - now) * 2 / 5);
  if (rewriter.wants_more_syncs()) rewriter.time_writes(context.deadline);
  CacheResult result = rewriter.figures(alignment, btrfs);

  const auto& write = result.unsynced_write.p50;
  if (result.writes_reach_device && write && advice::could_be_a_turn(*write) &&
      result.write_cost >= advice::kMediumTime) {
    result.paced_writes = rewriter.time_paced_writes(context.deadline, *write);
  }
  advice::classify(result);
  return result;
}

}  // namespace walprobe::probes
