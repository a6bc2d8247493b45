// Looking things up in a report.
#pragma once

#include "reports/model/report.hpp"
#include "stats/judge.hpp"

namespace walprobe {

// The figures of every probe that finished.
std::vector<Figure> figures_of(const Report& report);
// The probes that failed, each with its reason.
std::vector<std::string> failed_probes(const Probes& probes);

// Null if the report does not have that probe.
const Outcome* outcome_of(const Probes& probes, std::string_view probe);
// Whether the run set out to try a probe whose evidence the report lacks.
bool lacks_a_planned_probe(const Report& report);

// Null unless the `filesystem` probe finished.
std::optional<bool> holds_a_cluster(const Report& report);
// The first failed check that the server does not tolerate.
const FilesystemCheck* first_obstacle(const Report& report);

// Whether other programs used a real share of the disk during that probe.
bool shared_disk(const Report& report, std::string_view probe);

// The major version that the advised settings are for: the one that was named, or the cluster's, or
// the workload's.
std::optional<unsigned> advised_major(const Report& report);

Basis basis_of(const Report& report);
// The rows that decide the method: the server's if it was asked, and only those opened as it would
// open them. Empty if the deciding probe did not finish.
std::vector<const MethodRow*> deciding_rows(const Report& report);
// The commit rates of those rows.
std::vector<const Figure*> deciding_rates(const Report& report, const std::vector<Figure>& figures);

const MethodRow* find_row(const std::vector<MethodRow>& rows, SyncMethod method,
                          CommitPattern workload);
// The engine's row for what this row of the server measured.
const MethodRow* engine_twin(const Report& report, const MethodRow& server);

// One method's rates beside another's, for each workload that both have, in the rows' order.
std::vector<stats::Pairing> pairings_of(const std::vector<const MethodRow*>& rows,
                                        SyncMethod method, SyncMethod holder);

// Strips the tail of the server's log from an error, so that the log is shown only once.
inline std::string without_log(const std::string& error) {
  return error.substr(0, error.find("; the server's log ends"));
}

// Complete, not unsafe, and of a volume that was not refused.
bool is_sound(const Report& report);
// The run's settings, with the changes under which its capacity was measured. It must have a run.
Settings tested_settings(const Report& report);

}  // namespace walprobe
