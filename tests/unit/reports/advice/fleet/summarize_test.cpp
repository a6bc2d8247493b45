#include "reports/advice/fleet/summarize.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/sample_report.hpp"

namespace walprobe::testing {
namespace {

std::vector<Report> like_hosts(unsigned count) {
  std::vector<Report> reports;
  reports.reserve(count);
  for (unsigned at = 0; at < count; ++at)
    reports.push_back(sample_report({.host = "db" + std::to_string(at), .sync = 1ms + at * 20us}));
  return reports;
}

Fleet fleet_of(const std::vector<Report>& reports) {
  std::vector<Member> members;
  members.reserve(reports.size());
  for (const Report& report : reports) members.push_back(advice::member_of(report, {}, "r.json"));
  return advice::summarize(members);
}

TEST_CASE("a fleet leaves the default only if every host gains") {
  std::vector<Report> reports = like_hosts(3);
  reports[0].recommendation.wal_sync_method = reports[1].recommendation.wal_sync_method =
      SyncMethod::open_datasync;
  CHECK(fleet_of(reports).recommendation.wal_sync_method == SyncMethod::fdatasync);
  reports[0].target.disabled_methods = {SyncMethod::fdatasync};
  CHECK_FALSE(fleet_of(reports).recommendation.wal_sync_method);
  reports[2].recommendation.wal_sync_method = SyncMethod::open_datasync;
  CHECK(fleet_of(reports).recommendation.wal_sync_method == SyncMethod::open_datasync);
}

TEST_CASE("a fleet gets the settings on which its hosts agree, and is told of the others") {
  std::vector<Report> reports = like_hosts(2);
  for (Report& report : reports)
    report.recommendation.settings = {
        {"commit_delay", "100"}, {"checkpoint_timeout", "60s"}, {"max_wal_size", "2GB"}};
  CHECK(fleet_of(reports).recommendation.settings.size() == 3);
  CHECK(fleet_of(reports).findings.empty());

  reports[1].recommendation.settings[1].value = "90s";
  const Fleet fleet = fleet_of(reports);
  REQUIRE(fleet.recommendation.settings.size() == 1);
  CHECK(fleet.recommendation.settings[0].name == "commit_delay");
  CHECK(fleet.findings.at(0).message.ends_with(": checkpoint_timeout, max_wal_size"));

  // The delay was tried under a method that the fleet will not use.
  reports[1].recommendation.wal_sync_method = SyncMethod::open_datasync;
  CHECK(fleet_of(reports).recommendation.settings.empty());
}

TEST_CASE("a fleet is given no max_wal_size that could lower a larger one") {
  std::vector<Report> reports = like_hosts(2);
  for (Report& report : reports)
    report.recommendation.settings = {{.name = "max_wal_size", .value = "2GB", .current = "1GB"}};
  CHECK(fleet_of(reports).recommendation.settings.size() == 1);
  reports[1].recommendation.settings[0].current.reset();
  CHECK(fleet_of(reports).recommendation.settings.empty());
  CHECK(contains(fleet_of(reports).findings.at(0).message, "only a minimum"));
}

TEST_CASE("an unsafe host comes first, and leaves the fleet without a method") {
  std::vector<Report> reports = like_hosts(3);
  reports[2].durability.verdict = Verdict::unsafe;
  const Fleet fleet = fleet_of(reports);
  CHECK_FALSE(fleet.passed);
  CHECK(fleet.hosts.front().host == "db2");
  CHECK_FALSE(fleet.recommendation.wal_sync_method);
}

TEST_CASE("hosts stand out only from peers of the same model and workload") {
  std::vector<Report> reports = like_hosts(10);
  reports[5] = sample_report({.host = "db5", .sync = 4ms});
  reports[6] = sample_report({.host = "db6", .sync = 0.1ms});
  reports[7].target.devices[0].firmware = "B2";
  reports[8] = reports[9] = sample_report({.host = "other", .sync = 9ms});
  reports[8].target.devices[0].model = "Example 2";
  reports[9].probes.load.reset();
  for (MethodRow& row : reports[9].probes.methods->results) row.workload.commit_bytes *= 64;
  const Fleet fleet = fleet_of(reports);
  std::string odd;
  for (const Member& member : fleet.hosts)
    odd += member.stands_out.empty() ? "" : member.host + " ";
  CHECK(odd == "db5 db6 db7 ");
  CHECK(contains(join(fleet.hosts[0].stands_out, ""), "p99 is"));
  CHECK(contains(join(fleet.hosts[1].stands_out, ""), "dropping flushes"));
  CHECK(fleet.hosts[2].stands_out ==
        std::vector<std::string>{"firmware is B2, but similar hosts have A1"});
  CHECK(fleet.findings.at(0).code == "unlike_workloads");
  CHECK(fleet.passed);
}

}  // namespace
}  // namespace walprobe::testing
