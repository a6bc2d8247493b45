// The table of settings, against the commands that read it and against a real server.
#include <fmt/format.h>

#include "tests/cli/saved_reports.hpp"
#include "tests/support/server.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::testing {
namespace {

Report advising_everything(unsigned major) {
  Report report = sample_report();
  report.run->settings.server_major = major;
  report.recommendation.settings.clear();
  for (const SettingRow& row : setting_table()) {
    if (row.is(SettingRow::kAdvised))
      report.recommendation.settings.push_back({std::string(row.name), show_setting({}, row.name)});
  }
  return report;
}

TEST_CASE("-c takes every setting that can be advised", "[settings][untimed]") {
  const TempDirectory directory;
  for (const AdvisedSetting& setting : advising_everything(18).recommendation.settings) {
    checked_output(walprobe_command(
        {"run", directory.path(), "--dry-run", "-c", setting.name + "=" + setting.value}));
  }
}

TEST_CASE("each config format has every advised setting that the version has, and no other",
          "[settings][untimed]") {
  const SavedReports saved;
  for (unsigned major = 11; major <= kNewestAdvisedMajor; ++major) {
    const Report report = advising_everything(major);
    saved.save("r.json", report);
    for (const std::string command : {"render", "summarize"}) {
      for (const std::string format : {"conf", "sql", "patroni", "cnpg"}) {
        const std::string config = saved.run({command, "r.json", "--format", format}).out;
        CAPTURE(major, command, config);
        for (const AdvisedSetting& setting : report.recommendation.settings) {
          // A fleet's come from its hosts' curves, which this report lacks.
          if (command == "summarize" && find_setting(setting.name)->is(SettingRow::kOfScans))
            continue;
          CHECK(contains(config, setting.name) == may_advise(setting.name, major));
        }
        CHECK(contains(config, "recovery_init_sync_method") == (major >= 14));
      }
    }
  }
}

// Its context, its unit and its default, as pg_settings has them. Empty if the server lacks it.
std::vector<std::string> as_the_server_has_it(postgres::Cluster& cluster, std::string_view name) {
  const std::string row = cluster.query(
      {fmt::format("select context, unit, boot_val from pg_settings where name = '{}'", name)});
  const std::vector<std::string_view> columns = split(trim(row), '|');
  return columns.size() < 3 ? std::vector<std::string>{}
                            : std::vector<std::string>(columns.begin(), columns.end());
}

TEST_CASE("a real server agrees with the table of settings", "[settings][postgres][untimed]") {
  const TempDirectory directory;
  const os::PosixDirectory parent(directory.path());
  postgres::Cluster cluster(test_cluster_plan(directory.path()), parent, parent);
  const unsigned major = cluster.plan().installation.major;
  for (const SettingRow& row : setting_table()) {
    CAPTURE(row.name, major);
    const std::vector<std::string> server = as_the_server_has_it(cluster, row.name);
    CHECK(server.empty() == !row.exists_in(major));
    if (server.empty() || !row.is_settable()) continue;
    CHECK((server[0] == "postmaster") == (row.applies_at == AppliesAt::restart));
    CHECK((server[0] == "internal") == (row.applies_at == AppliesAt::initdb));
    CHECK(server[1] == row.syntax.unit);
    Settings settings;
    apply_setting(settings, row.name, server[2]);
    // In version 14, the usual 128MB comes from initdb.
    if (row.name != "shared_buffers" || major > 14)
      CHECK(show_setting(settings, row.name) == show_setting({.server_major = major}, row.name));
  }
}

}  // namespace
}  // namespace walprobe::testing
