#include "reports/advice/diagnosis/evidence.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/servers_seen.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("the cause is where the sessions' time goes", "[diagnose]") {
  using enum Cause;
  const auto [waits, cause, share] = GENERATE(table<std::vector<std::string_view>, Cause, double>(
      {{{"IO:WALSync", "LWLock:WALWrite", "LWLock:WALWrite", ""}, wal_sync, 0.75},
       {{"IO:WalSync", "IO:XactSync"}, wal_sync, 1},
       {{"", "LWLock:WALWrite", "LWLock:WALWrite"}, cpu, 0},
       {{"IO:DataFileRead", "IO:AioIoCompletion", "IPC:BufferIo", "IPC:ExecuteGather"}, reads, 1},
       {{"IO:DataFileExtend", "Lock:extend"}, page_writes, 1},
       {{"Lock:tuple", "Lock:transactionid", "Client:ClientRead", "Timeout:VacuumDelay"}, locks, 0},
       {{"IPC:SyncRep", "IPC:SyncRep", "IPC:SyncRep", "IO:WALSync"}, replication, 0.25},
       {{"Client:ClientRead"}, client, 0},
       {{"IO:BufFileWrite", "IPC:HashBuildHashInner", "IPC:MessageQueueReceive"}, temp_files, 1},
       {{"LWLock:XactBuffer", "IO:SLRURead", "IPC:BtreePage"}, reads, 1},
       {{"IO:DsmAllocate"}, cpu, 0},
       {{"Timeout:CommitDelay"}, delay, 0},
       {{"Buffer:BufferCleanup"}, locks, 0},
       {{"LWLock:LockManager"}, contention, 0},
       {{"IO:CopyFromRead"}, unknown, 0}}));
  const Diagnosis diagnosis = advice::diagnosis_of(seen_with(waiting(waits), 100, 100));
  CHECK(name(diagnosis.cause) == name(cause));
  CHECK(diagnosis.disk_share.value() == Approx(share).margin(0.001));
  CHECK((diagnosis.is_disk == IsDisk::yes) == is_of_disk(cause));
  const std::string screen = formats::render(diagnosis, formats::Format::summary);
  CAPTURE(screen);
  CHECK(contains(split(screen, '\n').at(2), diagnosis.answer));
  CHECK_FALSE(contains(screen, "\n     "));
}

TEST_CASE("a quiet server is healthy unless its waits are long", "[diagnose]") {
  const ServerActivity syncing = waiting({"IO:WALSync"});
  CHECK(advice::diagnosis_of(seen_with(syncing, 200, 0, 150)).cause == Cause::none);
  CHECK(advice::diagnosis_of(seen_with(syncing, 10, 0, 150)).cause == Cause::wal_sync);
  CHECK(advice::diagnosis_of(seen_with(syncing, 0, 0, 200)).cause == Cause::none);
  const ServerActivity together = waiting({"IO:WALSync", "LWLock:WALWrite", "LWLock:WALWrite"});
  CHECK(advice::diagnosis_of(seen_with(together, 300, 0, 120)).cause == Cause::none);
  CHECK(advice::diagnosis_of(seen_with(together, 900)).cause == Cause::wal_sync);
  ServerActivity hidden = syncing;
  hidden.backends[0] = {.role = Backend::Role::hidden};
  const Diagnosis blind = advice::diagnosis_of(seen_with(hidden, 200));
  CHECK((blind.cause == Cause::unknown && !blind.disk_share &&
         contains(blind.next.at(0), "pg_monitor")));
}

TEST_CASE("a queue for a lock is the disk's if its holder waits for a slow one", "[diagnose]") {
  ServerActivity queue = waiting({"IO:WALSync", "Lock:tuple", "Lock:tuple", "Lock:transactionid"});
  queue.lock_holder = 1;
  const Diagnosis quick = advice::diagnosis_of(seen_with(queue, 900));
  CHECK((quick.cause == Cause::locks && quick.is_disk == IsDisk::partly));
  CHECK(quick.most_saved_share.value() == Approx(1));
  CHECK(advice::diagnosis_of(seen_with(queue, 30)).cause == Cause::wal_sync);
}

