#include "reports/advice/diagnosis/from_log.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/input_variants.hpp"
#include "tests/support/server_logs.hpp"
#include "tests/support/servers_seen.hpp"

namespace walprobe::testing {
namespace {

Diagnosis diagnosis_of_log(const std::string& log) { return advice::diagnosis_of(log_of({log})); }

TEST_CASE("a log's faults are events, and damage asks for a copy first", "[diagnose]") {
  const auto [line, code, is_disk] = GENERATE(table<std::string, std::string, IsDisk>(
      {{R"(PANIC:  could not fdatasync file "0001": Input/output error)", "io_error", IsDisk::yes},
       {R"(ERROR:  58030: could not read block 9 in file "base/5/1": Input/output error at character 15)",
        "io_error", IsDisk::yes},
       {R"(ERROR:  could not extend file "base/5/1": No space left on device)", "disk_full",
        IsDisk::yes},
       {"ERROR:  invalid page in block 7 of relation base/5/1", "damage", IsDisk::unknown},
       {R"(PANIC:  could not open file "global/pg_control": Permission denied)", "file_denied",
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
  CHECK(
      (calm.cause == Cause::none && calm.events.empty() && diagnosis_has(calm, "write_is_pacing")));
  const Diagnosis slow = diagnosis_of_log(logged({.write = 270s, .sync = 74s}) + logged({344s}));
  CHECK((slow.is_disk == IsDisk::yes && slow.cause == Cause::page_writes));
  CHECK(name(slow.events.at(0).code) == "checkpoint_overran");
  CHECK(slow.events.at(1).logged_at == "2026-03-01 00:04:30");
  CHECK(slow.events[1].length == 74s);
  CHECK(contains(formats::render(slow, formats::Format::html), "What happened when"));
  CHECK(diagnosis_has(diagnosis_of_log(logged({.sync = 0s})), "syncs_may_be_off"));
  CHECK_FALSE(
      diagnosis_has(diagnosis_of_log(logged({.sync = 0s, .pages = 9})), "syncs_may_be_off"));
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
  CHECK((diagnosis_has(growing, "syncs_growing") && !diagnosis_has(growing, "syncs_slow_daily")));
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

// "code:is_disk" for the first event that follows a quiet checkpoint, or "" if there is none.
std::string ruling_after(const std::string& lines) {
  const Diagnosis diagnosis = diagnosis_of_log(logged({0s}) + lines);
  return diagnosis.events.empty() ? ""
                                  : name(diagnosis.events[0].code) + ":" + name(diagnosis.is_disk);
}

TEST_CASE("any failed operation on the server's files is an event, sorted by its reason",
          "[diagnose]") {
  const auto [line, ruling] = GENERATE(table<std::string, std::string>(
      {{"PANIC:  could not write to log file 0000000100000002000000A1 at offset 0, length 8192: "
        "Socket not connected",
        "io_error:yes"},
       {R"(PANIC:  could not fsync file "base/5/1": Stale file handle)", "io_error:yes"},
       {R"(ERROR:  could not read blocks 1..16 in file "base/5/1": Transport endpoint is not connected)",
        "io_error:yes"},
       {R"(LOG:  could not link file "pg_wal/a" to "pg_wal/b": Host is down)", "io_error:yes"},
       {"ERROR:  could not write block 7 of temporary file: Disk quota exceeded", "disk_full:yes"},
       {"ERROR:  could not write to hash-join temporary file: No space left on device",
        "disk_full:yes"},
       {"ERROR:  could not extend file \"base/5/1\": No space\nleft on device", "disk_full:yes"},
       {R"(ERROR:  53100: could not extend file "base/5/1": Kein Platz)", "disk_full:yes"},
       {R"(ERROR:  could not open file "/pg/global/pg_control" for reading: No such file or directory)",
        "files_missing:unknown"},
       {R"(LOG:  could not open file "postmaster.pid": No such file or directory)",
        "files_missing:unknown"},
       {R"(FATAL:  could not open file "global/pg_filenode.map": Too many open files in system)",
        "file_limit:no"},
       {R"(ERROR:  could not open file "base/5/1": Permission denied)", "file_denied:no"},
       {R"(ERROR:  could not read block 3 in file "base/5/1": Bad address)", "file_error:unknown"},
       {R"(ERROR:  could not read block 3 in file "base/5/1": read only 0 of 8192 bytes)",
        "damage:unknown"},
       {"ERROR:  missing chunk number 0 for toast value 9 in pg_toast_2619", "damage:unknown"},
       {R"(ERROR:  index "a" contains unexpected zero page at block 0)", "damage:unknown"},
       {"PANIC:  could not flush dirty data: Function not implemented", "file_error:unknown"},
       {"ERROR:  could not extend relation 1663/5/1: No space left on device", "disk_full:yes"},
       {R"(LOG:  could not read file "pg_stat_tmp/a.stat": No such file or directory)",
        "file_error:unknown"},
       {"ERROR:  compressed lz4 data is corrupt", "damage:unknown"},
       {R"(ERROR:  3 invalid pages among blocks 0..15 of relation "base/5/1")", "damage:unknown"},
       {"ERROR:  XX002: a new kind of damage", "damage:unknown"},
       {"LOG:  could not receive data from client: Connection reset by peer", ""},
       {"FATAL:  could not receive data from WAL stream: server closed the connection", ""},
       {"ERROR:  could not serialize access due to concurrent update", ""},
       {R"(ERROR:  could not obtain lock on row in relation "a")", ""},
       {R"(ERROR:  could not open extension control file "/usr/share/a.control": No such file or directory)",
        ""},
       {R"(ERROR:  could not open file "/backup/a.csv" for writing: Read-only file system)", ""},
       {R"(ERROR:  could not stat file "pg_wal/x": No such file or directory)", ""},
       {R"(FATAL:  could not access file "pg_cron": No such file or directory)", ""},
       {R"(ERROR:  could not open directory "pg_xlog": No such file or directory)", ""},
       {"ERROR:  could not write to COPY file: No space left on device", ""},
       {R"(ERROR:  P0001: could not fsync file "base/5/1": Input/output error)", ""}}));
  CAPTURE(line);
  CHECK(ruling_after(logged(1h, line)) == ruling);
  CHECK(ruling_after(replaced(logged(1h, line), "\n", "\r\n")) == ruling);
  CHECK(ruling_after(replaced(logged(1h, line), " ", "\xC2\xA0")) == ruling);
}

TEST_CASE("a DETAIL gives the reason, in every form of log", "[diagnose]") {
  const std::string heading = "could not access status of transaction 0";
  const auto [reason, ruling] =
      GENERATE(table<std::string, std::string>({{"No space left on device", "disk_full:yes"},
                                                {"Input/output error", "io_error:yes"},
                                                {"No such file or directory", "damage:unknown"},
                                                {"Success", "damage:unknown"}}));
  const std::string detail =
      R"(Could not read from file "pg_xact/0001" at offset 8192: )" + reason + ".";
  for (const std::string& lines :
       {logged(9s, "ERROR:  " + heading) + logged(9s, "DETAIL:  " + detail),
        fmt::format("{0}1] ERROR:  {1}\n{0}2] DETAIL:  {2}\n",
                    "Mar  1 00:00:09 db postgres[9]: [4-", heading, detail),
        fmt::format(R"(2026-03-01 00:00:09 UTC,,,9,,a.9,1,,,,0,ERROR,XX000,"{}","{}",,,)"
                    "\n",
                    heading, replaced(detail, "\"", "\"\"")),
        fmt::format(R"({{"error_severity":"ERROR","message":"{}","detail":"{}"}})"
                    "\n",
                    heading, replaced(detail, "\"", "\\\""))}) {
    CAPTURE(lines);
    CHECK(ruling_after(lines) == ruling);
    const Diagnosis diagnosis = diagnosis_of_log(lines);
    CHECK((diagnosis.events.size() == 1 && diagnosis.events[0].detail == detail));
  }
  CHECK(ruling_after(logged(9s, "ERROR:  " + heading)) == "file_error:unknown");
}

TEST_CASE("a supervisor's lines about a full disk count, and so does a SQLSTATE in any language",
          "[diagnose]") {
  for (
      const std::string line :
      {"OSError: [Errno 28] No space left on device",
       "Mar  1 10:00:00 db patroni[7]: OSError: [Errno 28] No space left on device: '/pg/a'",
       R"({"level":"info","ts":"2026-03-01T10:00:00Z","msg":"Detected low-disk space condition","logging_pod":"a-1"})",
       R"({"level":"error","msg":"Failed","logging_pod":"a-1","error":"write /pg/x: no space left on device"})",
       R"({"error_severity":"ERROR","state_code":"53100","message":"kein Platz"})",
       R"({"record":{"error_severity":"ERROR","sql_state_code":"53100","message":"kein Platz"}})",
       R"(2026-03-01 00:00:09 UTC,,,9,,a.9,1,,,,0,FEHLER,53100,"konnte Datei nicht erweitern",,,)"}) {
    CAPTURE(line);
    CHECK(diagnosis_of_log(line + "\n").answer == "Yes: the disk ran out of space");
  }
  CHECK(ruling_after("OSError: [Errno 111] Connection refused\n").empty());
  CHECK(ruling_after(logged(9s, "ERROR:  OSError: [Errno 28] No space left on device")).empty());
  CHECK(ruling_after("db postgres[9]: [4-2] #011OSError: [Errno 28] No space left on device\n")
            .empty());
}

TEST_CASE("slow commits are events, and no other statement is", "[diagnose]") {
  const std::string commits = logged(60s, "LOG:  duration: 1500.1 ms  statement: commit;") +
                              logged(70s, "LOG:  duration: 2100.5 ms  execute S_7: COMMIT") +
                              logged(70s, "LOG:  duration: 2000.0 ms  statement: END");
  CHECK(ruling_after(commits) == "slow_commit:unknown");
  const Diagnosis diagnosis = diagnosis_of_log(commits);
  CHECK(diagnosis.findings.at(0).message ==
        "3 times, 1.5 s to 2.1 s, the longest at 2026-03-01 00:01:07; 2 ended together");
  CHECK(diagnosis_of_log(commits + logged({.start = 66s, .sync = 3s})).is_disk == IsDisk::yes);
  for (const char* other :
       {"5.0 ms  statement: commit", "900.0 ms  statement: commit; vacuum",
        "900.0 ms  bind S_7: COMMIT", "900.0 ms  statement: select 'x: commit", "900.0 ms"})
    CHECK(ruling_after(logged(9s, std::string("LOG:  duration: ") + other)).empty());
}

TEST_CASE("autovacuum's timings show slow reads", "[diagnose]") {
  const auto vacuum = [](double read_ms, double seconds) {
    return logged(
        1h, fmt::format("LOG:  automatic vacuum of table \"private_name\": index scans: 1\n\tI/O "
                        "timings: read: {:.3f} ms, "
                        "write: 1.000 ms\n\tbuffer usage: 70 hits, 5000 reads, 9 dirtied\n\tsystem "
                        "usage: CPU: user: 0.10 s, system: 0.20 s, elapsed: {:.2f} s",
                        read_ms, seconds));
  };
  CHECK(ruling_after(vacuum(60'000, 500)) == "slow_vacuum:yes");
  CHECK(ruling_after(vacuum(11'000, 15)) == "slow_vacuum:partly");
  CHECK(ruling_after(vacuum(2000, 500)).empty());
  const std::string json =
      formats::render(diagnosis_of_log(vacuum(60'000, 500)), formats::Format::json);
  CHECK((contains(json, "5,000 pages read at 12 ms each") && !contains(json, "private_name")));
}

TEST_CASE("a recovery has figures while it runs, when it waited, and on a standby", "[diagnose]") {
  const auto crash = [](const std::string& between) {
    return logged(0s, "LOG:  database system was interrupted; last known up at then") +
           logged(10s,
                  "LOG:  syncing data directory (fsync), elapsed time: 10.00 s, current path: "
                  "./base") +
           between +
           logged(
               12s,
               "LOG:  database system was not properly shut down; automatic recovery in progress") +
           logged(12s, "LOG:  redo starts at 0/1000000");
  };
  const std::string progress =
      logged(22s, "LOG:  redo in progress, elapsed time: 10.00 s, current LSN: 0/2400000") +
      logged(32s, "LOG:  redo in progress, elapsed time: 20.00 s, current LSN: 0/3800000");
  const Diagnosis running = diagnosis_of_log(crash("") + progress);
  CHECK(running.events.at(0).detail ==
        "syncing files 12 s, redo 20 s at 2 MiB/s, 40 MiB of WAL, not finished");
  CHECK(contains(running.answer, "still running"));
  CHECK_FALSE(contains(diagnosis_screen(running), "log_checkpoints"));
  CHECK(contains(diagnosis_of_log(progress).events.at(0).detail, "2 MiB/s"));

  const auto done = [&](const char* user) {
    return crash("") +
           logged(102s, fmt::format("LOG:  redo done at 0/9000000 system usage: CPU: user: {} s, "
                                    "system: 10.00 s, elapsed: 90.00 s",
                                    user)) +
           logged(103s, "LOG:  database system is ready to accept connections") + logged({200s});
  };
  CHECK(
      contains(diagnosis_of_log(done("20.00")).answer, "Partly: a recovery's redo waited for 67%"));
  CHECK(diagnosis_of_log(done("75.00")).is_disk == IsDisk::no);

  const std::string standby = logged(11s, "LOG:  entering standby mode");
  const std::string later = logged(17s, "LOG:  consistent recovery state reached at 0/2400000") +
                            logged(9h,
                                   "LOG:  redo done at 9/0 system usage: CPU: user: 1.00 s, "
                                   "system: 1.00 s, elapsed: 32000.00 s");
  const Diagnosis demoted = diagnosis_of_log(crash(standby) + later);
  CHECK(demoted.events.size() == 1);
  CHECK(demoted.events.at(0).detail ==
        "syncing files 12 s, redo 5 s at 4 MiB/s, 20 MiB of WAL, as a standby");
  // A start from a base backup.
  CHECK(diagnosis_of_log(replaced(crash(standby), "database system was not properly", "x") + later)
            .events.empty());
}

TEST_CASE("each forced checkpoint counts once, and advice fits what the log shows", "[diagnose]") {
  std::string warnings;
  for (const int at : {100, 110, 130, 9000})
    warnings += logged(
        at * 1s, fmt::format("LOG:  checkpoints are occurring too frequently ({} seconds apart)",
                             at == 110 ? 10 : 20));
  CHECK_THAT(diagnosis_of_log(warnings).findings.at(0).message,
             Catch::StartsWith("4 checkpoints, 10 s to 20 s apart"));
  CHECK(contains(diagnosis_screen(diagnosis_of_log(warnings)), "Set log_checkpoints = on"));
  CHECK(diagnosis_of_log(warnings + logged({100s, "wal"})).events.size() == 4);
  CHECK_FALSE(
      contains(diagnosis_screen(diagnosis_of_log(logged(0s, "LOG:  checkpoint starting: time"))),
               "log_checkpoints"));
  CHECK(contains(diagnosis_of_log(logged({.sync = 9s})).next.at(0), "dirty_background_bytes"));
  CHECK(contains(diagnosis_of_log(logged({.sync = 9s, .pages = 55})).next.at(0), "only 55 pages"));
}

TEST_CASE("syslog's missing year does not stretch a log", "[diagnose]") {
  const auto [first, last, hours] =
      GENERATE(table<std::string, std::string, int>({{"Dec 31", "Jan  1", 24},
                                                     {"Feb 28", "Mar  1", 24},
                                                     {"Feb 29", "Mar  1", 24},
                                                     {"Dec 31", "Feb 29", 60 * 24},
                                                     {"Jan  1", "Jun  1", 151 * 24}}));
  const Diagnosis diagnosis =
      diagnosis_of_log(last + " 12:00:00 db postgres[9]: PANIC:  later\n" + first +
                       " 12:00:00 db postgres[9]: PANIC:  earlier\n");
  CHECK(diagnosis.observed == hours * 1h);
  CHECK(diagnosis.events.at(0).logged_at ==
        replaced(first + " 12:00:00  ", "  ", " 0").substr(0, 15));
}

TEST_CASE("the hole that copytruncate leaves is skipped", "[diagnose]") {
  const std::string hole(GENERATE(5U, 65'537U, 300'002U), '\0');
  CHECK(log_of({hole + logged({0s}) + hole + logged({300s})}).checkpoints.size() == 4);
  CHECK(contains(usage_error_of([&] { diagnosis_of_log(hole); }), "right file"));
}

}  // namespace
}  // namespace walprobe::testing
