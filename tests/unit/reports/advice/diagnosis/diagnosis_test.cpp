#include "reports/advice/diagnosis/evidence.hpp"
#include "reports/advice/diagnosis/from_log.hpp"
#include "reports/advice/diagnosis/from_waits.hpp"
#include "reports/formats/render.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/input_variants.hpp"
#include "tests/support/server_logs.hpp"

namespace walprobe::testing {
namespace {

bool has_finding(const Diagnosis& diagnosis, std::string_view code) {
  return std::ranges::count(diagnosis.findings, code, &Finding::code) > 0;
}

// "IO:WalSync", or "" for none. The pids count from 1.
ServerActivity waiting(const std::vector<std::string_view>& waits) {
  ServerActivity activity;
  for (const std::string_view wait : waits)
    activity.backends.push_back({.pid = activity.backends.size() + 1,
                                 .wait_type = std::string(split(wait, ':').front()),
                                 .wait = std::string(split(wait, ':').back())});
  return activity;
}

// Ten seconds, in which each look is the same but for those `idle` of 200.
advice::ServerSeen seen_with(const ServerActivity& look, double commits, double reads = 0,
                             int idle = 0) {
  advice::ServerSeen seen{.work_mem = "4MB", .time = 10s, .counters = {{}}};
  for (int at = 0; at < 200; ++at) seen.waits.add(at < idle ? ServerActivity{} : look);
  seen.counters.push_back({{.time = 10s,
                            .transaction_ids = 10 * commits,
                            .commits = 10 * commits + 204,
                            .reads = 10 * reads},
                           {.time = 10s},
                           seen.waits.reading});
  return seen;
}

// `shape` gives the window of each of ten seconds.
DeviceFigures device_with(const std::function<DeviceWindow(int)>& shape) {
  DeviceFigures device;
  for (int at = 0; at < 10; ++at) device.windows.emplace_back(shape(at)).length = 1s;
  const DeviceWindow& first = device.windows.front();
  device.reads = {first.reads_per_second, 0, first.wait};
  device.traffic.bytes_per_second = first.bytes_per_second;
  device.traffic.operations_per_second = first.reads_per_second;
  return device;
}

DeviceWindow reading(double rate, Micros wait, double size = 8192) {
  const double queue = rate * Seconds(wait).count();
  return {.reads_per_second = rate,
          .bytes_per_second = rate * size,
          .wait = wait,
          .busy_share = std::min(queue, 1.0),
          .queue = queue};
}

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
       {{"LWLock:LockManager"}, unknown, 0}}));
  const Diagnosis diagnosis = advice::diagnosis_of(seen_with(waiting(waits), 100, 100));
  CHECK(name(diagnosis.cause) == name(cause));
  CHECK(diagnosis.disk_share.value() == Approx(share));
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
  CHECK(advice::diagnosis_of(seen_with(readers, 0, 200'000)).cause == Cause::cpu);
  advice::ServerSeen uncounted = seen_with(readers, 0, 0);
  CHECK(has_finding(advice::diagnosis_of(uncounted), "reads_may_be_cached"));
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

TEST_CASE("a slow disk is told from one that is asked too much", "[diagnose][watch]") {
  const auto state_of = [](const std::function<DeviceWindow(int)>& shape) {
    DeviceFigures device = device_with(shape);
    advice::judge_device(device, {});
    return name(device.state.value()) + ": " + device.summary;
  };
  CHECK_THAT(state_of([](int) { return reading(1632, 1ms); }), Catch::StartsWith("normal"));
  CHECK_THAT(state_of([](int at) { return reading(100, at == 4 ? 900ms : 1ms); }),
             Catch::StartsWith("normal"));
  CHECK_THAT(state_of([](int at) { return reading(766 + at, 13ms); }),
             Catch::StartsWith("at_cap: pinned at 771 IOPS"));
  CHECK_THAT(state_of([](int) { return reading(60, 90ms, kMiB); }),
             Catch::StartsWith("at_cap: pinned at 60 MiB/s"));
  CHECK_THAT(state_of([](int at) { return reading(500 + 100 * at, 13ms); }),
             Catch::StartsWith("overloaded"));
  CHECK_THAT(state_of([](int) { return reading(30, 25ms); }), Catch::StartsWith("slow"));
  CHECK_THAT(state_of([](int) { return DeviceWindow{.busy_share = 1}; }),
             Catch::StartsWith("slow"));
}

Diagnosis diagnosis_of_log(const std::string& log) { return advice::diagnosis_of(log_of({log})); }

TEST_CASE("a log's faults are events, and damage asks for a copy first", "[diagnose]") {
  const auto [line, code, is_disk] = GENERATE(table<std::string, std::string, IsDisk>(
      {{R"(PANIC:  could not fdatasync file "0001": Input/output error)", "io_error", IsDisk::yes},
       {R"(ERROR:  58030: could not read block 9 in file "base/5/1": Input/output error at character 15)",
        "io_error", IsDisk::yes},
       {R"(ERROR:  could not extend file "base/5/1": No space left on device)", "disk_full",
        IsDisk::yes},
       {"ERROR:  invalid page in block 7 of relation base/5/1", "damage", IsDisk::unknown},
       {R"(PANIC:  could not open file "global/pg_control": Permission denied)", "panic",
        IsDisk::no},
       {"PANIC:  stuck spinlock detected", "panic", IsDisk::unknown}}));
  const Diagnosis diagnosis = diagnosis_of_log(logged({0s}) + logged(1h, line));
  CHECK(name(diagnosis.events.at(0).code) == code);
  CHECK(diagnosis.events[0].started_at == "2026-03-01T01:00:00Z");
  CHECK(diagnosis.is_disk == is_disk);
  CHECK_FALSE(contains(formats::render(diagnosis, formats::Format::summary),
                       "\n" + std::string(19, ' ') + "Fix what"));
  CHECK(contains(diagnosis.next.at(0), "copy its directory") ==
        (code == "io_error" || code == "damage"));
}

TEST_CASE("what a user wrote or named makes no event", "[diagnose]") {
  const std::string panic = R"(PANIC:  could not fsync file "x": Input/output error)";
  for (
      const std::string& lines :
      {logged(9s, "LOG:  statement: select '" + panic + "'"),
       logged(9s, "STATEMENT:  " + panic.substr(8)),
       logged(9s, "ANWEISUNG:  select '" + panic + "'"),
       logged(9s, "LOG:  statement: select '\n\t" + logged(9s, panic)),
       logged(9s, "ERROR:  invalid input syntax for type integer: \"" + panic + "\""),
       logged(
           9s,
           R"(ERROR:  could not open file "x: Input/output error" for reading: No such file or directory)"),
       logged(
           9s,
           "ERROR:  could not open file \"x: Input/output error\n\t\": No such file or directory"),
       logged(
           9s,
           R"(ERROR:  could not resize shared memory segment "/x" to 9 bytes: No space left on device)"),
       logged(9s, "STATEMENT:  redo done at 0/1"),
       "db1 postgres[9]: [4-1] #011" + logged(9s, panic),
       R"({"log":"\t)" + replaced(panic, "\"", "\\\"") + "\\n\"}\n",
       R"({"error_severity":"LOG","message":"statement: \"error_severity\":\"PANIC\"\nPANIC:  x"})" +
           std::string("\n")}) {
    CAPTURE(lines);
    CHECK(diagnosis_of_log(logged({0s}) + lines).events.empty());
  }
}