TEST_CASE("reads that the kernel's cache answers are not the disk", "[diagnose]") {
  const ServerActivity readers = waiting({"IO:DataFileRead", "IO:DataFileRead", ""});
  CHECK(advice::diagnosis_of(seen_with(readers, 0, 400'000)).cause == Cause::cpu);
  advice::ServerSeen uncounted = seen_with(readers, 0, 0);
  CHECK(diagnosis_has(advice::diagnosis_of(uncounted), "reads_may_be_cached"));
  uncounted.has_all_devices = true;
  uncounted.devices = {{.figures = device_with([](int) { return reading(5, 1ms); })}};
  CHECK(advice::diagnosis_of(uncounted).disk_share.value() < 0.01);
  uncounted.devices[0].io_limits = {{"/db", "sda", "riops", 5}};
  CHECK(advice::diagnosis_of(uncounted).cause == Cause::reads);
}

TEST_CASE("a job is blamed for a flood if it moves the bytes, and else at most suspected",
          "[diagnose]") {
  const auto flood_by = [](std::optional<std::uint64_t> bytes_a_look, Micros wait,
                           double size = 100'000) {
    ServerActivity look = waiting({"IO:WALSync", "LWLock:WALWrite", "IO:DataFileWrite"});
    look.backends[2].job = Job::copy;
    advice::ServerSeen seen = seen_with(look, 10);
    seen.waits = {};
    for (std::uint64_t at = 0; at < 200; ++at) {
      if (bytes_a_look) look.backends[2].bytes_moved = at * *bytes_a_look;
      seen.waits.add(look);
    }
    seen.devices = {
        {.figures = device_with([&](int) { return reading(wait > 50ms ? 500 : 50, wait, size); })}};
    return advice::diagnosis_of(seen).flood;
  };
  CHECK(flood_by(10 * kMiB, 60ms).value().pid == 3);
  CHECK(flood_by(10 * kMiB, 60ms).value().bytes_per_second == 5e7);
  CHECK_FALSE(flood_by(10 * kKiB, 60ms, 8192));
  CHECK_FALSE(flood_by(10 * kKiB, 60ms).value().bytes_per_second);
  CHECK_FALSE(flood_by({}, 60ms).value().bytes_per_second);
  CHECK_FALSE(flood_by(10 * kMiB, 15ms));
}

TEST_CASE("a slow disk is told from one that is overloaded", "[diagnose][watch]") {
  const auto state_of = [](const std::function<DeviceWindow(int)>& shape) {
    DeviceFigures device = device_with(shape);
    advice::judge_device(device, {});
    return name(device.state.value()) + ": " + device.summary;
  };
  CHECK_THAT(state_of([](int) { return reading(1632, 1ms); }), Catch::StartsWith("normal"));
  CHECK_THAT(state_of([](int at) { return reading(100, at == 4 ? 900ms : 1ms); }),
             Catch::StartsWith("normal"));
  CHECK_THAT(state_of([](int at) { return reading(766 + at, 13ms); }),
             Catch::StartsWith("at_cap: stuck at 771 IOPS"));
  CHECK_THAT(state_of([](int) { return reading(60, 90ms, kMiB); }),
             Catch::StartsWith("at_cap: stuck at 60 MiB/s"));
  CHECK_THAT(state_of([](int) { return reading(1000, 2ms, 128 * kKiB); }),
             Catch::StartsWith("at_cap: stuck at 125 MiB/s"));
  CHECK_THAT(state_of([](int at) { return reading(500 + 100 * at, 13ms); }),
             Catch::StartsWith("overloaded"));
  CHECK_THAT(state_of([](int) { return reading(30, 25ms); }), Catch::StartsWith("slow"));
  CHECK_THAT(state_of([](int) { return DeviceWindow{.busy_share = 1}; }),
             Catch::StartsWith("slow"));
}

TEST_CASE("no needs evidence", "[diagnose]") {
  const Diagnosis idle = advice::diagnosis_of(seen_with({}, 0));
  CHECK((idle.is_disk == IsDisk::unknown && idle.cause == Cause::none));
  CHECK(advice::diagnosis_of(seen_with({}, 500)).is_disk == IsDisk::no);

  const auto strange =
      GENERATE("Extension:Neon/PS_ReadIO", "IO:FromTheFuture", "LWLock:ControlFile");
  const Diagnosis puzzled = advice::diagnosis_of(seen_with(waiting({strange, "", ""}), 10));
  CHECK(puzzled.is_disk == IsDisk::unknown);
  CHECK(contains(diagnosis_screen(puzzled), strange));

  for (const ServerActivity& look :
       {waiting({"", ""}), waiting({"Lock:tuple"}), ServerActivity{}}) {
    advice::ServerSeen seen = seen_with(look, 500);
    CHECK(advice::diagnosis_of(seen).is_disk == IsDisk::no);
    seen.devices = {{.figures = device_with([](int) { return reading(500, 60ms); })}};
    CHECK_THAT(advice::diagnosis_of(seen).answer,
               Catch::StartsWith("Cannot tell: the disk is slow or overloaded"));
  }
}

TEST_CASE("an idle device does not clear waits that no cache can account for", "[diagnose]") {
  advice::ServerSeen frozen =
      seen_with(waiting({GENERATE("IO:DataFileExtend", "IO:DataFileRead")}), 0);
  frozen.has_all_devices = true;
  frozen.devices = {{.figures = device_with([](int) { return reading(0, 1ms); })}};
  CHECK(advice::diagnosis_of(frozen).answer ==
        "Cannot tell: 100% of the time is I/O, but the disk itself shows little activity");
}

TEST_CASE("from another host, reads are the disk's unless a cache is that slow", "[diagnose]") {
  const auto seen_reading = [](std::size_t readers, double pages) {
    return advice::diagnosis_of(
        seen_with(waiting(std::vector<std::string_view>(readers, "IO:DataFileRead")), 0, pages));
  };
  const Diagnosis scan = seen_reading(1, 16'000);
  CHECK((scan.is_disk == IsDisk::yes && scan.cause == Cause::reads));
  CHECK_THAT(diagnosis_screen(scan),
             Catch::Contains("(125 MiB/s)") || Catch::Contains("(126 MiB/s)"));
  CHECK_FALSE(contains(diagnosis_screen(scan), "normal"));
  CHECK(contains(scan.next.at(0), "throughput"));
  // One read in twenty takes a millisecond.
  CHECK(seen_reading(4, 75'000).is_disk == IsDisk::yes);
  // That is many processors and a disk, or a few that are overbooked and the cache.
  CHECK(seen_reading(22, 600'000).is_disk == IsDisk::unknown);
}

TEST_CASE("a larger volume is advised outright only where the disk is seen to be strained",
          "[diagnose]") {
  advice::ServerSeen seen = seen_with(waiting({"IO:DataFileRead"}), 0, 11'000);
  const auto step = [&] { return advice::diagnosis_of(seen).next.at(0); };
  CHECK(contains(step(), "buy throughput only if"));
  seen.has_all_devices = true;
  seen.devices = {{.figures = device_with([](int) { return reading(2600, 1600us, 32 * kKiB); })}};
  CHECK(contains(step(), "buy throughput only if"));
  seen.devices = {{.figures = device_with([](int) { return reading(700, 4ms, 128 * kKiB); })}};
  CHECK(contains(step(), "buy more throughput"));
}

// Thirty seconds of one scan after another, which the server counts as each ends.
Diagnosis diagnosis_of_scans(int seconds_each, const std::function<double(int)>& pages_in_second) {
  advice::ServerSeen seen{.time = 30s, .counters = {{}}};
  ServerActivity look = waiting({"IO:DataFileRead"});
  double counted = 0;
  double pending = 0;
  for (int second = -5; second < 30; ++second) {
    for (int part = 1; part <= 20; ++part) {
      look.time = second * 1s + part * 50ms;
      pending += pages_in_second(second) / 20;
      if (part == 1 && (second + 5) % seconds_each == 0) {
        counted += second < 0 ? 0 : pending;
        pending = 0;
        look.backends[0].transaction_began = look.time;
      }
      if (second >= 0) seen.waits.add(look);
    }
    if (second >= 0)
      seen.counters.push_back({{.time = look.time, .reads = counted}, {}, seen.waits.reading});
  }
  return advice::diagnosis_of(seen);
}

TEST_CASE("a scan's bytes are right although they are counted in lumps", "[diagnose]") {
  const auto steady = [](int) { return 16'000; };
  for (const int seconds_each : {3, 7, 13, 22})
    CHECK(diagnosis_of_scans(seconds_each, steady).waits.at(0).bytes_per_second.value() ==
          Approx(125 * kMiB).epsilon(0.03));
  CHECK(contains(diagnosis_screen(diagnosis_of_scans(3, steady)),
                 "MiB/s), which suggests a volume's cap"));
  CHECK(diagnosis_of_scans(3, [](int second) { return 8000 + 500 * second; }).waits.at(0).flat ==
        false);
  const Diagnosis endless = diagnosis_of_scans(100, steady);
  CHECK((endless.is_disk == IsDisk::yes && !endless.waits.at(0).each));
}

TEST_CASE("temporary files are a cause of their own", "[diagnose]") {
  ServerActivity look = waiting({"IO:BufFileRead", "IO:BuffileWrite"});
  look.time = 20s;
  look.backends[0].transaction_began = 0s;
  advice::ServerSeen seen = seen_with(look, 0, 1);
  seen.counters[0].backlog.temp_bytes_held = seen.counters[1].backlog.temp_bytes_held = 100 * kMiB;
  CHECK(advice::diagnosis_of(seen).temp_bytes_per_second == 5 * kMiB);
  seen.counters[1].backlog.temp_bytes_gone = 400 * kMiB;
  const Diagnosis spills = advice::diagnosis_of(seen);
  CHECK((spills.is_disk == IsDisk::yes && spills.cause == Cause::temp_files));
  CHECK(contains(diagnosis_screen(spills), "40 MiB/s, with work_mem = 4MB"));
  CHECK_FALSE(contains(diagnosis_screen(spills), "index"));
}

TEST_CASE("commits that sleep for commit_delay are not short of CPU", "[diagnose]") {
  advice::ServerSeen seen = seen_with(waiting({"", "LWLock:WALWrite", "LWLock:WALWrite"}), 300);
  seen.counters[1].sample.wal_flushes = 1000;
  seen.commit_delay = 10ms;
  CHECK(advice::diagnosis_of(seen).answer == "No: 100% of the sessions' time goes to commit_delay");
  seen.commit_delay = 100us;
  CHECK(advice::diagnosis_of(seen).cause == Cause::cpu);
}

TEST_CASE("a commit that waits for a CPU after its sync is not waiting for the disk",
          "[diagnose]") {
  advice::ServerSeen seen = seen_with(waiting({"IO:WalSync"}), 200);
  seen.waits.naps.assign(200, 16ms);
  CHECK(advice::diagnosis_of(seen).is_disk == IsDisk::yes);
  std::fill_n(seen.waits.naps.begin(), 80, 21ms);
  CHECK(advice::diagnosis_of(seen).is_disk == IsDisk::no);
}

}  // namespace
}  // namespace walprobe::testing
