#include "reports/advice/capture/workload_advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "database/dry_run.hpp"
#include "reports/advice/capacity/changes.hpp"
#include "reports/advice/capacity/sizing.hpp"
#include "reports/model/findings.hpp"
#include "wal/setting_table.hpp"
#include "wal/setting_values.hpp"
#include "workload/fit.hpp"

namespace walprobe::advice {
namespace {

std::uint64_t size_for(double wal_per_second, const Settings& settings,
                       bool keeps_two_checkpoints) {
  constexpr double kRoom = 1.25;
  const double bytes =
      max_wal_bytes_for(kRoom * wal_per_second * settings.checkpoint_timeout.count(), settings,
                        keeps_two_checkpoints);
  constexpr double kLargestGiB = 2'000'000;
  return static_cast<std::uint64_t>(std::min(std::ceil(bytes / kGiB), kLargestGiB)) * kGiB;
}

// Ends `text` with a sentence on the restart cost. An earlier such sentence is removed, because it
// was for another disk.
std::string with_cost_sentence(const std::string& text, const std::string& price) {
  constexpr const char* kBegins = ". Adds ";
  return text.substr(0, text.find(kBegins)) + (price.empty() ? "" : kBegins + price);
}

void advise_wal_size(WorkloadFile& file, double wal_per_second, bool keeps_two_checkpoints) {
  Settings settings = file.given_settings();
  if (!file.server_setting("checkpoint_timeout"))
    settings.checkpoint_timeout =
        std::max(file.checkpoint_interval.value_or(0s), settings.checkpoint_timeout);
  const std::uint64_t needed = size_for(wal_per_second, settings, keeps_two_checkpoints);
  const auto current = file.server_setting("max_wal_size");
  const std::uint64_t bytes = current ? std::max(needed, settings.max_wal_bytes) : needed;
  std::string reason = fmt::format(
      "enough for {} of WAL a second plus 25%, with a checkpoint every {}; pg_wal will "
      "take about {}",
      format_size(static_cast<std::uint64_t>(wal_per_second)),
      format_duration(settings.checkpoint_timeout), format_size(bytes));
  if (const auto& seen = file.checkpoints; seen && seen->forced_by_wal > 0)
    reason += fmt::format(". max_wal_size forced {} of the {} checkpoints seen",
                          seen->forced_by_wal, std::max(seen->count, seen->forced_by_wal));
  if (!current) reason += ". If yours is larger, keep it";
  AdvisedSetting& advised = file.settings.emplace_back(
      AdvisedSetting{"max_wal_size", show_memory(bytes), reason, current});
  advised.brief = std::string(current ? "" : "or more: ") + "avoids forced checkpoints";
  if (current)
    advised.needs = bytes == settings.max_wal_bytes ? Activation::nothing : Activation::reload;
}

double tested_page_writes(const DatabaseModel& model) {
  return model.played_page_writes_per_second.value_or(model.page_writes_per_second);
}

bool are_far_fewer(double page_writes, double than) {
  constexpr double kPoorFit = 1.25;
  // A difference of this many pages a second matters to no disk.
  constexpr double kFewPages = 10;
  return kPoorFit * page_writes + kFewPages < than;
}

// Checksums are on by default from version 18, and Patroni and CloudNativePG turn wal_log_hints on.
void add_hint_images(const Capture& capture, const Settings& settings,
                     std::vector<Finding>& findings) {
  constexpr double kMatters = 1.1;
  const auto wal_under = [&](const Settings& these) {
    const database::Cycle cycle =
        database::dry_run(workload::fit(capture, these), these, *capture.peak.commits).cycle;
    return cycle.wal_bytes(cycle.mean());
  };
  Settings with_hints = settings;
  with_hints.wal_log_hints = true;
  if (settings.logs_hints() || !with_hints.logs_hints()) return;
  if (const double times = wal_under(with_hints) / wal_under(settings); times >= kMatters)
    findings.push_back(raised(
        "hints_log_images",
        fmt::format("checksums or wal_log_hints would mean {:.0f}% more WAL. Version 18, Patroni "
                    "and CloudNativePG turn one of them on",
                    100 * (times - 1)),
        "if the new server will have either, give walprobe -c data_checksums=on"));
}

}  // namespace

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
        "the server has synchronous_commit off, so its commits did not wait for the disk. In "
        "walprobe's test every commit waits",
        "the capacity is for synchronous commits; with the setting off, the disk handles more"));
  }
  if (file.server_setting("full_page_writes") == "off") {
    file.findings.push_back(
        raised("no_page_images",
               "the server has full_page_writes off, so this WAL has no page images. With it on, "
               "as most disks need, there would be much more",
               "unless the new file system never tears a page, capture again with it on"));
  }
}