TEST_CASE("a log's text stays text", "[diagnose]") {
  const Diagnosis diagnosis =
      diagnosis_of_log(logged(0s, "PANIC:  <script>\x1b[2J [a](b) `c`\xff"));
  for (const auto format : formats::diagnosis_formats()) {
    const std::string shown = formats::render(diagnosis, format);
    CHECK(contains(shown, "script"));
    CHECK_FALSE((contains(shown, "\x1b") || contains(shown, "\xff")));
  }
  CHECK_FALSE(contains(formats::render(diagnosis, formats::Format::html), "<script"));
  CHECK_FALSE(contains(formats::render(diagnosis, formats::Format::markdown), "[a](b)"));
}

TEST_CASE("a slow sync is placed in time, and a long write is no fault", "[diagnose]") {
  const Diagnosis calm =
      diagnosis_of_log(logged({.write = 270s}) + logged({.start = 300s, .write = 270s}));
  CHECK((calm.cause == Cause::none && calm.events.empty() && has_finding(calm, "write_is_pacing")));
  const Diagnosis slow = diagnosis_of_log(logged({.write = 270s, .sync = 74s}) + logged({344s}));
  CHECK((slow.is_disk == IsDisk::yes && slow.cause == Cause::page_writes));
  CHECK(name(slow.events.at(0).code) == "checkpoint_overran");
  CHECK(slow.events.at(1).logged_at == "2026-03-01 00:04:30");
  CHECK(slow.events[1].length == 74s);
  CHECK(contains(formats::render(slow, formats::Format::html), "What happened when"));
  CHECK(has_finding(diagnosis_of_log(logged({.sync = 0s})), "syncs_may_be_off"));
  CHECK_FALSE(has_finding(diagnosis_of_log(logged({.sync = 0s, .pages = 9})), "syncs_may_be_off"));
  CHECK(contains(diagnosis_of_log(logged({0s}) + logged({99s, "wal", 528})).next.at(0),
                 "max_wal_size to 4GB"));
}

