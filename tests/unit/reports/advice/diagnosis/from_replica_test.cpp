#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/servers_seen.hpp"

namespace walprobe::testing {
namespace {

// An empty wait is a process at rest. Each position grows by 1 MiB a second, this far behind the
// primary.
struct MadeUpStandby {
  std::string_view receiver;
  std::string_view replayer;
  Seconds unflushed{};
  Seconds unreplayed{};
  std::vector<std::string_view> sessions;

  advice::ServerSeen seen() const {
    ServerActivity look = waiting(sessions);
    for (const auto& [role, wait] :
         {std::pair{Backend::Role::receiver, receiver}, {Backend::Role::replayer, replayer}}) {
      if (!wait.empty())
        look.backends.emplace_back(waiting({wait == "CPU" ? "" : wait}).backends[0]).role = role;
    }
    advice::ServerSeen all = seen_with(look, 0);
    all.counters.clear();
    for (Seconds time = 100s; time <= 110s; time += 1s) {
      const auto position = [&](Seconds behind) { return (time - behind).count() * kMiB; };
      all.counters.push_back({{.time = time, .standby = true, .allocations = 300 * time.count()},
                              {.time = time,
                               .replayed = position(unreplayed),
                               .flushed = position(unflushed),
                               .announced = position(0s),
                               .last_commit_age = unreplayed}});
    }
    return all;
  }
};

TEST_CASE("a standby that lags is told what holds it back", "[diagnose]") {
  using enum ReplicaStage;
  const auto [standby, stage, cause, is_disk] =
      GENERATE(table<MadeUpStandby, ReplicaStage, Cause, IsDisk>(
          {{{"IO:WalSync", "", 25s, 25s}, flushing, Cause::wal_sync, IsDisk::yes},
           {{"IO:WalSync", "", 25s, 25s, {"", "", "", ""}}, flushing, Cause::wal_sync, IsDisk::yes},
           {{"CPU", "", 25s, 25s}, flushing, Cause::cpu, IsDisk::unknown},
           {{"", "", 25s, 25s}, receiving, Cause::replication, IsDisk::no},
           {{"IO:WalSync", "IO:DataFileRead", 0s, 25s}, replay, Cause::reads, IsDisk::yes},
           {{"", "Lock:relation", 0s, 25s}, replay, Cause::locks, IsDisk::no},
           {{"", "IPC:RecoveryConflictSnapshot", 0s, 25s}, replay, Cause::locks, IsDisk::no},
           {{"", "CPU", 0s, 25s}, replay, Cause::cpu, IsDisk::no},
           {{"", "Timeout:RecoveryApplyDelay", 0s, 25s}, replay, Cause::delay, IsDisk::no},
           {{"", "IPC:RecoveryPause", 0s, 25s, {"IO:DataFileRead"}},
            replay,
            Cause::reads,
            IsDisk::yes}}));
  const Diagnosis diagnosis = advice::diagnosis_of(standby.seen());
  const std::string screen = diagnosis_screen(diagnosis);
  CAPTURE(screen);
  CHECK(name(diagnosis.replica.value().held_by) == name(stage));
  CHECK(name(diagnosis.cause) == name(cause));
  CHECK(name(diagnosis.is_disk) == name(is_disk));
  CHECK(contains(screen, "25 s and at least 25 MiB of WAL"));
  CHECK_FALSE(contains(screen, "\n     "));
}

TEST_CASE("a standby keeps up only if WAL was seen to pass through it", "[diagnose]") {
  advice::ServerSeen quick = MadeUpStandby{"IO:WalSync", "", 1ms, 1ms}.seen();
  CHECK(advice::diagnosis_of(quick).is_disk == IsDisk::no);
  // Its clock is ahead of the primary's.
  for (auto& counters : quick.counters) counters.backlog.last_commit_age = 40s;
  CHECK(advice::diagnosis_of(quick).replica.value().held_by == ReplicaStage::none);
  CHECK(contains(advice::diagnosis_of(MadeUpStandby{"IO:WalSync", "", 30ms, 30ms}.seen()).answer,
                 "Partly: the standby keeps up, but WAL waits 30 ms"));

  const auto cut_off = [](const MadeUpStandby& standby) {
    advice::ServerSeen seen = standby.seen();
    for (auto& counters : seen.counters)
      counters.backlog.announced = counters.backlog.flushed = std::nullopt;
    return advice::diagnosis_of(seen);
  };
  CHECK(contains(cut_off({}).answer, "Cannot tell: the standby is not streaming"));
  CHECK(cut_off({"", "IO:DataFileRead"}).is_disk == IsDisk::yes);
}

TEST_CASE("a primary that is well still says that its standby lags", "[diagnose]") {
  advice::ServerSeen seen = seen_with(waiting({}), 100);
  seen.counters.back().backlog.replicas_lag = 2ms;
  CHECK_FALSE(diagnosis_has(advice::diagnosis_of(seen), "replica_lags"));
  seen.counters.back().backlog.replicas_lag = 14s;
  const std::string screen = diagnosis_screen(advice::diagnosis_of(seen));
  CHECK(contains(screen, "of this server is 14 s behind"));
  CHECK(contains(screen, "Run `walprobe diagnose` on the replica"));
}

TEST_CASE("a subscription's workers count as sessions, and as replay", "[diagnose]") {
  ServerActivity look = waiting({"IO:DataFileRead", "Client:LibpqwalreceiverReceive"});
  for (Backend& worker : look.backends) worker.role = Backend::Role::subscriber;
  advice::ServerSeen seen = seen_with(look, 100, 100);
  seen.counters.back().backlog.changes_queued = 1ms;
  CHECK(advice::diagnosis_of(seen).disk_share.value() > 0.99);
  seen.counters.back().backlog.changes_queued = 9s;
  CHECK(advice::diagnosis_of(seen).answer ==
        "Yes: the subscriber lags because replay waits for reads");
}

}  // namespace
}  // namespace walprobe::testing
