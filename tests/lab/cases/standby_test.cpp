#include <thread>

#include "tests/lab/require.hpp"
#include "tests/lab/troubled_server.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("a real standby's lag is found, and is not hidden by a lack of privilege",
          "[lab][diagnose][untimed]") {
  REQUIRE_LAB();
  const TroubledServer primary({.disk_bytes = 256 * kMiB, .rows = 1});
  primary.sql("create role plain login");
  const TroubledServer standby({.disk_bytes = 256 * kMiB, .standby_of = &primary});
  standby.sql("select pg_wal_replay_pause()");
  primary.sql("insert into notes select generate_series(1, 5000)");
  for (int tries = 0;
       tries < 500 &&
       standby.sql("select pg_last_wal_receive_lsn() - pg_last_wal_replay_lsn() > 200000") != "t";
       ++tries)
    std::this_thread::sleep_for(10ms);

  Arguments command = standby.diagnose("1500ms");
  const Diagnosis paused = diagnosis_from(run_program(command));
  CHECK(name(paused.replica.value().held_by) == "replay");
  CHECK(paused.replica->bytes > 200'000);
  CHECK(name(paused.cause) == "delay");
  CHECK(contains(paused.next.at(0), "pg_wal_replay_resume()"));
  const Diagnosis of_primary = diagnosis_from(run_program(primary.diagnose("1s")));
  CHECK(std::ranges::count(of_primary.findings, "replica_lags", &Finding::code) == 1);

  *std::next(std::ranges::find(command, "-U")) = "plain";
  CHECK(diagnosis_from(run_program(command)).findings.at(0).code == "sessions_hidden");
}

}  // namespace
}  // namespace walprobe::testing
