// How long a crash would keep the database down, and the settings that shorten that.
#include <fmt/format.h>

#include "database/dry_run.hpp"
#include "database/tuning.hpp"
#include "reports/advice/capture/workload_advice.hpp"
#include "reports/advice/rules.hpp"
#include "reports/model/findings.hpp"
#include "reports/model/report_lookups.hpp"
#include "stats/search.hpp"
#include "wal/setting_table.hpp"
#include "wal/setting_values.hpp"
#include "workload/fit.hpp"

namespace walprobe::advice {
namespace {

constexpr Seconds kShortestTimeout = 30s;

// Predicts the crash restart of the run's workload on the run's disk, under any settings.
class Restarts {
 public:
  explicit Restarts(const Report& report)
      : tested_(tested_settings(report)),
        speeds_(report.probes.recovery->speeds),
        model_(report.run->workload ? workload::fit(*report.run->workload, tested_)
                                    : built_in_model()) {}

  Restart now() const { return database::restart_of(model_, tested_, speeds_); }
  Restart under(const Settings& settings) const {
    return database::restart_of(model_under(settings), settings, speeds_);
  }
  double page_writes_under(const Settings& settings) const {
    return cycle_of(model_under(settings), settings).mean().page_writes();
  }

  // `settings` with this checkpoint_timeout, and with a max_wal_size that just avoids forced
  // checkpoints at 1.25 times the peak. A heavier load then forces a checkpoint, and so cannot make
  // the restart much longer.
  Settings with_timeout(Settings settings, Seconds timeout) const {
    constexpr double kRoom = 1.25;
    settings.checkpoint_timeout = std::chrono::floor<std::chrono::seconds>(timeout);
    settings.max_wal_bytes = database::needed_max_wal_bytes(model_under(settings), settings,
                                                            kRoom * *model_.commits_per_second);
    return settings;
  }

 private:
  static database::Cycle cycle_of(const DatabaseModel& model, const Settings& settings) {
    return database::dry_run(model, settings, *model.commits_per_second).cycle;
  }
  DatabaseModel model_under(const Settings& settings) const {
    return adapted_to(model_, tested_, settings);
  }

