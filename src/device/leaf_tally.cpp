#include "device/leaf_tally.hpp"

#include <algorithm>

#include "stats/interval.hpp"

namespace walprobe::device {
namespace {

bool comparable(const LeafActivity& before, const LeafActivity& after) {
  return !before.empty() && before.size() == after.size();
}

std::optional<double> typical(const std::vector<double>& values) {
  if (values.empty()) return std::nullopt;
  return stats::median(values);
}

}  // namespace

void LeafTally::add_unsynced(const LeafActivity& before, const LeafActivity& after,
                             std::uint64_t bytes) {
  if (!comparable(before, after)) return;
  std::uint64_t sectors = 0;
  Micros quickest = Micros::max();
  for (std::size_t at = 0; at < after.size(); ++at) {
    const Activity leaf = activity_between({before[at]}, {after[at]});
    sectors += leaf.sectors_written;
    quickest = std::min(quickest, Micros(leaf.write_time) /
                                      static_cast<double>(std::max<std::uint64_t>(leaf.writes, 1)));
  }
  if (after.size() > 1) quickest_writes_.push_back(quickest.count());
  shares_written_.push_back(static_cast<double>(sectors * 512) / static_cast<double>(bytes));
}

void LeafTally::add_synced(const LeafActivity& before, const LeafActivity& after,
                           std::uint64_t syncs) {
  if (!comparable(before, after)) return;
  double all_flushes = 0;
  // Use the leaf with the quickest flush, so that an honest half of a mirror cannot hide a half
  // that ignores flushes.
  std::optional<FlushTime> cheapest;
  for (std::size_t at = 0; at < after.size(); ++at) {
    const FlushTime leaf{after[at].flush_time - before[at].flush_time,
                         static_cast<double>(after[at].flushes - before[at].flushes)};
    all_flushes += leaf.flushes;
    // A leaf that gets no flushes counts as a flush time of zero.
    const FlushTime cost = leaf.flushes > 0 ? leaf : FlushTime{0us, static_cast<double>(syncs)};
    if (!cheapest || cost.each() < cheapest->each()) cheapest = cost;
  }
  flushes_per_sync_.push_back(all_flushes / static_cast<double>(syncs));
  if (all_flushes > 0) flush_times_.push_back(*cheapest);
}

std::optional<double> LeafTally::share_written() const { return typical(shares_written_); }

std::optional<Micros> LeafTally::quickest_write() const {
  const auto micros = typical(quickest_writes_);
  return micros ? std::optional(Micros(*micros)) : std::nullopt;
}

std::optional<double> LeafTally::flushes_per_sync() const { return typical(flushes_per_sync_); }

// The kernel counts whole milliseconds, so all turns that are about as quick are pooled.
std::optional<Micros> LeafTally::flush_time() const {
  if (flushes_per_sync().value_or(0) < 0.5 || flush_times_.empty()) return std::nullopt;
  std::vector<FlushTime> turns = flush_times_;
  std::ranges::sort(turns, {}, &FlushTime::each);
  const Micros quick = turns[turns.size() / 8].each();
  FlushTime pooled;
  for (const FlushTime& turn : turns) {
    if (turn.total > 1.25 * quick * turn.flushes + 1ms) continue;
    pooled.total += turn.total;
    pooled.flushes += turn.flushes;
  }
  return pooled.each();
}

}  // namespace walprobe::device
