#include "reports/model/results/reads.hpp"

#include <algorithm>

namespace walprobe {

const DepthRow* ReadsResult::at_depth(std::optional<unsigned> depth) const {
  const auto row = std::ranges::find(depths, depth.value_or(0), &DepthRow::depth);
  return row == depths.end() ? nullptr : &*row;
}

void name_figures(const ReadsResult& result, Figures& figures) {
  Figure one_read{.name = "one cold read", .row = &result, .latency = &result.latency};
  if (result.cache != ReadCache::no_sign)
    one_read.doubt = {
        "the reads may have come from a cache: " + result.cache_evidence.value_or(""),
        "measure with that cache off, or raise --time and --max-size to exceed its size"};
  std::optional<Interval> ci95;
  if (const DepthRow* alone = result.at_depth(1);
      alone != nullptr && result.latency.mean && alone->reads.per_second && alone->reads.ci95) {
    const auto [low, high] = *alone->reads.ci95;
    const double product = result.latency.mean->count() * *alone->reads.per_second;
    if (low > 0) ci95 = {product / high, product / low};
  }
  figures.add(one_read, Quantity::read_time, result.latency.mean, ci95);
  figures.add({.name = "sequential bytes"}, Quantity::read_bandwidth,
              result.sequential_bytes_per_second);

  const Rate* most = nullptr;
  for (const DepthRow& row : result.depths) {
    const std::string depth = " at a depth of " + std::to_string(row.depth);
    figures.add({.name = "reads" + depth, .row = &row, .depth = row.depth}, Quantity::read_rate,
                row.reads);
    figures.add({.name = "commit p99" + depth, .row = &row, .depth = row.depth},
                Quantity::commit_p99_beside_reads, row.commit_p99);
    if (most == nullptr || row.reads.per_second > most->per_second) most = &row.reads;
  }
  // Two runs may test different depths, so this figure gives them one that can always be compared.
  if (most != nullptr)
    figures.add({.name = "reads at the fastest depth"}, Quantity::other_rate, *most);
}

}  // namespace walprobe
