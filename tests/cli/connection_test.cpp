// How `capture` and `diagnose` reach a server.
#include <fmt/format.h>
#include <unistd.h>

#include <thread>

#include "tests/cli/saved_reports.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {
namespace {

struct ReachedServer {
  ReachedServer() { cluster.query({R"(create role "me@corp.com" login in role pg_monitor)"}); }

  std::string socket_directory() { return cluster.data_directory().path(); }
  Arguments sampled(Arguments address, const char* time = "1s") const {
    address.insert(address.end(),
                   {"--time", time, "--pg-bindir", cluster.plan().installation.bindir});
    return address;
  }

  TempDirectory directory;
  os::PosixDirectory parent{directory.path()};
  postgres::Cluster cluster{test_cluster_plan(directory.path()), parent, parent};
};

std::size_t times_in(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

TEST_CASE("a server is named as for psql, and sampled on one connection",
          "[capture][postgres][untimed]") {
  ReachedServer server;
  server.cluster.reconfigure({{"log_connections", "on"}});
  const std::string host = server.socket_directory();
  captured(server.sampled({"--host", host, "-p", "5432", "-U", "me@corp.com", "-d", "postgres"}));
  captured(
      server.sampled({"-d", "postgresql://:5432/postgres?host=" + host + "&user=me@corp.com"}));
  CHECK(times_in(server.cluster.log(), "authorized: user=me@corp.com") == 2);
}

// A stand-in: its function is there, and what fails on Aurora fails here for want of a privilege.
TEST_CASE("Aurora is recognised, and is not asked for what it lacks",
          "[capture][postgres][untimed]") {
  ReachedServer server;
  server.cluster.query(
      {"create function aurora_version() returns text language sql as 'select 1::text'",
       "revoke execute on function pg_current_wal_lsn, pg_last_wal_replay_lsn from public"});
  const WorkloadFile file =
      captured(server.sampled({"-d", conninfo_of(server.cluster, "me@corp.com")}));
  CHECK(file.peak.commits);
  CHECK_FALSE((file.peak.wal_bytes || file.peak.page_writes || !file.settings.empty()));
  CHECK(file.findings.back().code == "aurora");
  CHECK(diagnosed(server.sampled({"-d", conninfo_of(server.cluster, "me@corp.com")}))
            .findings.at(0)
            .code == "aurora");
}

TEST_CASE("a server is sampled through PgBouncer in transaction mode",
          "[capture][postgres][thorough]") {
  if (!consumer_works({"/usr/sbin/pgbouncer", "--version"})) return;
  ReachedServer server;
  const std::string host = server.socket_directory();
  server.cluster.put_file("users", "\"me@corp.com\" \"\"\n");
  // Each statement gets a backend of its own, so that nothing can rest on a session's state.
  server.cluster.put_file(
      "pool.ini",
      fmt::format("[databases]\npostgres = host={0}\n[pgbouncer]\nunix_socket_dir = {0}\n"
                  "listen_port = 6432\nauth_type = trust\nauth_file = users\n"
                  "pool_mode = transaction\nserver_lifetime = 0\n",
                  host));
  const os::Process pooler({{"/usr/sbin/pgbouncer", "pool.ini"}, host, server.cluster.plan().user});
  for (int tries = 0; tries < 500 && !contains(pooler.errors(), "process up"); ++tries)
    std::this_thread::sleep_for(10ms);
  const Arguments address =
      server.sampled({"--host", host, "-p", "6432", "-U", "me@corp.com", "-d", "postgres"});
  CHECK(captured(address).observed > 500ms);
  const os::Process busy(server.cluster.session({"select pg_sleep(60)"}));
  CHECK(diagnosed(address).cause == Cause::client);
  CHECK(times_in(pooler.errors(), "login attempt") == 2);
}

TEST_CASE("a dry run tells of a server whose directory is hidden from it", "[watch][untimed]") {
  if (::geteuid() != 0) return skip_test("needs root, to be two other users");
  const TempDirectory directory;
  std::filesystem::permissions(directory.path(), std::filesystem::perms::all);
  // Like a postmaster that took its directory from PGDATA.
  std::filesystem::copy_file("/bin/sleep", directory / "postgres");
  std::filesystem::copy_file(built_program(), directory / "walprobe");
  const Running server({directory / "postgres", "60"});
  const Finished plan = run_program({"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups",
                                     directory / "walprobe", "run", directory.path(), "--dry-run"});
  CHECK(contains(plan.out, fmt::format("/proc/{}/cwd", server.id())));
}

TEST_CASE("help takes a command's name", "[untimed]") {
  CHECK(run_walprobe({"help", "run"}).out == run_walprobe({"run", "--help"}).out);
  CHECK(contains(run_walprobe({"help", "powercut", "verify"}).out, "--acks"));
  CHECK(contains(run_walprobe({"help"}).out, "  diagnose "));
}

}  // namespace
}  // namespace walprobe::testing
