#include "cli/pg_version.hpp"

#include <fmt/core.h>

#include "reports/advice/rules.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::cli {
namespace {

// From this version, initdb turns checksums on.
constexpr unsigned kFirstWithChecksums = 18;

// "18", or "18.1" as a server prints it.
unsigned parse_major(const std::string& text) {
  const std::vector<std::string_view> parts = split(trim(text), '.');
  const bool is_version = parts.size() <= 2 && !parts.empty() && parse_unsigned(parts.back());
  const auto major = is_version ? parse_unsigned(parts.front()) : std::nullopt;
  if (major >= kOldestAdvisedMajor && major <= kNewestAdvisedMajor)
    return static_cast<unsigned>(*major);
  throw UsageError(
      fmt::format("--pg-version: '{}' is not a version that walprobe has settings for", text),
      fmt::format("give a major version from {} to {}, as `postgres --version` shows it",
                  kOldestAdvisedMajor, kNewestAdvisedMajor));
}

}  // namespace

void PgVersion::declare(Parser& parser) {
  parser.option("--pg-version", "N",
                "The major version that the settings are for (default: the workload's or the "
                "cluster's, or else any of 14 to 19)",
                [this](const std::string& text) { major_ = parse_major(text); });
}

void PgVersion::require(std::optional<unsigned> other, const std::string& whose,
                        const std::string& cure) const {
  if (!other || other == major_) return;
  throw UsageError(
      fmt::format("--pg-version is {}, but {} is from PostgreSQL {}", *major_, whose, *other),
      "leave out --pg-version; or, if you are changing versions, " + cure);
}

void PgVersion::apply_to(const WorkloadFile& file, Settings& settings) const {
  if (!major_) return;
  require(file.server_major, "the workload",
          fmt::format("set server_major to {} in the workload's file", *major_));
  settings.server_major = major_;
  if (!file.server_setting("data_checksums"))
    settings.data_checksums = major_ >= kFirstWithChecksums;
}

void PgVersion::apply_to(RunRecord& run) const {
  if (!major_) return;
  // The cluster is the server that the settings are for, whatever the workload came from.
  if (run.cluster)
    return require(run.cluster->settings.server_major, "the --settings-from cluster",
                   "leave out --settings-from");
  if (run.workload) apply_to(*run.workload, run.settings);
  run.settings.server_major = major_;
}

void PgVersion::apply_to(Report& report, const std::string& source) const {
  if (!major_) return;
  if (report.run && report.run->cluster) {
    require(report.run->cluster->settings.server_major, "the cluster in " + source,
            "run again without --settings-from");
  } else if (report.run && report.run->workload) {
    require(report.run->workload->server_major, "the workload in " + source,
            fmt::format("set server_major to {} in the workload's file, and run again", *major_));
  }
  report.recommendation.server_major = major_;
  advice::advise_for_version(report);
  advice::compare_with_cluster(report);
}

}  // namespace walprobe::cli
