#include "reports/model/commands/sizing.hpp"

#include <fmt/format.h>

namespace walprobe {

namespace {

// The shares of `split` with their names, the largest first.
auto parts_of(const Split& split) {
  const double segments = split.new_segments.value_or(0);
  const double bursts = split.bursts.value_or(0);
  std::array shares{std::pair{split.wal - segments, "WAL"}, std::pair{segments, "new WAL segments"},
                    std::pair{split.page_writes - bursts, "page writes"},
                    std::pair{bursts, "write bursts"}, std::pair{split.reads, "reads"}};
  std::ranges::sort(shares, std::greater{}, &decltype(shares)::value_type::first);
  return shares;
}

}  // namespace

std::string describe(const Split& split) {
  std::vector<std::string> parts;
  for (const auto& [share, what] : parts_of(split)) {
    if (share >= 0.005) parts.push_back(fmt::format("{:.0f}% {}", 100 * share, what));
  }
  return join(parts, ", ");
}

std::string largest_part_of(const Split& split) { return parts_of(split).front().second; }

std::string describe(const VolumeCaps& caps) {
  return fmt::format("{} IOPS and {} MiB/s", format_number(caps.iops.value_or(0)),
                     format_number(caps.bytes_per_second.value_or(0) / kMiB));
}

std::string describe(const VolumeNeed& need) {
  if (need.caps.iops) return describe(need.caps);
  std::vector<std::string> cures;
  if (need.needed_sync_time)
    cures.push_back("a sync of " + format_duration(*need.needed_sync_time) + " or less");
  if (need.needed_clients) cures.push_back(format_number(*need.needed_clients) + " connections");
  return cures.empty() ? "a faster sync and more connections, or a higher target p99"
                       : join(cures, ", or ");
}

}  // namespace walprobe
