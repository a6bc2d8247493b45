// Pins the engine's system calls to the server's. It fails when either side drifts.
#include "postgres/workloads.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/io_profile.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {
namespace {

struct Traced {
  IoProfile profile;
  std::uint64_t commits = 0;

  double syncs_per_commit() const {
    return static_cast<double>(profile.durable_writes) / static_cast<double>(commits);
  }
  double rewritten_share() const {
    return static_cast<double>(profile.rewrites) / static_cast<double>(profile.wal_writes);
  }
};

class TracedServer {
 public:
  TracedServer() {
    postgres::ClusterPlan plan = test_cluster_plan(home_.path());
    plan.settings.wal_segment_bytes = kMiB;
    plan.settings.wal_recycle = false;  // So that it makes a segment under every method.
    write_file(log_, "");
    std::filesystem::permissions(log_, std::filesystem::perms(0666));
    plan.installation.bindir = home_ / "bin";
    // With --daemonize the server keeps the process id, and gets our signals.
    wrap_server(plan.installation.bindir,
                "exec " + join(profile_tracer(log_), " ") + " --daemonize");
    const os::PosixDirectory directory(home_.path());
    cluster_.emplace(plan, directory, directory);
    postgres::define_functions(*cluster_);
    cluster_->query({message_of(16 * kMiB)});  // Uses up the segments that initdb left.
    pages_ = postgres::fill_table(*cluster_, 128, 10s);
  }

  Traced trace(SyncMethod method) {
    constexpr std::size_t kCommits = 200;
    cluster_->reconfigure({{"wal_sync_method", name(method)}});
    postgres::dirty_table(*cluster_, pages_);
    IoProfile profile = profile_during(std::vector(kCommits, message_of(420)));
    const IoProfile rare = profile_during({message_of(3 * kMiB), "checkpoint"});
    profile.segment_creation = rare.segment_creation;
    profile.checkpoint = rare.checkpoint;
    profile.checkpoint_writes = rare.checkpoint_writes;
    return {profile, kCommits};
  }

 private:
  static std::string message_of(std::uint64_t bytes) {
    return "select pg_logical_emit_message(true, 'w', repeat('x', " + std::to_string(bytes) + "))";
  }

  IoProfile profile_during(const std::vector<std::string>& statements) {
    const std::size_t start = read_file(log_).size();
    cluster_->query(statements);
    return profile_of(read_file(log_).substr(start));
  }

  TempDirectory home_;
  std::string log_ = home_ / "trace";
  std::optional<postgres::Cluster> cluster_;
  std::uint64_t pages_ = 0;
};

Traced trace_engine(SyncMethod method) {
  const TempDirectory home;
  const Report report =
      report_of(run_on(home.path(),
                       {"--probe", "load", "--time", "1.2s", "--clients", "1", "--max-size", "32MB",
                        "-c", "wal_sync_method=" + name(method), "-c", "full_page_writes=off"},
                       profile_tracer(home / "trace")));
  std::string log = read_file(home / "trace");
  // Before any probe, a run tries each call once, with flags that the engine does not use.
  log.erase(0, log.rfind('\n', log.find("xlogtemp")));
  Traced traced{profile_of(log)};
  for (const LoadRow& row : report.probes.load.value().results) {
    traced.commits += row.latency.count.value_or(0) - row.unfinished_commits;
  }
  return traced;
}

}  // namespace

TEST_CASE("the engine makes the server's system calls under every method",
          "[postgres][fidelity][unsanitized]") {
  constexpr std::array kFlags{"O_RDWR", "O_RDWR|O_DSYNC", "O_RDWR", "O_RDWR|O_SYNC"};
  TracedServer traced_server;
  for (const SyncMethod method : all_values<SyncMethod>()) {
    INFO(name(method));
    const Traced server = traced_server.trace(method);
    const Traced engine = trace_engine(method);
    for (const Traced* side : {&server, &engine}) {
      INFO((side == &server ? "server" : "engine"));
      const IoProfile& profile = side->profile;
      CHECK(join(profile.wal_calls, ", ") ==
            std::string("pwrite64 ") + kFlags.at(static_cast<std::size_t>(method)));
      CHECK(profile.usual_sync == (syncs_by_flag(method) ? "none" : name(method)));
      CHECK(profile.whole_pages);
      CHECK(side->rewritten_share() > 0.8);
      CHECK(side->syncs_per_commit() == Approx(1).margin(0.2));
      CHECK(contains(profile.segment_creation, "rename"));
      CHECK(profile.checkpoint.ends_with("fsync(control)"));
    }
    CHECK(engine.profile.segment_creation == server.profile.segment_creation);
    CHECK(engine.profile.checkpoint_writes == server.profile.checkpoint_writes);
    CHECK(engine.profile.checkpoint == server.profile.checkpoint);
  }
}

}  // namespace walprobe::testing
