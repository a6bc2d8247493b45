#include "tests/cli/saved_reports.hpp"
#include "tests/support/read_curves.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {
namespace {

constexpr QueueingDisk kDistantVolume{2ms, 16'000};

TEST_CASE("a saved report gives each version its own settings", "[settings][untimed]") {
  const SavedReports saved;
  saved.save("r.json", with_reads(kDistantVolume, std::nullopt));
  for (const std::string command : {"render", "summarize"}) {
    const auto conf_for = [&](const std::string& version) {
      return saved.run({command, "r.json", "--format", "conf", "--pg-version", version}).out;
    };
    CHECK(!contains(conf_for("17"), "workers"));
    CHECK(contains(conf_for("18.1"), "\nio_workers = '32'"));
    CHECK(contains(conf_for("19"), "\nio_max_workers = '32'"));
    CHECK(!contains(conf_for("19"), "io_workers"));
    const std::string for_any = saved.run({command, "r.json", "--format", "conf"}).out;
    CHECK(contains(for_any, "\neffective_io_concurrency = '32'"));
    CHECK(contains(for_any, "# --pg-version 18 would add io_workers = 32"));
    CHECK(!contains(for_any, "\nio_"));
  }
}

TEST_CASE("a wrong or contradicted version gets its cause and its cure", "[settings][untimed]") {
  const SavedReports saved;
  for (const std::string version : {"13", "20", "9.6", "latest", "", "18.x", "-18"}) {
    const Finished refused = saved.run({"run", ".", "--dry-run", "--pg-version", version});
    CAPTURE(version, refused.err);
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, "from 14 to 19"));
  }
  write_file(saved / "w.json",
             R"({"commits_per_second": 100, "wal_bytes_per_second": 1e5, "server_major": 15})");
  Report report = sample_report();
  report.run->workload.emplace().server_major = 15;
  saved.save("r.json", report);
  for (Arguments command : {Arguments{"run", ".", "--dry-run", "--workload", "w.json"},
                            {"size", "w.json"},
                            {"render", "r.json"},
                            {"summarize", "r.json"}}) {
    command.insert(command.end(), {"--pg-version", "18"});
    const Finished refused = saved.run(command);
    CAPTURE(command, refused.err);
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, "is from PostgreSQL 15"));
    CHECK(contains(refused.err, "set server_major to 18"));
    command.back() = "15";
    CHECK(saved.run(command).status == 0);
  }
}

TEST_CASE("a real server takes the files for its version, and those for any",
          "[settings][postgres][untimed]") {
  const SavedReports saved;
  const os::PosixDirectory parent(saved.path());
  postgres::Cluster cluster(test_cluster_plan(saved.path()), parent, parent);
  const unsigned major = cluster.plan().installation.major;
  for (const std::optional<unsigned> version : {std::optional(major), std::optional<unsigned>()}) {
    Report report = with_reads(kDistantVolume, version);
    const WorkloadFile file = captured({"--dbname", conninfo_of(cluster), "--time", "1s"});
    CHECK(file.wal_compression_methods.empty() == (major < 15));
    for (const std::string& method : file.wal_compression_methods)
      cluster.query({"set wal_compression = " + method});
    report.recommendation.settings.push_back({"wal_compression", version >= 15U ? "pglz" : "on"});
    saved.save("r.json", report);
    follow_advice(cluster, saved.run({"render", "r.json", "--format", "sql"}).out);
    cluster.put_file("postgresql.auto.conf",
                     saved.run({"render", "r.json", "--format", "conf"}).out);
    cluster.crash_and_restart([] {});
    CHECK(cluster.query({"show effective_io_concurrency"}) == "32");
    CHECK(cluster.query({"show wal_compression"}) != "off");
    if (version == 18U) CHECK(cluster.query({"show io_workers"}) == "32");
  }
}

TEST_CASE("a short run leaves out the reads, unless a limit needs them", "[run][untimed]") {
  const SavedReports saved;
  const auto plan_for = [&](const Arguments& more) {
    Arguments command{"run", ".", "--dry-run"};
    command.insert(command.end(), more.begin(), more.end());
    return saved.run(command).out;
  };
  CHECK(contains(plan_for({"--time", "10s"}), "default,reads"));
  CHECK(!contains(plan_for({"--time", "10s", "--max-read-latency", "5ms"}), "default,reads"));
  CHECK(!contains(plan_for({"--time", "26s"}), "default,capacity"));
  CHECK(!contains(plan_for({"--time", "31s"}), "too short"));
}

}  // namespace
}  // namespace walprobe::testing
