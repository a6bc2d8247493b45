#include <csignal>
#include <thread>

#include "postgres/pgbench.hpp"
#include "postgres/workloads.hpp"
#include "reports/json/report_json.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/input_variants.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {
namespace {

struct MonitoredServer {
  MonitoredServer() {
    postgres::define_functions(cluster);
    cluster.query({"create role monitor login", "create table private_name (n int)"});
  }

  Arguments watch_for(const std::string& time) {
    return {"--dbname",    conninfo_of(cluster, "monitor") + " password=hunter2",
            "--time",      time,
            "--pg-bindir", cluster.plan().installation.bindir};
  }

  TempDirectory directory;
  os::PosixDirectory parent{directory.path()};
  postgres::Cluster cluster{test_cluster_plan(directory.path()), parent, parent};
};

TEST_CASE("an ordinary role captures a real server, and so does its log", "[capture][postgres]") {
  MonitoredServer server;
  server.cluster.reconfigure({{"log_line_prefix", "%m [%p] "}});
  server.cluster.query({"checkpoint"});
  postgres::Pgbench pgbench(server.cluster, {postgres::commit_script(4000), 1, 200});
  pgbench.run_for(1500ms);
  const WorkloadFile file = captured(server.watch_for("4s"));
  CHECK(file.peak.commits.value() == Approx(200).epsilon(0.5));
  CHECK(file.peak.wal_bytes.value() / *file.peak.commits == Approx(4000).epsilon(0.5));
  CHECK(file.server_setting("wal_segment_size") == "16MB");
  CHECK(file.server_setting("recovery_init_sync_method") == "fsync");
  CHECK(file.server_major == server.cluster.plan().installation.major);
  CHECK(file.findings.at(0).code == "no_whole_checkpoint");
  server.cluster.query({"checkpoint"});
  const WorkloadFile logged = captured({"--log", "-"}, server.cluster.log());
  CHECK(logged.peak.wal_bytes.value() == Approx(*file.peak.wal_bytes).epsilon(0.5));
}

TEST_CASE("a capture writes nothing, shows no secret, and keeps what it saw before Ctrl-C",
          "[capture][postgres]") {
  MonitoredServer server;
  const auto next_id = [&] {
    return server.cluster.query({"select pg_snapshot_xmax(pg_current_snapshot())"});
  };
  const std::string before = next_id();
  const std::string trace = server.directory / "trace";
  Arguments arguments = server.watch_for("1s");
  arguments.insert(arguments.begin(), {"capture", "--format", "json"});
  CHECK(run_program(walprobe_command(arguments, {"env", "ASAN_OPTIONS=detect_leaks=0", "strace",
                                                 "-f", "-s", "4096", "-e", "execve", "-o", trace}))
            .status == 0);
  const std::string started = read_file(trace);
  CHECK(contains(started, "--no-psqlrc"));
  CHECK_FALSE(contains(started.substr(started.find('\n')), "hunter2"));

  *std::ranges::find(arguments, "1s") = "1min";
  Running capture(walprobe_command(arguments));
  std::this_thread::sleep_for(2500ms);
  server.cluster.query({"select pg_stat_reset_shared('bgwriter')"});
  std::this_thread::sleep_for(1500ms);
  capture.signal(SIGINT);
  const Finished ended = capture.wait();
  CHECK(ended.status == 128 + SIGINT);
  CHECK(read_workload(ended.out, "capture").observed > 500ms);
  CHECK(contains(ended.out, "capture_gaps"));
  for (const char* secret : {"hunter2", "private_name", "monitor"})
    CHECK_FALSE(contains(ended.out + ended.err, secret));
  CHECK(next_id() == before);
}

TEST_CASE("a capture goes on if the server does not give its size", "[capture][postgres]") {
  MonitoredServer server;
  server.cluster.query({"revoke execute on function pg_database_size(oid) from public"});
  const WorkloadFile file = captured(server.watch_for("1s"));
  CHECK((file.observed > 500ms && !file.data_bytes));
}

TEST_CASE("with --rate, capture writes no file that size would refuse", "[capture][untimed]") {
  const auto line = [](const char* time) {
    return std::string("2026-01-05 ") + time +
           " UTC [7] LOG:  checkpoint complete: wrote 30 buffers (0.2%); 0 WAL file(s) added, 0 "
           "removed, 0 recycled; write=3.0 s, sync=0.01 s, total=3.1 s; sync files=3, longest=0.01 "
           "s, average=0.01 s; distance=300 kB, estimate=300 kB\n";
  };
  const auto capture = [](const std::string& log, const char* rate) {
    return run_walprobe({"capture", "--log", "-", "--rate", rate, "--format", "json"}, log);
  };
  const std::string two = line("10:00:00") + line("10:05:00");
  const Finished sized = run_walprobe({"size", "-"}, capture(two, "400").out);
  CHECK((sized.status == 0 && contains(sized.out, "too little for 400 commits")));
  const Finished refused = capture(line("10:00:00"), "400");
  CHECK((refused.status == 2 && refused.out.empty() && contains(refused.err, "two checkpoints")));
}

TEST_CASE("a capture that cannot start says why", "[capture][untimed]") {
  const TempDirectory nobody_listens;
  const Finished unreached = run_walprobe(
      {"capture", "--dbname", "password=hunter2 host=" + nobody_listens.path().string()});
  CHECK(unreached.status == 3);
  CHECK(contains(unreached.err, "could not read the server"));
  CHECK_FALSE(contains(unreached.err, "hunter2"));
  CHECK(run_walprobe({"capture"}).status == 2);
  CHECK(run_walprobe({"capture", "--log", nobody_listens / "none.log"}).status == 2);
}

TEST_CASE("a typed workload is replayed, gated and given its settings", "[workload]") {
  const TempDirectory directory;
  const std::string file = directory / "shop.json";
  write_file(
      file,
      R"({"commits_per_second": 300, "wal_bytes_per_second": 3e6, "page_writes_per_second": 50, "page_reads_per_second": 100, "clients": 4})");
  const Finished run =
      run_on(directory.path(), {"--workload", file, "--probe", "methods", "--time", "7s",
                                "--target-p99", "1s", "--min-headroom", "1e5"});
  INFO(run.err);
  CHECK(run.status == 1);
  const Report report = report_of(run);
  const CapacityResult& capacity = report.probes.capacity.value();
  CHECK(capacity.steps.at(0).offered_per_second == 300);
  CHECK(capacity.steps.at(0).reads_per_second == Approx(100).epsilon(0.3));
  CHECK(capacity.headroom.value() ==
        Approx(capacity.commits_per_second.value() / 300).epsilon(0.01));
  CHECK(finding_of(report, "workload_simplified") != nullptr);
  CHECK(contains(run_walprobe({"render", "-"}, run.out).out, "Enough?"));
  CHECK(contains(run_walprobe({"render", "-", "--format", "conf"}, run.out).out,
                 "max_wal_size = '3GB'"));
  CHECK(contains(run_walprobe({"check", "-", "--min-headroom", "0.5"}, run.out).out,
                 "the headroom is unproven: no long test confirmed it"));
  CHECK(finding_of(report, "growth_not_replayed") != nullptr);
  CHECK(run_on(directory.path(), {"--min-headroom", "2"}).status == 2);
}

TEST_CASE("the schema of a workload takes a stored one and a typed one", "[workload][untimed]") {
  const TempDirectory directory;
  write_file(directory / "schema.json", run_walprobe({"schema", "--kind", "workload"}).out);
  const auto valid = [&](const std::string& text) {
    return run_program({"/usr/bin/python3", "-c",
                        "import json, jsonschema, sys; jsonschema.validate(json.load(sys.stdin), "
                        "json.load(open(sys.argv[1])))",
                        directory / "schema.json"},
                       text)
               .status == 0;
  };
  CHECK(valid(read_file(source_directory() / "tests/fixtures/workload-v1.json")));
  CHECK(valid(R"({"commits_per_second": 300, "page_writes_per_second": 50})"));
  CHECK_FALSE(valid(R"({"commits_per_second": "many"})"));
}

}  // namespace

}  // namespace walprobe::testing
