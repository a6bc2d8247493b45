// Is there a write cache, and do flushes get through it? Times rewrites of one block: unsynced,
// synced, and, if they are as slow as a platter, after pauses.
#include <algorithm>

#include "base/random.hpp"
#include "device/inspect.hpp"
#include "os/aligned_buffer.hpp"
#include "os/file_checks.hpp"
#include "probes/direct_io.hpp"
#include "probes/probe.hpp"
#include "reports/advice/cache_behaviour.hpp"
#include "stats/interval.hpp"
#include "wal/segment.hpp"
#include "workload/rounds.hpp"
#include "workload/timing_loop.hpp"

namespace walprobe::probes {
namespace {

constexpr unsigned kCacheRounds = 20;
constexpr std::uint64_t kMostRewritesPerTurn = 250;
constexpr const char* kCacheFile = "cache";

using LeafActivity = std::vector<device::Activity>;

// What the leaf devices did during the turns. The counters include other processes' work, so each
// turn is judged apart and the typical one counts.
class LeafTally {
 public:
  void add_unsynced(const LeafActivity& before, const LeafActivity& after, std::uint64_t bytes) {
    if (!comparable(before, after)) return;
    std::uint64_t sectors = 0;
    for (std::size_t at = 0; at < after.size(); ++at)
      sectors += after[at].sectors_written - before[at].sectors_written;
    shares_written_.push_back(static_cast<double>(sectors * 512) / static_cast<double>(bytes));
  }

  void add_synced(const LeafActivity& before, const LeafActivity& after, std::uint64_t syncs) {
    if (!comparable(before, after)) return;
    std::uint64_t all_flushes = 0;
    // The cheapest leaf speaks for all: one honest half of a mirror must not cover for the other.
    std::optional<Micros> cheapest;
    for (std::size_t at = 0; at < after.size(); ++at) {
      const std::uint64_t flushes = after[at].flushes - before[at].flushes;
      all_flushes += flushes;
      if (flushes == 0) continue;
      const Micros each =
          Micros(after[at].flush_time - before[at].flush_time) / static_cast<double>(flushes);
      cheapest = std::min(each, cheapest.value_or(each));
    }
    flushes_per_sync_.push_back(static_cast<double>(all_flushes) / static_cast<double>(syncs));
    if (cheapest) flush_micros_.push_back(cheapest->count());
  }

  std::optional<double> share_written() const { return typical(shares_written_); }
  std::optional<double> flushes_per_sync() const { return typical(flushes_per_sync_); }
  std::optional<Micros> flush_time() const {
    if (flushes_per_sync().value_or(0) < 0.5 || flush_micros_.empty()) return std::nullopt;
    return Micros(stats::median(flush_micros_));
  }

 private:
  static bool comparable(const LeafActivity& before, const LeafActivity& after) {
    return !before.empty() && before.size() == after.size();
  }
  static std::optional<double> typical(const std::vector<double>& values) {
    if (values.empty()) return std::nullopt;
    return stats::median(values);
  }

  std::vector<double> shares_written_;
  std::vector<double> flushes_per_sync_;
  std::vector<double> flush_micros_;
};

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

  // Fills in the latencies, and returns what the devices counted meanwhile.
  LeafTally time_writes(Nanos deadline, CacheResult& result) {
    workload::interleave(clock_,
                         {.deadline = deadline, .seed = context_.seed(), .rounds = kCacheRounds}, 2,
                         [&](std::size_t synced, Nanos slice) {
                           return synced == 1 ? synced_turn(slice) : unsynced_turn(slice);
                         });
    result.write_bytes = block_.bytes().size();
    result.unsynced_write = latency_of(unsynced_);
    result.synced_write = latency_of(synced_);
    result.sync = latency_of(syncs_);
    return tally_;
  }

