#include "probes/watch/record.hpp"

#include <algorithm>

namespace walprobe::probes {

void WatchRecord::add_commit(Nanos at, Nanos latency) {
  commits_.record(latency);
  add_wait(at, latency);
}

void WatchRecord::add_wait(Nanos at, Nanos length) {
  series_.record(at, length);
  longest_wait_ = std::max<Micros>(longest_wait_.value_or(0us), length);
}

void WatchRecord::add_stall(WatchedStall stall) {
  constexpr std::size_t kMostKept = 100;
  constexpr std::size_t kMostForPeriod = 2000;
  auto total = std::ranges::find(totals_, stall.cause, &StallTotal::cause);
  if (total == totals_.end()) total = totals_.insert(total, {stall.cause});
  ++total->count;
  total->duration += stall.duration;
  last_stall_at_ = stall.started_at;
  latest_.push_back({stall.at, stall.at + stall.duration});
  if (latest_.size() > kMostForPeriod) latest_.pop_front();
  longest_.push_back(std::move(stall));
  // Long pauses must not push the disk's own stalls out.
  if (longest_.size() > kMostKept)
    longest_.erase(std::ranges::min_element(longest_, {}, [](const WatchedStall& kept) {
      return std::pair(counts_against_disk(kept.cause), kept.duration);
    }));
}

WatchResult WatchRecord::result(Seconds slack) const {
  std::vector<Nanos> peaks;
  for (const auto& window : series_.windows()) peaks.push_back(window.max);
  WatchResult result{
      .latency = commits_.count() > 0 ? latency_of(commits_, peaks) : Latency{},
      .series = series_of(series_),
      .longest_wait = longest_wait_,
      .stalls = longest_,
      .totals = totals_,
      .last_stall_at = last_stall_at_,
      .period = stats::period_of(std::vector(latest_.begin(), latest_.end()), slack)};
  std::ranges::sort(result.totals, std::greater{}, &StallTotal::duration);
  return result;
}

}  // namespace walprobe::probes
