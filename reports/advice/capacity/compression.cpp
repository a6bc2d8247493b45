#include "reports/advice/capacity/compression.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "database/dry_run.hpp"

namespace walprobe::advice {
namespace {

// Every server has pglz, which older ones know only as `on`.
std::string cheapest_method(const std::vector<std::string>& methods,
                            std::optional<unsigned> major) {
  if (major.value_or(0) < kFirstWithCompressionMethods) return "on";
  for (const char* method : {"lz4", "zstd"}) {
    if (std::ranges::count(methods, method) > 0) return method;
  }
  return "pglz";
}

}  // namespace

std::optional<AdvisedSetting> advise_compression(const DatabaseModel& model,
                                                 const Settings& settings, const Split& bytes,
                                                 const std::vector<std::string>& methods,
                                                 std::optional<unsigned> major) {
  // The share of the bytes from which compression is advised. Each image is followed by a write of
  // its page, so on one volume images are never more than half of the bytes.
  constexpr double kLargeImageShare = 0.3;
  // Small images are compressed already, or are of pages that are mostly empty.
  if (settings.wal_compression != WalCompression::off || model.image_bytes < kPageBytes / 2.0 ||
      model.commits_per_second.value_or(0) <= 0)
    return std::nullopt;
  const database::Cycle cycle = database::dry_run(model, settings, *model.commits_per_second).cycle;
  const database::Work work = cycle.mean();
  const double share = (bytes.wal - bytes.new_segments.value_or(0)) * work.images *
                       cycle.image_bytes / std::max(cycle.wal_bytes(work), 1.0);
  if (share < kLargeImageShare) return std::nullopt;
  const std::string method = cheapest_method(methods, major);
  const std::string brief =
      fmt::format("page images are {:.0f}% of the bytes; costs CPU", 100 * share);
  return AdvisedSetting{
      .name = "wal_compression",
      .value = method,
      .reason =
          brief + ". The saving depends on your data, so the figures here do not include it" +
          (method == "lz4" || method == "zstd" ? "" : ". lz4 costs less, if your server has it"),
      .brief = brief};
}

}  // namespace walprobe::advice
