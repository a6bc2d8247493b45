#include <algorithm>
#include <thread>

#include "os/processes/users.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {
namespace {

namespace fs = std::filesystem;

// Reachable by the user that a root run gives the server to.
struct OpenDirectory : TempDirectory {
  OpenDirectory() { fs::permissions(path(), fs::perms(0755)); }
};

// The server and its clients all work in the cluster's directory.
std::size_t processes_working_in(const Path& directory) {
  std::size_t count = 0;
  for (const auto& process : fs::directory_iterator("/proc")) {
    std::error_code gone;
    if (fs::read_symlink(process.path() / "cwd", gone).string().starts_with(directory.string()))
      ++count;
  }
  return count;
}

bool eventually(const std::function<bool()>& condition) {
  for (int look = 0; look < 3000 && !condition(); ++look) std::this_thread::sleep_for(20ms);
  return condition();
}

// The data directory of the run under `directory`, once pgbench has begun there.
std::optional<Path> busy_cluster_in(const Path& directory) {
  std::error_code gone;
  for (const auto& scratch : fs::directory_iterator(directory)) {
    Path data = scratch.path() / "data/pgdata";
    if (fs::exists(data / "walprobe.sql", gone)) return data;
  }
  return std::nullopt;
}

Arguments server_run(const Arguments& more) {
  Arguments all{"--probe",    "postgres", "--pg-bindir", test_installation().bindir,
                "--max-size", "128MB"};
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

Arguments long_server_run(const Path& directory) {
  Arguments arguments = server_run({"--time", "1min", directory});
  arguments.insert(arguments.begin(), "run");
  return walprobe_command(arguments);
}

}  // namespace

TEST_CASE("a real server decides, from an awkward path and a hostile environment", "[postgres]") {
  const OpenDirectory home;
  const OpenDirectory data;
  const Path target = home / ("it's a \"long\" $(path) " + std::string(120, 'x'));
  fs::create_directory(target);
  write_file(home / "psqlrc", "\\quit\n");
  const Finished run =
      run_on(target, server_run({"--probe", "methods", "--time", "9s", "--data-dir", data.path()}),
             {"env", "PGHOST=" + home / "none", "PGDATABASE=none", "PGOPTIONS=-c none=1",
              "PGDATA=" + home / "none", "PSQLRC=" + home / "psqlrc"});
  INFO(run.err);
  REQUIRE(run.status == 0);
  const Report report = report_of(run);
  CHECK(report.recommendation.basis == Basis::postgres);
  const PostgresResult& server = report.probes.postgres.value();
  CHECK(server.server_version == test_installation().version);
  CHECK(server.results.size() == 12);
  CHECK(server.results.at(0).commits.per_second > 0);
  for (const LoggedSize& size : server.logged) {
    CHECK(size.wal_bytes_per_commit == Approx(size.workload.commit_bytes).epsilon(0.05));
  }
  const ServerCheckpointRun& checkpoint = server.checkpoint_run.value();
  CHECK(checkpoint.results.at(0).latency.count > 0U);
  CHECK(checkpoint.results.at(1).checkpoint.value().pages_written > 50);
  CHECK(checkpoint.after.checkpoints > checkpoint.before.checkpoints);
  CHECK(checkpoint.after.full_page_images > checkpoint.before.full_page_images);
  CHECK(checkpoint.after.wal_writes > checkpoint.before.wal_writes);
  CHECK(contains(run_walprobe({"render", "-"}, run.out).out, "difference"));
  CHECK(fs::is_empty(target));
  CHECK(data.empty());
  CHECK(processes_working_in(data.path()) == 0);
}

TEST_CASE("no server outlives walprobe", "[postgres][untimed]") {
  const int signal = GENERATE(SIGINT, SIGKILL);
  const OpenDirectory target;
  Running run(long_server_run(target.path()));
  REQUIRE(eventually([&] { return busy_cluster_in(target.path()).has_value(); }));
  const Path data = *busy_cluster_in(target.path());
  CHECK(fs::status(data).permissions() == fs::perms::owner_all);
  CHECK(fs::is_socket(data / ".s.PGSQL.5432"));
  // The sixth line of the lock file is the first TCP address.
  CHECK(split(read_file(data / "postmaster.pid"), '\n').at(5).empty());
  CHECK(os::owner_of(data) != 0U);
  CHECK(processes_working_in(target.path()) > 3);

  run.signal(signal);
  CHECK(run.wait().status == 128 + signal);
  CHECK(eventually([&] { return processes_working_in(target.path()) == 0; }));
  if (signal == SIGKILL) CHECK(run_on(target.path(), {"--probe", "alignment"}).status == 0);
  CHECK(target.empty());
}

TEST_CASE("a server that fails is explained by its log", "[postgres][untimed]") {
  const OpenDirectory home;
  wrap_server(home / "bin", "echo 'FATAL:  not today' >&2; exit 1;");
  const Finished run = run_on(home.path(), {"--probe", "postgres", "--pg-bindir", home / "bin"});
  CHECK(run.status == 3);
  CHECK(contains(run.err, "FATAL:  not today"));
  CHECK_FALSE(report_of(run).recommendation.wal_sync_method);
}

TEST_CASE("what the server would need is checked before anything is measured",
          "[postgres][untimed]") {
  const TempDirectory target;
  const Finished missing = run_on(target.path(), {"--postgres", "--pg-bindir", target.path()});
  CHECK(missing.status == 3);
  CHECK(missing.out.empty());
  CHECK(contains(missing.err, "apt install postgresql"));
  for (const char* user : {"root", "no such user"}) {
    CHECK(run_on(target.path(), server_run({"--user", user})).status == 2);
  }
  if (os::is_root()) {
    const Finished barred = run_on(target.path(), server_run({"--user", "nobody"}));
    CHECK(barred.status == 2);
    CHECK(contains(barred.err, "nobody, who cannot reach " + target.path().string()));
  }
  CHECK(target.empty());
}

TEST_CASE("--settings-from reads a running cluster's files as the server does",
          "[postgres][untimed]") {
  const TempDirectory home;
  const TempDirectory target;
  postgres::ClusterPlan plan = test_cluster_plan(home.path());
  plan.settings.wal_segment_bytes = 2 * kMiB;
  const os::PosixDirectory directory(home.path());
  postgres::Cluster cluster(plan, directory, directory);
  cluster.put_file("postgresql.conf",
                   "commit_delay = 1\nwal_buffers = '1MB'\ninclude 'more.conf'\n");
  cluster.put_file(
      "more.conf",
      "fsync = off\nwal_sync_method = open_sync\nwal_level = minimal\nmax_wal_senders = 0\n");
  cluster.put_file("postgresql.auto.conf", "commit_delay = 010\n");
  const auto read_from = [&](const Path& path) {
    return Arguments{"--probe",
                     "methods",
                     "--clients",
                     "1",
                     "--time",
                     "1s",
                     "-c",
                     "wal_buffers=2MB",
                     "-c",
                     "fsync=on",
                     "--pg-bindir",
                     plan.installation.bindir,
                     "--settings-from",
                     path};
  };
  const Report report = report_of(run_on(target.path(), read_from(home / "pgdata")));
  const Settings& used = report.run->settings;
  CHECK(used.commit_delay == 8us);
  CHECK(used.wal_segment_bytes == 2 * kMiB);
  CHECK(used.data_checksums == (plan.installation.major >= 18));
  CHECK(used.wal_buffers_bytes == 2 * kMiB);
  CHECK(report.run->cluster.value().settings.wal_buffers_bytes == kMiB);
  CHECK(finding_of(report, "fsync_off") != nullptr);
  CHECK(finding_of(report, "wal_elsewhere") == nullptr);
  const AdvisedSetting& advised = report.recommendation.settings.at(0);
  CHECK(advised.current == "open_sync");
  CHECK(advised.needs == (advised.value == "open_sync" ? Activation::nothing : Activation::reload));
  for (const MethodRow& row : report.probes.methods->results) {
    CHECK(row.direct == (plan.installation.major < 16 && syncs_by_flag(row.method)));
  }

  // As on Debian, where the file is kept apart from the data.
  const TempDirectory etc;
  write_file(etc / "postgresql.conf",
             "commit_siblings = 9\ndata_directory = '" + home / "pgdata" + "'\n");
  const Settings apart = report_of(run_on(target.path(), read_from(etc.path()))).run->settings;
  CHECK(apart.commit_siblings == 9);
  CHECK(apart.commit_delay == 8us);

  const TempDirectory in_memory("/dev/shm");
  CHECK(finding_of(report_of(run_on(in_memory.path(), read_from(home / "pgdata"))),
                   "wal_elsewhere") != nullptr);
  CHECK(run_on(target.path(), read_from(target.path())).status == 2);
  cluster.put_file("more.conf", "wal_buffers = 2gb\n");
  const Finished broken = run_on(target.path(), read_from(home / "pgdata"));
  CHECK(broken.status == 2);
  CHECK(contains(broken.err, "2gb"));
}

TEST_CASE("a plain run mentions an installed server", "[postgres]") {
  const TempDirectory target;
  const Finished run =
      run_walprobe({"run", target.path(), "--probe", "methods", "--time", "0.3s", "-v"});
  CHECK(contains(run.out, "--postgres"));
}

TEST_CASE("fio repeats our test, and its job stands alone", "[fio]") {
  const TempDirectory target;
  const FioResult result =
      report_of(run_on(target.path(), {"--probe", "fio", "--time", "1.5s"})).probes.fio.value();
  REQUIRE(result.outcome.ok());
  CHECK(result.own.operations.per_second > 0);
  CHECK(result.fio.operations.per_second > 0);
  CHECK(result.fio.p50 > 0us);
  CHECK(target.empty());
  CHECK(run_program({"fio", "-"}, result.job.value(), target.path()).status == 0);
}

TEST_CASE("a missing fio is an error only when it was asked for by name", "[fio][untimed]") {
  const TempDirectory target;
  const Arguments without_fio{"env", "PATH=" + target.path().string()};
  const Finished named = run_on(target.path(), {"--probe", "fio"}, without_fio);
  CHECK(named.status == 3);
  CHECK(contains(named.err, "apt install fio"));
  const Finished all = run_on(target.path(), {"--probe", "all", "--dry-run"}, without_fio);
  CHECK(all.status == 0);
  CHECK(contains(all.out, "fio is not on PATH"));
}

}  // namespace walprobe::testing
