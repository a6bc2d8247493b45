#include "reports/advice/workload_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/model/findings.hpp"
#include "wal/setting_values.hpp"

namespace walprobe::advice {
namespace {

constexpr unsigned kMostReplayedClients = 1024;
constexpr double kLeastCommitBytes = 24;  // A record's header.
constexpr double kUsualRecordBytes = 60;
// A page less its free space.
constexpr double kUsualImageBytes = 7800;

void check_figures(const WorkloadFile& file, const std::string& source) {
  const WorkloadRates& peak = file.peak;
  if (!peak.commits) {
    throw UsageError(source + " has no commits_per_second",
                     file.source == WorkloadSource::log
                         ? "a log does not show it: add it, or capture again with --rate"
                         : "add the number of commits that write in a busy second");
  }
  if (!peak.wal_bytes && !peak.page_writes)
    throw UsageError(source + " has neither wal_bytes_per_second nor page_writes_per_second",
                     "give at least one");
  const auto within = [&](const char* key, std::optional<double> value, double least, double most) {
    if (!value || (*value >= least && *value <= most)) return;
    throw UsageError(
        fmt::format("{}: {} is {}, which cannot be", source, key, *value),
        fmt::format("give a number from {} to {}", format_number(least), format_number(most)));
  };
  within("commits_per_second", peak.commits, 0.001, 1e7);
  within("wal_bytes_per_second", peak.wal_bytes, kLeastCommitBytes * *peak.commits,
         std::min(1e11, *peak.commits * 256 * kMiB));
  within("page_writes_per_second", peak.page_writes, 0, 1e7);
  within("page_reads_per_second", peak.page_reads, 0, 1e7);
  within("images_per_second", peak.images, 0, 1e7);
  within("wal_records_per_second", peak.wal_records, 0, 1e9);
  within("rows_changed_per_second", peak.rows_changed, 0, 1e9);
  within("clients", file.clients, 1, kMostReplayedClients);
  if (file.checkpoint_interval)
    within("checkpoint_interval_seconds", file.checkpoint_interval->count(), 1, 86400);
}

// The number of pages among which `changes` at random touch `distinct`.
double pages_among(double changes, double distinct) {
  constexpr double kMostChangesPerPage = 1e9;
  double low = 0.01;  // Changes for each page. Fewer makes no difference to a disk.
  double high = kMostChangesPerPage;
  while (high > low * 1.0001) {
    const double middle = std::sqrt(low * high);
    (-std::expm1(-middle) / middle > distinct / changes ? low : high) = middle;
  }
  return changes / low;
}

std::uint64_t size_for(double wal_per_second, const Settings& settings,
                       bool keeps_two_checkpoints) {
  constexpr double kRoom = 1.25;
  const auto segment = static_cast<double>(settings.wal_segment_bytes);
  // A checkpoint is forced up to a segment early, and the server rounds down.
  const double segments =
      std::ceil(kRoom * wal_per_second * settings.checkpoint_timeout.count() / segment) + 1;
  const double bytes = segment * std::ceil(segments * ((keeps_two_checkpoints ? 2 : 1) +
                                                       settings.checkpoint_completion_target));
  constexpr double kLargestGiB = 2'000'000;
  return static_cast<std::uint64_t>(std::min(std::ceil(bytes / kGiB), kLargestGiB)) * kGiB;
}

void advise_wal_size(WorkloadFile& file, double wal_per_second, bool keeps_two_checkpoints) {
  Settings settings{.checkpoint_timeout =
                        std::max<Seconds>(file.checkpoint_interval.value_or(0s), 300s)};
  apply_server_settings(file, settings);
  const std::uint64_t needed = size_for(wal_per_second, settings, keeps_two_checkpoints);
  const auto current = file.server_setting("max_wal_size");
  const std::uint64_t bytes = current ? std::max(needed, settings.max_wal_bytes) : needed;
  std::string reason = fmt::format(
      "enough for {} of WAL a second, and a quarter more, with a checkpoint every {}; pg_wal will "
      "take about {}",
      format_size(static_cast<std::uint64_t>(wal_per_second)),
      format_duration(settings.checkpoint_timeout), format_size(bytes));
  if (const auto& seen = file.checkpoints; seen && seen->forced_by_wal > 0)
    reason += fmt::format(". The WAL's size forced {} of the {} checkpoints seen",
                          seen->forced_by_wal, std::max(seen->count, seen->forced_by_wal));
  if (!current) reason += ". If yours is larger, keep it";
  AdvisedSetting& advised = file.settings.emplace_back(
      AdvisedSetting{"max_wal_size", show_memory(bytes), reason, current});
  if (current)
    advised.needs = bytes == settings.max_wal_bytes ? Activation::nothing : Activation::reload;
}

}  // namespace

DatabaseWorkload model_of(const WorkloadFile& file, const std::string& source) {
  constexpr double kUsualCommitBytes = 500;
  check_figures(file, source);
  const WorkloadRates& peak = file.peak;
  const double commits = *peak.commits;
  const double wal = peak.wal_bytes.value_or(commits * kUsualCommitBytes +
                                             peak.page_writes.value_or(0) * kUsualImageBytes);
  const double pages = peak.page_writes.value_or(std::max(wal - commits * kUsualCommitBytes, 0.0) /
                                                 kUsualImageBytes);
  const Seconds interval = file.checkpoint_interval.value_or(Settings{}.checkpoint_timeout);
  // A page that was there before the checkpoint began gets an image. Where those were not counted,
  // all pages are taken for such, which is the dearer kind for a disk.
  const bool has_images = file.server_setting("full_page_writes") != "off";
  const double changed = has_images ? std::min(peak.images.value_or(pages), pages) : pages;
  const double of_records =
      std::max(commits * kLeastCommitBytes, peak.wal_records.value_or(0) * kUsualRecordBytes);
  const double image_bytes = has_images && changed > 0
                                 ? std::clamp((wal - of_records) / changed, 0.0, kUsualImageBytes)
                                 : 0;
  const double changes = std::max(peak.rows_changed.value_or(commits), changed);
  return {
      .source = name(file.source == WorkloadSource::built_in ? WorkloadSource::file : file.source),
      .commits_per_second = commits,
      .wal_bytes_per_second = wal,
      .page_writes_per_second = pages,
      .page_reads_per_second = peak.page_reads.value_or(0),
      .clients = file.clients.value_or(DatabaseWorkload{}.clients),
      .checkpoint_interval = interval,
      .record_bytes_per_commit = (wal - changed * image_bytes) / commits,
      .image_bytes = image_bytes,
      .pages_per_commit = changed > 0 ? changes / commits : 0,
      .hot_pages =
          changed > 0 ? pages_among(changes * interval.count(), changed * interval.count()) : 1,
      .new_pages_per_commit = (pages - changed) / commits,
      .client_time = built_in_workload().client_time};
}

void apply_server_settings(const WorkloadFile& file, Settings& settings) {
  for (const auto& [name, value] : file.server_settings) {
    if (name != "synchronous_commit" && name != "track_io_timing")
      apply_setting(settings, name, value);
  }
}

void advise_on(WorkloadFile& file, std::optional<double> wal_per_second,
               bool keeps_two_checkpoints) {
  constexpr Seconds kLongSync = 1s;
  if (wal_per_second) advise_wal_size(file, *wal_per_second, keeps_two_checkpoints);
  if (file.checkpoints && file.checkpoints->longest_sync >= kLongSync) {
    file.findings.push_back(raised(
        "long_checkpoint_sync",
        "a checkpoint's sync phase took " + format_duration(*file.checkpoints->longest_sync) +
            ", and commits on the same disk can stall meanwhile",
        "keep checkpoint_flush_after above 0, and lower the kernel's vm.dirty_background_bytes"));
  }
  if (file.server_setting("synchronous_commit") == "off") {
    file.findings.push_back(raised(
        "asynchronous_commits",
        "the server has synchronous_commit off, so its commits did not wait for the disk. In a "
        "replay each does",
        "take the capacity as that of durable commits; with it off the disk would hold more"));
  }
  if (file.server_setting("full_page_writes") == "off") {
    file.findings.push_back(
        raised("no_page_images",
               "the server has full_page_writes off, so this WAL has no page images. With it on, "
               "as most disks need, there would be much more",
               "unless the new file system never tears a page, capture again with it on"));
  }
}

}  // namespace walprobe::advice