  Settings tested_;
  const RestartSpeeds& speeds_;
  DatabaseModel model_;
};

bool has_prediction(const Report& report) {
  return report.run && if_ok(report.probes.recovery) != nullptr && report.probes.recovery->time;
}

// The run's settings with all advice so far applied, because the admin will apply all of it.
Settings advised_settings(const Report& report) {
  Settings settings = tested_settings(report);
  for (const AdvisedSetting& setting : report.recommendation.settings) {
    if (may_advise(setting.name, advised_major(report)))
      apply_setting(settings, setting.name, setting.value);
  }
  return settings;
}

// Lowers an advised min_wal_size, if needed, so that it stays under max_wal_size.
void lower_min_wal_size(Settings settings, std::vector<AdvisedSetting>& advice) {
  const auto advised = std::ranges::find(advice, "min_wal_size", &AdvisedSetting::name);
  if (advised == advice.end() || settings.min_wal_bytes < settings.max_wal_bytes) return;
  settings.min_wal_bytes = settings.max_wal_bytes - settings.wal_segment_bytes;
  advised->value = show_setting(settings, "min_wal_size");
}

void advise_syncfs(const RecoveryResult& result, std::vector<AdvisedSetting>& settings) {
  constexpr Seconds kLong = 10s;
  if (result.phases.sync_files < kLong) return;
  settings.push_back(
      {"recovery_init_sync_method", "syncfs",
       fmt::format("syncing {} files one by one adds about {} to a restart. It needs version 14, "
                   "and it also waits for other programs' writes to the same file system",
                   format_number(result.work.files), describe_roughly(result.phases.sync_files))});
  settings.back().brief = "saves about " + describe_roughly(result.phases.sync_files) +
                          " of a restart; needs version 14";
}

// Advises checkpoint settings that keep a restart within `limit`. The top of the predicted range
// must fit, because the middle would be exceeded about half of the time.
void keep_within(Seconds limit, const Report& report, std::vector<AdvisedSetting>& advice) {
  const Restarts restarts(report);
  const Settings tested = tested_settings(report);
  Settings advised = advised_settings(report);
  const auto is_wal_size = [](const AdvisedSetting& one) { return one.name == "max_wal_size"; };
  if (restarts.under(advised).most <= limit) return;
  std::erase_if(advice, is_wal_size);
  const auto fits = [&](double timeout) {
    return restarts.under(restarts.with_timeout(advised, Seconds(timeout))).most <= limit;
  };
  if (!fits(kShortestTimeout.count())) return;
  advised = restarts.with_timeout(
      advised, Seconds(stats::bisect(kShortestTimeout.count(), tested.checkpoint_timeout.count(),
                                     0.02, fits)));
  const std::string reason = fmt::format(
      "a restart then takes about {}, and {} at most. Page writes go from {} to {} a second, so "
      "run walprobe again with these settings",
      describe_roughly(restarts.under(advised).phases.total()), format_duration(limit),
      format_number(restarts.page_writes_under(tested)),
      format_number(restarts.page_writes_under(advised)));
  advice.push_back({"checkpoint_timeout", show_setting(advised, "checkpoint_timeout"), reason});
  advice.back().brief =
      fmt::format("keeps a restart within {}; page writes {}", format_duration(limit),
                  format_change(restarts.page_writes_under(advised) /
                                std::max(restarts.page_writes_under(tested), 1.0)));
  advice.push_back({"max_wal_size", show_setting(advised, "max_wal_size"),
                    "fits that timeout, and limits the WAL to replay"});
  lower_min_wal_size(advised, advice);
}

void add_assumptions(const Report& report, Findings& findings) {
  const RestartWork& work = report.probes.recovery->work;
  if (work.redo_cpu_is_assumed)
    findings.push_back(raised(
        "restart_assumed",
        fmt::format("replaying {} of WAL is assumed to take {} of CPU time",
                    format_size(static_cast<std::uint64_t>(work.wal_bytes)),
                    describe_roughly(work.redo_cpu)),
        "if your log has a past recovery, copy redo_bytes_per_cpu_second from `capture --log`"));
  if (report.run->workload && !report.run->workload->data_files)
    findings.push_back(
        raised("restart_assumed",
               fmt::format("the databases are assumed to have {} files", format_number(work.files)),
               "if they have many more, give data_files in the workload"));
}

}  // namespace

void predict_restart(Report& report) {
  if (!report.run || if_ok(report.probes.recovery) == nullptr) return;
  const Restart restart = Restarts(report).now();
  RecoveryResult& result = *report.probes.recovery;
  result.time = restart.phases.total();
  result.range_seconds = {restart.least.count(), restart.most.count()};
  result.phases = restart.phases;
  result.work = restart.work;
  result.conditions =
      fmt::format("{} of WAL, {} pages and {} files",
                  format_size(static_cast<std::uint64_t>(restart.work.wal_bytes)),
                  format_number(restart.work.pages), format_number(restart.work.files));
}

void advise_on_restart(Report& report) {
  if (!has_prediction(report) || !report.run->workload ||
      report.durability.verdict == Verdict::unsafe)
    return;
  const RunRecord& run = *report.run;
  std::vector<AdvisedSetting>& advice = report.recommendation.settings;
  for (AdvisedSetting& setting : advice) {
    // If the capacity probe ran, its advice already says what the change adds to a restart.
    if (setting.name == "max_wal_size" && if_ok(report.probes.capacity) == nullptr)
      setting =
          with_restart_cost(setting, *run.workload, run.settings, report.probes.recovery->speeds);
  }
  advise_syncfs(*report.probes.recovery, advice);
  if (run.options.max_recovery) keep_within(*run.options.max_recovery, report, advice);
}

void add_restart_findings(const Report& report, Findings& findings) {
  constexpr Seconds kLongRestart = 60s;
  if (!has_prediction(report)) return;
  const RecoveryResult& result = *report.probes.recovery;
  const Seconds most((*result.range_seconds)[1]);
  add_assumptions(report, findings);
  if (!report.run->workload) return;
  if (most > kLongRestart)
    findings.push_back(raised("long_restart",
                              "after a crash the server may be down for " + describe_roughly(most),
                              "make sure that no startup probe or timeout kills it sooner, or "
                              "recovery will never finish"));
  const std::optional<Seconds> limit = report.run->options.max_recovery;
  if (!limit || most <= *limit) return;
  const Restarts restarts(report);
  const Seconds shortest =
      restarts.under(restarts.with_timeout(advised_settings(report), kShortestTimeout)).most;
  if (shortest > *limit)
    findings.push_back(raised(
        "restart_over_limit",
        fmt::format(
            "no settings keep a restart within {}; with a checkpoint every 30 s it may take {}",
            format_duration(*limit), describe_roughly(shortest)),
        "use a faster disk, or fail over to a standby"));
}

}  // namespace walprobe::advice
