#include <csignal>
#include <thread>

#include "reports/advice/diagnosis/wait_events.hpp"
#include "reports/json/json.hpp"
#include "tests/cli/saved_reports.hpp"
#include "tests/support/server.hpp"
#include "tests/support/server_logs.hpp"

namespace walprobe::testing {
namespace {

void check_fits_schema(const std::string& diagnosis) {
  const TempDirectory directory;
  write_file(directory / "schema.json", run_walprobe({"schema", "--kind", "diagnosis"}).out);
  checked_output({"/usr/bin/python3", "-c",
                  "import json, jsonschema, sys; jsonschema.validate(json.load(sys.stdin), "
                  "json.load(open(sys.argv[1])))",
                  directory / "schema.json"},
                 diagnosis);
}

TEST_CASE("a real server's row locks are not the disk, whatever becomes of the connection",
          "[diagnose][postgres]") {
  const TempDirectory directory;
  const os::PosixDirectory parent(directory.path());
  postgres::Cluster cluster(test_cluster_plan(directory.path()), parent, parent);
  cluster.query({"create role monitor login in role pg_monitor", "create role plain login",
                 "create table private_name as select 0 n"});
  const os::Process holder(
      cluster.session({"begin", "update private_name set n = 1", "select pg_sleep(60)"}));
  while (cluster.query({"select count(*) from pg_stat_activity where wait_event = 'PgSleep'"}) ==
         "0") {
  }
  const os::Process first(cluster.session({"update private_name set n = 2"}));
  const os::Process second(cluster.session({"update private_name set n = 3"}));
  const auto as = [&](const char* role, const char* time) {
    return Arguments{"-d",          conninfo_of(cluster, role),        "--time", time,
                     "--pg-bindir", cluster.plan().installation.bindir};
  };

  const Diagnosis blind = diagnosed(as("plain", "500ms"));
  CHECK((blind.cause == Cause::unknown && blind.findings.at(0).code == "sessions_hidden"));
  CHECK(contains(blind.next.at(0), "`GRANT pg_monitor TO plain`"));

  const std::string next_id = cluster.query({"select pg_current_snapshot()"});
  Arguments arguments = as("monitor", "1min");
  arguments.insert(arguments.begin(), {"diagnose", "--format", "json"});
  Running running(walprobe_command(arguments));
  const std::string drop =
      "select pg_terminate_backend(pid) from pg_stat_activity where usename = 'monitor' and query "
      "~ 'string_agg'";
  // A second connection shows that it has got over the loss of the first.
  for (int dropped = 0, tries = 0; dropped < 2 && tries < 100; ++tries) {
    std::this_thread::sleep_for(400ms);
    dropped += cluster.query({drop}) == "t" ? 1 : 0;
  }
  running.signal(SIGINT);
  const Finished ended = running.wait();
  CHECK(ended.status == 128 + SIGINT);
  const auto diagnosis = codec::read_json<Diagnosis>(ended.out, "diagnose", "diagnosis");
  CHECK(contains(diagnosis.answer, "of the sessions' time goes to row locks"));
  CHECK(diagnosis.waits.at(0).share == Approx(2.0 / 3).margin(0.05));
  CHECK(contains(diagnosis.next.at(0),
                 cluster.query({"select pid from pg_stat_activity where wait_event = 'PgSleep'"})));
  CHECK_FALSE(contains(ended.out + ended.err, "private_name"));
  CHECK(cluster.query({"select pg_current_snapshot()"}) == next_id);
  check_fits_schema(ended.out);
}

TEST_CASE("workers that come and go hide nothing, and the server has no wait that is not known",
          "[diagnose][postgres]") {
  const TempDirectory directory;
  const os::PosixDirectory parent(directory.path());
  postgres::Cluster cluster(test_cluster_plan(directory.path()), parent, parent);
  cluster.query({"create role monitor login in role pg_monitor",
                 "create table few as select generate_series(1, 1000) n"});
  // The server lists its processes, and then looks each worker up. This gives them time to go
  // between.
  cluster.query(
      {"create table activity as select * from pg_stat_get_activity(null) limit 0",
       "create function public.pg_stat_get_activity(int) returns setof activity language sql as "
       "'select pg_catalog.pg_stat_get_activity(null); select pg_sleep(0.02); "
       "select * from pg_catalog.pg_stat_get_activity($1)'",
       "alter role monitor set search_path = public, pg_catalog"});
  const os::Process parallel(cluster.session(
      {"set parallel_setup_cost = 0", "set parallel_tuple_cost = 0",
       "set min_parallel_table_scan_size = 0", "set max_parallel_workers_per_gather = 6",
       "do 'begin loop perform count(*) from few; end loop; end'"}));
  const Diagnosis diagnosis = diagnosed({"-d", conninfo_of(cluster, "monitor"), "--time", "2s",
                                         "--pg-bindir", cluster.plan().installation.bindir});
  CHECK(std::ranges::count(diagnosis.findings, "sessions_hidden", &Finding::code) == 0);
  bool has_workers = false;
  for (int tries = 0; tries < 200 && !has_workers; ++tries)
    has_workers =
        cluster.query({"select count(*) from pg_stat_activity where leader_pid <> pid"}) != "0";
  CHECK(has_workers);

  if (cluster.plan().installation.major < 17) return;
  const std::string listed =
      cluster.query({"select string_agg(type || ':' || name, ' ') from pg_wait_events"});
  for (const std::string_view event : words(listed)) {
    CAPTURE(event);
    CHECK(advice::kind_of_wait(split(event, ':').front(), split(event, ':').back()));
  }
}

TEST_CASE("a log is diagnosed from a pipe, and fits the schema", "[diagnose][untimed]") {
  const Finished finished = run_walprobe({"diagnose", "--log", "-", "--format", "json"},
                                         logged({.sync = 40s}) + logged(50s, "PANIC:  x"));
  CHECK(finished.status == 0);
  CHECK(contains(finished.out, "long_checkpoint_sync"));
  check_fits_schema(finished.out);
  CHECK(run_walprobe({"diagnose"}).status == 2);
  CHECK(run_walprobe({"diagnose", "--log", "-"}, "no log").status == 2);
}

}  // namespace
}  // namespace walprobe::testing
