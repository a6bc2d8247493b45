#include "cli/running/runner.hpp"

#include <algorithm>

#include "base/invariant.hpp"
#include "base/version.hpp"
#include "device/inspect.hpp"
#include "os/host.hpp"
#include "os/processes/programs.hpp"
#include "os/processes/signals.hpp"
#include "os/targets/region_directory.hpp"
#include "probes/filesystem/checks.hpp"
#include "reports/advice/gate/check.hpp"
#include "reports/advice/judge_report.hpp"
#include "reports/model/report_lookups.hpp"

namespace walprobe::cli {
namespace {

// The share of the run's time that is reserved for removing the probes' files.
constexpr double kCleanupShare = 0.03;

bool needs_own_data_scratch(const RunOptions& options) {
  return options.data_directory &&
         os::resolve_path(*options.data_directory) != os::resolve_path(options.directory);
}

}  // namespace

Runner::Runner(Plan plan, os::Clock& clock)
    : plan_(std::move(plan)), clock_(clock), started_(clock.running()) {
  const RunOptions& options = plan_.run.options;
  report_ = {.tool = this_tool(),
             .host = {os::host_name(), os::kernel_release(), os::usable_cpus()},
             .run = plan_.run,
             .target = plan_.target,
             .data_target = plan_.data_target};
  report_.run->started_at = os::utc_timestamp(os::wall_time());
  device::find_stubbed_syncs(report_.target);
  if (report_.data_target) device::find_stubbed_syncs(*report_.data_target);
  try {
    if (!plan_.device) wal_scratch_.emplace(options.directory);
    if (needs_own_data_scratch(options)) data_scratch_.emplace(*options.data_directory);
  } catch (const IoError& failure) {
    if (!probes::note_unusable_volume(failure, report_)) throw;
    done_ = 1;
  }
  space_bytes_ = scratch_space(plan_.run);  // Now that the leftovers of killed runs are gone.
}

Report Runner::run() {
  std::optional<std::string> error;
  std::optional<std::string> cure;
  try {
    const Nanos began = clock_.running();
    meter_.emplace(system_, with_devices_of(plan_.target, plan_.data_target), clock_,
                   plan_.run.options.time);
    listened_ = clock_.running() - began;
    while (done_ < plan_.probes.size() && first_obstacle(report_) == nullptr) run_probe(done_);
  } catch (const Interrupted&) {
    error.reset();  // The signal is recorded below.
  } catch (const std::exception& failure) {
    error = describe_error(failure);
    cure = cure_for_limit(failure);
  }
  try {
    remove_scratch();
  } catch (const IoError& failure) {
    if (!error && first_obstacle(report_) == nullptr) error = failure.what();
  }
  Report report = report_;
  report.run->error = error;
  report.run->cure = cure;
  if (const int signal = os::interrupt_signal()) report.run->interrupted_by = signal;
  return finished(std::move(report));
}

Report Runner::abandon(const std::string& error) const {
  const std::lock_guard lock(mutex_);
  Report report = report_;
  report.run->error = error;
  return finished(std::move(report));
}

Report Runner::finished(Report report) const {
  RunRecord& run = *report.run;
  run.paused = clock_.paused();
  run.duration = clock_.now() - started_;
  run.stalls = waits_.stalls();
  run.bytes_written = os::bytes_written();
  run.other_cpu = cpu_.share_of_others();
  report.complete = !run.error && !run.interrupted_by && failed_probes(report.probes).empty();
  for (std::size_t position = done_; position < plan_.probes.size(); ++position) {
    plan_.probes[position].probe->record(
        report.probes, position == current_ ? failed(without_log(run.error.value_or("interrupted")))
                                            : skipped("the run ended before this probe"));
  }
  advice::judge_report(report);
  return report;
}

Seconds Runner::planned_from(std::size_t position) const {
  Seconds sum{};
  for (const PlannedProbe& planned : std::span(plan_.probes).subspan(position)) sum += planned.time;
  return sum;
}

void Runner::measure(const PlannedProbe& planned, std::size_t position, Probes& results) {
  // If earlier probes overran, this one gets less time. If they ended early, its budget does not
  // grow.
  const Seconds left = (1 - kCleanupShare) * plan_.run.options.time -
                       (clock_.running() - started_ - checking_ -
                        (planned.probe->is(Probe::kBorrows) ? 0ns : listened_));
  const Nanos budget = to_nanos(std::max(
      planned.least_time,
      planned.time * std::clamp(left / std::max<Seconds>(planned_from(position), 1ms), 0.4, 1.0)));
  {
    const std::lock_guard lock(mutex_);
    current_ = position;
    current_deadline_ = clock_.running() + budget;
  }
  waits_.begin_probe(planned.probe->name);
  os::cap_bytes_written(most_written(plan_, position + 1, space_bytes_));
  const auto method_for = [&](const Probes& probes) {
    Report report = report_;
    report.probes = probes;
    advice::judge_report(report);
    return report.recommendation.wal_sync_method;
  };
  const auto leaves_doubt = [&](const Probes& probes) {
    return advice::leaves_doubt(probes, plan_.limits);
  };
  const Nanos spare = std::max(to_nanos(left - planned_from(position)), 0ns);
  in_workspace([&](const probes::Workspace& workspace) {
    try {
      planned.probe->run({report_, workspace, clock_, system_, waits_, budget,
                          write_limit(plan_.run.options, budget), method_for, leaves_doubt, spare},
                         results);
    } catch (const OverBudget& failure) {
      planned.probe->record(results, failed(failure.what()));
    }
  });
}

void Runner::note_device_use(std::string_view probe, RunRecord& run) {
  const Nanos began = clock_.running();
  if (auto use = meter_->after_probe(probe)) run.device_use.push_back(std::move(*use));
  if (run.rebuilding.empty())
    run.rebuilding =
        device::rebuilding_arrays(system_, with_devices_of(plan_.target, plan_.data_target));
  listened_ += clock_.running() - began;
}

// A volume that is unfit may fail in setting up or in clearing away too. That is no failure of the
// run.
void Runner::check_volume(const PlannedProbe& planned, std::size_t position, Report& next) {
  try {
    measure(planned, position, next.probes);
    probes::note_call_faults(next);
    settle(next);
  } catch (const IoError& failure) {
    if (first_obstacle(next) == nullptr && !probes::note_unusable_volume(failure, next)) throw;
  }
}

// Or else the next probe's first sync would pay for removing the files of this one.
void Runner::settle(const Report& so_far) {
  if (wal_scratch_ && so_far.target.missing_calls.empty()) wal_scratch_->directory().sync();
}

void Runner::run_probe(std::size_t position) {
  os::throw_if_interrupted();
  const PlannedProbe& planned = plan_.probes[position];
  Report next = report_;
  if (planned.missing) {
    planned.probe->record(next.probes, skipped(*planned.missing));
  } else if (planned.probe->is(Probe::kAlways)) {
    const Nanos began = clock_.running();
    check_volume(planned, position, next);
    checking_ = clock_.running() - began;
  } else {
    measure(planned, position, next.probes);
    settle(next);
    note_device_use(planned.probe->name, *next.run);
  }
  for (const Figure& figure : figures_of(next)) {
    invariant(!(figure.value.value_or(0) < 0));
    invariant(!figure.ci95 || !((*figure.ci95)[0] > (*figure.ci95)[1]));
  }
  advice::judge_probes(next.probes);
  advice::judge_report(next);
  const std::lock_guard lock(mutex_);
  report_ = std::move(next);
  done_ = position + 1;
}

void Runner::in_workspace(const std::function<void(const probes::Workspace&)>& work) {
  if (plan_.device) {
    os::RegionDirectory region(*plan_.device);
    return work({region, region, space_bytes_});
  }
  os::PosixDirectory& wal = wal_scratch_->directory();
  os::PosixDirectory& data = data_scratch_ ? data_scratch_->directory() : wal;
  {
    os::PosixDirectory own_wal = wal.make_directory("wal");
    os::PosixDirectory own_data = data.make_directory("data");
    work({own_wal, own_data, space_bytes_});
  }
  wal.remove_tree("wal");
  data.remove_tree("data");
}

void Runner::remove_scratch() {
  if (data_scratch_) data_scratch_->remove();
  if (wal_scratch_) wal_scratch_->remove();
}

Progress Runner::progress() const {
  const std::lock_guard lock(mutex_);
  const Nanos now = clock_.running();
  if (!current_) return {.count = plan_.probes.size(), .left = plan_.run.options.time};
  return {plan_.probes[*current_].probe->name, *current_ + 1, plan_.probes.size(), now - started_,
          std::max(current_deadline_ - now, 0ns) + planned_from(*current_ + 1)};
}

}  // namespace walprobe::cli