TEST_CASE("an event's time is in UTC only where the log settles the zone", "[diagnose]") {
  const auto event_at = [](const std::string& time) {
    return diagnosis_of_log(time + " PANIC:  x\n").events.at(0);
  };
  CHECK(event_at("2026-07-01 03:00:00 CEST").started_at == "2026-07-01T01:00:00Z");
  CHECK(event_at("2026-07-01 09:00:00 2026-07-01 07:00:00.000 UTC").logged_at ==
        "2026-07-01 07:00:00");
  CHECK_FALSE(event_at("2026-07-01 03:00:00 CST").started_at);
  CHECK(event_at("Jul  1 03:00:00 db1 postgres[9]:").logged_at == "Jul 01 03:00:00");
}

TEST_CASE("slow syncs that recur at an hour, or grow, are a pattern", "[diagnose]") {
  const auto week_with = [](const std::function<Seconds(int)>& sync_in_hour) {
    std::string log;
    for (int hour = 0; hour < 7 * 24; ++hour)
      log += logged({.start = 1h * hour, .sync = sync_in_hour(hour)});
    return diagnosis_of_log(log);
  };
  const Diagnosis nightly =
      week_with([](int hour) { return hour % 24 == 3 ? 60s : Seconds(20ms); });
  CHECK(contains(nightly.findings.at(1).message, "between 03:00 and 04:00, on 7 days"));
  CHECK(contains(nightly.next.at(0), "a job at that hour"));
  CHECK(week_with([](int hour) { return hour % 17 == 0 ? 60s : Seconds(20ms); }).findings.size() ==
        1);
  const Diagnosis growing = week_with([](int hour) { return 30ms * hour; });
  CHECK((has_finding(growing, "syncs_growing") && !has_finding(growing, "syncs_slow_daily")));
  CHECK(growing.events.size() == 50);
}

TEST_CASE("a long recovery is told with its phases", "[diagnose]") {
  const Diagnosis diagnosis = diagnosis_of_log(
      logged(0s, "LOG:  database system was interrupted; last known up at then") +
      logged(65s,
             "LOG:  database system was not properly shut down; automatic recovery in progress") +
      logged(65s, "LOG:  redo is not required") +
      logged(66s, "LOG:  database system is ready to accept connections"));
  CHECK(diagnosis.events.at(0).length == 66s);
  CHECK(contains(diagnosis.events[0].detail, "syncing files 65 s"));
  CHECK(contains(diagnosis.next.back(), "syncfs"));
  CHECK(contains(usage_error_of([] { diagnosis_of_log("Dear diary\n"); }), "right file"));
}

}  // namespace
}  // namespace walprobe::testing
