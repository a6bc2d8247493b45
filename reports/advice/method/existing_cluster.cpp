// Compares the advice with the cluster that --settings-from named.
#include <fmt/core.h>

#include <algorithm>

#include "reports/advice/rules.hpp"
#include "reports/model/findings.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::advice {

void compare_with_cluster(Report& report) {
  if (!report.run || !report.run->cluster) return;
  const Settings& current = report.run->cluster->settings;
  for (AdvisedSetting& advised : report.recommendation.settings) {
    Settings wanted = current;
    apply_setting(wanted, advised.name, advised.value);
    advised.current = show_setting(current, advised.name);
    advised.needs = find_setting(advised.name)->applies_at == AppliesAt::restart
                        ? Activation::restart
                        : Activation::reload;
    if (show_setting(wanted, advised.name) == advised.current) advised.needs = Activation::nothing;
  }
}

void add_cluster_findings(const Report& report, Findings& findings) {
  if (!report.run || !report.run->cluster) return;
  const ExistingCluster& cluster = *report.run->cluster;
  // -c fsync=on changes this run, and not that cluster.
  if (!cluster.settings.fsync && std::ranges::count(findings, "fsync_off", &Finding::code) == 0) {
    findings.push_back(raised(
        "fsync_off",
        "fsync is off in " + cluster.data_directory + ": a power cut could corrupt that cluster",
        "set fsync = on and reload"));
  }
  if (!cluster.wal_on_target.value_or(true)) {
    findings.push_back(raised(
        "wal_elsewhere",
        fmt::format("the --settings-from cluster keeps its WAL in {}, which is not on the same "
                    "device as {}",
                    cluster.wal_directory.value_or("pg_wal"), report.target.path),
        "unless you plan to move the WAL here, measure a directory on the WAL's own file system"));
  }
}

}  // namespace walprobe::advice
