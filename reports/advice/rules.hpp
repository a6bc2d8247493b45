// The rules that `judge_report` applies, in its order. Each sees what those before it decided.
#pragma once

#include "reports/model/report.hpp"
#include "reports/model/report_lookups.hpp"
#include "reports/model/results/cache.hpp"

namespace walprobe::advice {

using Findings = std::vector<Finding>;

// Above this share of the CPU, other programs disturb any figure.
constexpr double kBusyHost = 0.4;

Durability judge_durability(const Report& report);
std::optional<SyncRange> place_sync_time(const Report& report);
Recommendation recommend(const Report& report);
// Adds the settings whose names or values depend on the version, and drops those that it lacks.
void advise_for_version(Report& report);
// Adds to each advised setting its current value, and what a change needs.
void compare_with_cluster(Report& report);

// Says what volume would be enough, if this one is not.
void size_the_shortfall(Report& report);
void predict_restart(Report& report);
// Puts a price on the advised max_wal_size, or replaces it to keep within --max-recovery.
void advise_on_restart(Report& report);

// docs/findings.md lists every code.
void add_filesystem_findings(const Report& report, Findings& findings);
void add_run_findings(const Report& report, Findings& findings);
void add_durability_findings(const Report& report, Findings& findings);
void add_disk_findings(const Report& report, Findings& findings);
void add_method_findings(const Report& report, Findings& findings);
void add_load_findings(const Report& report, Findings& findings);
void add_limit_findings(const Report& report, Findings& findings);
void add_workload_findings(const Report& report, Findings& findings);
void add_restart_findings(const Report& report, Findings& findings);
void add_noise_findings(const Report& report, Findings& findings);
void add_stall_findings(const Report& report, Findings& findings);
void add_slowdown_findings(const Report& report, Findings& findings);
void add_cluster_findings(const Report& report, Findings& findings);
void add_postgres_findings(const Report& report, Findings& findings);
void add_fio_findings(const Report& report, Findings& findings);
void add_watch_findings(const Report& report, Findings& findings);
void add_read_findings(const Report& report, Findings& findings);
void add_other_io_findings(const Report& report, Findings& findings);

// The run's --time multiplied by `factor`, as in "--time 120s".
std::string longer_time(const Report& report, double factor);

// Sets `behaviour` and `rpm` from the timings. docs/durability.md explains the behaviours.
void classify(CacheResult& cache);

// These fill in the parts of the capacity result that are advice.
void name_limit(Report& report);
void decide_enough(Report& report);
void lower_to_slowdown(Report& report);

// Rules on whether a cache answered the `reads` probe, and picks its best depth.
void judge_reads(Report& report);
// Whether each depth from 1 up has its figures.
bool is_whole_curve(const ReadsResult& result);

// Rules on the `filesystem` probe's checks, and gives each that failed its cure.
void judge_filesystem(Report& report);
// Why the workload's data and WAL do not fit on the volumes. Null if they do.
std::optional<std::string> lack_of_room(const Report& report, const DatabaseModel& workload);

// "2,000 writes a second"
std::string describe_cap(const IoLimit& limit);

// Null if walprobe had the disk to itself, as far as the counters show.
std::optional<OtherIo> judge_other_io(const RunRecord& run);

// Shared by the warning on standard error, the plan and the report.
Finding live_server_finding(const std::vector<std::string>& directories);

// Marks the rows and trials that missed the deadline or did less work than the others.
void judge_fairness(CheckpointResult& result);
// Notes the best schedule and each sweep's winner. Reports from the first release have neither, so
// this also brings them up to date.
void pick_winners(Probes& probes);
void advise_settings(const Report& report, Recommendation& advice);

}  // namespace walprobe::advice