  // Empty if time allowed too few.
  std::vector<PacedWrites> time_paced_writes(Nanos deadline, Micros write) {
    std::array<stats::Histogram, advice::kPauseShares.size()> periods;
    const auto pause = [&](std::size_t at) { return write * advice::kPauseShares.at(at); };
    workload::interleave(clock_, {.deadline = deadline, .seed = context_.seed(), .rounds = 3},
                         periods.size(), [&](std::size_t at, Nanos slice) {
                           return paced_turn(slice, to_nanos(pause(at)), periods.at(at));
                         });
    std::vector<PacedWrites> paced;
    for (std::size_t at = 0; at < periods.size(); ++at) {
      const auto period = periods.at(at).percentile(0.5);
      if (!period) return {};
      paced.push_back({pause(at), *period});
    }
    return paced;
  }

 private:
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

  LeafActivity activity() const { return device::leaf_activity(context_.so_far.target); }

  double unsynced_turn(Nanos slice) {
    const LeafActivity before = activity();
    const auto turn = repeat(slice, [&](unsigned) { write(); });
    tally_.add_unsynced(before, activity(), turn.operations * block_.bytes().size());
    unsynced_.merge(turn.latency);
    // What these left in a cache must not be charged to the next turn's flush.
    segment_.sync();
    return turn.per_second;
  }

  double synced_turn(Nanos slice) {
    const LeafActivity before = activity();
    const auto turn = repeat(slice, [&](unsigned) {
      write();
      const Nanos written = clock_.now();
      segment_.sync();
      syncs_.record(clock_.now() - written);
    });
    tally_.add_synced(before, activity(), turn.operations);
    synced_.merge(turn.latency);
    return turn.per_second;
  }

  double paced_turn(Nanos slice, Nanos pause, stats::Histogram& periods) {
    write();
    Nanos last = clock_.now();
    const auto after_pause = [&](unsigned) {
      if (pause > 0ns) clock_.sleep_until(last + pause);
      write();
      const Nanos now = clock_.now();
      periods.record(now - std::exchange(last, now));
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
  LeafTally tally_;
};

bool writes_reach_device(const AlignmentResult& alignment, const LeafTally& tally, bool btrfs) {
  const auto share = tally.share_written();
  if (!share) return alignment.enforced;
  // Where btrfs falls back to the page cache, it still waits for the write.
  return *share >= 0.9 && (alignment.direct_io == DirectIo::supported || btrfs);
}

// A sync call can be slow for other reasons: a tracer, or btrfs writing its log. The device's own
// time for a flush is free of those.
std::optional<Micros> flush_cost_of(const CacheResult& result, bool btrfs) {
  if (!result.sync.p50) return std::nullopt;
  if (result.flushes_per_sync)
    return std::min(*result.sync.p50, result.device_flush.value_or(Micros(0)));
  return btrfs ? std::nullopt : result.sync.p50;
}

}  // namespace

CacheResult probe_cache(const Context& context) {
  const Target& target = context.so_far.target;
  const bool btrfs = target.storing_filesystem().type == "btrfs";
  // Otherwise each rewrite lands somewhere new. If this is refused, no platter will be seen.
  if (btrfs) os::disable_copy_on_write(context.workspace.wal);
  wal::create_segment(context.workspace.files(), kCacheFile, 2 * kCoarsestAlignment,
                      wal::Fill::noise);
  const AlignmentResult alignment = try_direct_io(context.workspace.files(), kCacheFile, target);

  CacheResult result;
  BlockRewriter rewriter(context, alignment);
  const Nanos now = context.clock.now();
  const LeafTally tally = rewriter.time_writes(now + (context.deadline - now) / 2, result);
  result.writes_reach_device = writes_reach_device(alignment, tally, btrfs);
  result.flushes_per_sync = tally.flushes_per_sync();
  result.device_flush = tally.flush_time();
  result.flush_cost = flush_cost_of(result, btrfs);

  const auto& write = result.unsynced_write.p50;
  if (result.writes_reach_device && write && advice::could_be_a_turn(*write)) {
    result.paced_writes = rewriter.time_paced_writes(context.deadline, *write);
  }
  advice::classify(result);
  return result;
}

}  // namespace walprobe::probes