AdvisedSetting with_restart_cost(AdvisedSetting max_wal_size, const Capture& capture,
                                 const Settings& settings, const RestartSpeeds& speeds,
                                 const std::string& where) {
  Settings advised = settings;
  apply_setting(advised, max_wal_size.name, max_wal_size.value);
  const std::string price =
      advised.max_wal_bytes > settings.max_wal_bytes
          ? added_to_restart(capture, settings, advised, speeds) + " to a restart"
          : "";
  max_wal_size.reason = with_cost_sentence(max_wal_size.reason, price.empty() ? "" : price + where);
  if (max_wal_size.brief) max_wal_size.brief = with_cost_sentence(*max_wal_size.brief, price);
  return max_wal_size;
}

void add_volume_and_price(WorkloadFile& file) {
  // A restart hardly depends on the commits, which a log does not show.
  Capture capture = file;
  if (!(capture.peak.commits > 0)) capture.peak.commits = 1;
  try {
    workload::check_figures(capture, "the capture");
  } catch (const UsageError&) {
    return;  // The file's findings already say what is missing.
  }
  const Settings settings = workload::settings_of(capture);
  if (file.peak.commits > 0) {
    file.needs = need_of(workload::fit(file, settings), settings, {});
    if (const auto tuned = tuned_order(file, settings, *file.needs))
      file.needs_when_tuned = tuned->caps;
  }
  const VolumeCaps caps = file.needs_when_tuned.value_or(file.needs.value_or(VolumeNeed{}).caps);
  const RestartSpeeds speeds =
      database::restart_speeds_of({caps.iops, caps.bytes_per_second}, VolumeGoal{}.sync_time);
  for (AdvisedSetting& setting : file.settings)
    setting = with_restart_cost(setting, capture, settings, speeds,
                                caps.iops ? " on a volume of " + describe(caps) : "");
}

std::vector<Finding> doubts_about(const WorkloadFile& file, const Settings& settings) {
  std::vector<Finding> findings = file.findings;
  std::erase_if(findings, [&](const Finding& finding) {
    // `rate_unknown` is out of date: a file that still had no commit rate would have been refused.
    return finding.code == "rate_unknown" ||
           (finding.code == "no_page_images" && settings.full_page_writes);
  });
  if (file.source != WorkloadSource::file && !file.peak.wal_bytes)
    findings.push_back(raised(
        "rate_unknown", "the capture has no WAL rate, so it is estimated from the page writes",
        "add wal_bytes_per_second to the file"));
  if (file.hides_reads())
    findings.push_back(raised("reads_not_replayed",
                              "a log does not show reads. A database that is larger than memory "
                              "may need a much faster disk",
                              "capture with --dbname, or give page_reads_per_second"));
  if (!file.peak.new_pages &&
      (!file.peak.images || file.server_setting("full_page_writes") == "off")) {
    findings.push_back(raised(
        "growth_not_replayed",
        "the workload does not show how fast its tables grow. If it is mostly inserts, it may "
        "need a much faster disk",
        "capture with --dbname, or give new_pages_per_second"));
  }
  add_hint_images(file, settings, findings);
  return findings;
}

std::vector<Finding> doubts_about(const DatabaseModel& model, Micros sync_time, Micros target) {
  std::vector<Finding> findings;
  if (database::lock_wait_exceeds_target(sync_time, target))
    findings.push_back(
        raised("locks_would_miss",
               fmt::format("with a sync of {}, a commit that waits for a row lock takes up to {}",
                           format_duration(sync_time), format_duration(4 * sync_time)),
               "use a disk with a faster sync, or raise --target-p99"));
  const double tested = tested_page_writes(model);
  const auto [less, more] = std::minmax(tested, model.page_writes_per_second);
  if (!are_far_fewer(less, more)) return findings;
  findings.push_back(
      raised("poor_fit",
             fmt::format("the test load writes {} pages a second, but your workload writes {}",
                         format_number(tested), format_number(model.page_writes_per_second)),
             "capture a steady peak, for two checkpoint intervals or more"));
  return findings;
}

std::optional<std::string> untested_work(const WorkloadFile& file, const DatabaseModel& model) {
  if (file.hides_reads()) return "a log does not show reads";
  if (std::ranges::count(file.findings, "no_whole_checkpoint", &Finding::code) > 0)
    return "the capture saw no whole checkpoint";
  if (are_far_fewer(tested_page_writes(model), model.page_writes_per_second))
    return "the test load writes too few pages";
  return std::nullopt;
}

}  // namespace walprobe::advice
