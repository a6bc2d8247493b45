#include <fmt/format.h>

#include "reports/advice/capture/captured.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/input_variants.hpp"
#include "tests/support/server_logs.hpp"
#include "workload/from_log.hpp"

namespace walprobe::testing {
namespace {

WorkloadFile workload_in(const std::vector<std::string>& files, std::size_t piece = 64 * kKiB) {
  return advice::workload_of(log_of(files, piece), 100);
}

std::string completion(unsigned pages, unsigned distance_kib, const char* sync = "0.020") {
  return fmt::format(
      "checkpoint complete: wrote {} buffers (3.7%); 0 WAL file(s) added, 0 removed, 2 recycled; "
      "write=59.000 s, sync={} s, total=60.000 s; sync files=14, longest=0.010 s, average=0.001 s; "
      "distance={} kB, estimate=99 kB",
      pages, sync, distance_kib);
}

// Three checkpoints, five minutes apart. `shape` has the minute at {0} and the message at {1}.
std::vector<std::string> lines_like(std::string_view shape) {
  std::vector<std::string> lines;
  for (const auto& [minute, message] :
       std::to_array<std::pair<int, std::string>>({{10, "checkpoint starting: wal"},
                                                   {11, completion(50, 100)},
                                                   {15, "checkpoint starting: time"},
                                                   {16, completion(3000, 300'000, "1.500")},
                                                   {20, "checkpoint starting: time"},
                                                   {21, completion(6000, 30'000)}}))
    lines.push_back(fmt::format(fmt::runtime(shape), minute, message) + "\n");
  return lines;
}

constexpr std::string_view kPlain = "2026-03-01 09:{0}:00.000 UTC [71] LOG:  {1}";

constexpr std::string_view kCsv =
    R"(2026-03-01 09:{0}:00.000 UTC,,,71,,65e1.47,1,,2026-02-01 08:00:00 UTC,,0,LOG,00000,"{1}",,,,,,,,,"","checkpointer",,0)";

std::string plain_log() { return join(lines_like(kPlain), ""); }

void check_is_the_sample(const WorkloadFile& file) {
  CHECK(file.findings.at(0).code != "log_unread");
  CHECK(file.checkpoints->count == 3);
  CHECK(file.checkpoints->forced_by_wal == 1);
  CHECK(file.checkpoints->longest_sync == 1500ms);
  CHECK(file.peak.wal_bytes == 1000 * 1024);
  CHECK(file.peak.page_writes == 20);
  CHECK(file.mean.value().page_writes == 15);
  CHECK(file.checkpoint_interval == 300s);
}

TEST_CASE("a log gives the same workload whatever wraps its lines", "[capture]") {
  const std::string shape = GENERATE(
      as<std::string>{}, kPlain, "2026-03-01 09:{0}:00 UTC::@:[71]:LOG:  {1}",
      "[71] app=,db= 2026-03-01 09:{0}:00.000 +02 LOG:  00000: {1}",
      "Mar  1 09:{0}:00 db1 postgres[71]: [9-1] LOG:  {1}", kCsv,
      "2026-03-01 09:{0}:00.000 CST [71] 日志:  {1}", "2026-03-01 09:{0}:00 UTC,u,d LOG:  {1}",
      R"({{"textPayload": "[8]: [9-1] db=,user= LOG:  {1}", "timestamp": "2026-03-01T09:{0}:00Z"}})",
      R"({{"timestamp":"2026-03-01 09:{0}:00.000 UTC","pid":71,"session_start":"2026-02-01 08:00:00 UTC","error_severity":"LOG","message":"{1}"}})",
      R"({{"log":"2026-03-01 09:{0}:00.000 UTC [71] LOG:  {1}\n","stream":"stderr"}})",
      "> 2026-03-01 09:{0}:00.000 UTC [71] LOG:\n> {1}");
  CAPTURE(shape);
  check_is_the_sample(workload_in({join(lines_like(shape), "")}));
}

TEST_CASE("a log gives the same workload however it was saved", "[capture]") {
  const std::string log = plain_log();
  for (const std::string& variant :
       {replaced(log, "\n", "\r\n"), "\xEF\xBB\xBF" + log, as_utf16(log), as_utf16(log, true),
        replaced(log, "\n", "\r"), replaced(log, " ", "\u00a0"), replaced(log, "2026", "\t2026"),
        replaced(log, "complete: wrote", "complete: time: wrote"),
        replaced(log, "checkpoint", "restartpoint"), replaced(log, "; ", ";\n"),
        replaced(log, "distance=3", "distance=3\n"),
        replaced(log, "(3.7%);", "(3.7%), wrote 3 SLRU buffers;"),
        replaced(log, "starting: wal", "starting: xlog"), log.substr(0, log.size() - 1)}) {
    CAPTURE(variant);
    check_is_the_sample(workload_in({variant}));
  }
}

TEST_CASE("logs may come in any order, overlap, and be cut into pieces anywhere", "[capture]") {
  std::vector<std::string> files = lines_like(kPlain);
  std::ranges::reverse(files);
  files.push_back(files.front());
  check_is_the_sample(workload_in(files));
  for (const std::size_t piece : {256U, 1000U, 4096U}) {
    const std::string filler(40'000, 'x');
    const std::string log = replaced(plain_log(), "\n", "\n" + filler + "\n");
    check_is_the_sample(workload_in({log}, piece));
    check_is_the_sample(workload_in({as_utf16(log)}, piece));
  }
}

TEST_CASE("a statement that quotes a checkpoint's line is no checkpoint", "[capture]") {
  const std::string quoted = completion(999'999, 999'999'999);
  const std::string start = "2026-03-01 09:26:00.000 UTC [90] ";
  const std::array lines{
      start + "LOG:  statement: select '" + quoted + "'",
      start + "STATEMENT:  select 'LOG:  " + quoted + "'",
      start + "LOG:  statement: insert into notes values ('\n\t" + start + "LOG:  " + quoted + "')",
      start + "LOG:  statement: select '\r" + start + "LOG:  " + quoted + "'",
      start + "ERROR:  " + quoted,
      "Mar  1 09:26:00 db1 postgres[90]: [12-2] " + start + "LOG:  " + quoted,
      fmt::format(kCsv, 26, "statement: select '\n" + start + "LOG:  " + quoted + "\n'"),
      fmt::format(kCsv, 26,
                  "statement: '\n" + replaced(fmt::format(kCsv, 26, quoted), "\"", "\"\"")),
      start + "a,b LOG:  statement: select " + fmt::format(kCsv, 26, quoted).substr(29),
      start + "LOG:  duration: 3 ms  plan: LOG:  " + quoted};
  for (const std::string& line : lines) {
    CAPTURE(line);
    check_is_the_sample(workload_in({plain_log() + line}));
  }
}

TEST_CASE("what a log cannot tell is said and not guessed", "[capture]") {
  const WorkloadFile timeless =
      advice::workload_of(log_of({join(lines_like("LOG:  {1}"), "")}), std::nullopt);
  CHECK(timeless.checkpoints->count == 3);
  CHECK_FALSE(timeless.peak.wal_bytes);
  CHECK(timeless.findings.at(0).code == "rate_unknown");
  CHECK(timeless.settings.empty());
  CHECK_THAT(usage_error_of([] { workload_in({"LOG:  database system is ready\n"}); }),
             Catch::Matchers::StartsWith("no checkpoint"));
  CHECK(usage_error_of([] { workload_in({"\x1f\x8b\x08"}); }).find("zcat") != std::string::npos);
}

TEST_CASE("one stream may hold logs of several kinds", "[capture]") {
  const auto csv = lines_like(kCsv);
  const auto plain = lines_like(kPlain);
  check_is_the_sample(workload_in({csv[0] + csv[1] + plain[2] + plain[3] + csv[4] + plain[5]}));
}

TEST_CASE("a line that looks like a checkpoint and is not understood is counted", "[capture]") {
  const std::string whole = completion(5, 5);
  for (const std::string& line :
       {logged(0s, "LOG:  " + whole.substr(0, 90)), logged(0s, "LOG:  \x1b[0m" + whole),
        logged(0s, "\xC8\xD5\xD6\xBE:  " + whole), "pod-1 says " + whole,
        R"({"body":")" + whole + "\"}",
        fmt::format(kCsv, 26, "statement: cut|").substr(0, 90) + "\n" +
            logged(0s, "LOG:  " + whole)}) {
    CAPTURE(line);
    CHECK(log_of({plain_log() + line}).unread_lines == 1);
    CHECK(workload_in({plain_log() + line}).findings.at(0).code == "log_unread");
  }
}

TEST_CASE("a translated log is told so, and not to turn log_checkpoints on", "[capture]") {
  for (const char* line :
       {"LOG:  Checkpoint fertig: 3 Puffer (0.0%); 0 WAL-Dateien; a=1,0 s, b=0,1 s, "
        "c=1,1 s; d=2, e=0,1 s, f=0.1 s",
        "FEHLER:  Division durch Null"}) {
    const std::string error = usage_error_of([&] { workload_in({logged(0s, line)}); });
    CHECK(contains(error, "lc_messages"));
    CHECK_FALSE(contains(error, "log_checkpoints"));
  }
}

TEST_CASE("syslog's hour that comes twice in autumn keeps its order", "[capture]") {
  std::array<std::string, 2> files;
  for (int minute = 0; minute < 240; minute += 7) {
    const int shown = minute < 120 ? minute + 60 : minute;
    const auto line = [&](int at, const std::string& message) {
      return fmt::format("Oct 25 {:02}:{:02}:{:02} db1 postgres[71]: [9-1] LOG:  {}\n", shown / 60,
                         shown % 60, at, message);
    };
    files.at(minute < 200 ? 1 : 0) +=
        line(0, "checkpoint starting: time") + line(59, completion(420, 420));
  }
  const WorkloadFile file = workload_in({files[0], files[1]});
  CHECK(file.server_setting("checkpoint_timeout") == "420s");
  CHECK(file.peak.wal_bytes == 1024);
  CHECK(file.observed == 238min);
}

TEST_CASE("a server that keeps two checkpoints' WAL is advised more", "[capture]") {
  const auto advised = [](const char* flag) {
    return workload_in({logged({0s, flag}) + logged({100s, flag, 1000})}).settings.at(0);
  };
  CHECK(advised("wal").value == "8GB");
  CHECK(advised("xlog").value == "11GB");
  CHECK(contains(advised("time").reason, "version 10"));
}

TEST_CASE("a checkpoint's start with no time does not change the checkpoint_timeout", "[capture]") {
  ServerLog log = log_of({plain_log()});
  log.checkpoints.push_back(log.checkpoints.at(4));
  log.checkpoints.back().time = log.checkpoints.back().time->before(-40s);
  log.checkpoints.back().time.reset();
  CHECK(workload::checkpoint_timeout_in(log) == 5min);
}

TEST_CASE("a log's peak is never below its mean", "[capture]") {
  const WorkloadFile file =
      workload_in({logged({0s}) + logged({300s}) + logged({310s, "wal", 528})});
  CHECK(file.peak.wal_bytes.value() >= file.mean.value().wal_bytes.value());
}

TEST_CASE("the advice is more than the max_wal_size that forced checkpoints", "[capture]") {
  // 1GB forces a checkpoint after 528 MiB.
  std::string log = logged({0s, "wal", 528});
  for (int minute = 5; minute < 30; minute += 5) log += logged({1min * minute});
  CHECK(workload_in({log}).settings.at(0).value == "2GB");
  log += logged({1795s, "wal", 528}) + logged({1805s, "wal", 528}) + logged({2105s});
  CHECK(workload_in({log}).settings.at(0).value == "3GB");
}

TEST_CASE("a restartpoint that spans two of the primary's checkpoints is no peak", "[capture]") {
  const auto peak_with = [](const char* kind, unsigned odd_mib) {
    std::string log;
    for (int at = 0; at < 21; ++at)
      log += logged({.start = 315s * at, .distance_mib = at == 9 ? odd_mib : 300, .kind = kind});
    return workload_in({log}).peak.wal_bytes.value() / kMiB;
  };
  CHECK(peak_with("restartpoint", 600) == Approx(1));
  CHECK(peak_with("restartpoint", 3150) == Approx(10));
  CHECK(peak_with("checkpoint", 630) == Approx(2));
}

TEST_CASE("a log gives its crash recoveries, phase by phase", "[capture]") {
  const std::string start =
      logged(0s, "LOG:  database system was interrupted; last known up at 2026-02-28 23:00:00 UTC");
  const std::string rest =
      logged(65s,
             "LOG:  database system was not properly shut down; automatic recovery in progress") +
      logged(65s, "LOG:  redo starts at 1/FF000000") +
      logged(76s,
             "LOG:  redo done at 2/9000000 system usage: CPU: user: 3.25 s, system: 1.50 s, "
             "elapsed: 10.75 s") +
      logged(105s, "LOG:  database system is ready to accept connections");
  const ServerLog log = log_of({rest, start, rest});
  REQUIRE(log.recoveries.size() == 1);
  const LoggedRecovery& recovery = log.recoveries.front();
  CHECK(recovery.finished);
  CHECK(recovery.wal_bytes == 160 * kMiB);
  CHECK(recovery.redo_cpu == 4750ms);
  CHECK(recovery.sync_files == 65s);
  CHECK(recovery.redo == 10750ms);
  CHECK(recovery.checkpoint == 29s);
  CHECK(log_of({start + replaced(rest, " system usage: CPU", "\n")}).recoveries.at(0).redo == 11s);
  CHECK_FALSE(
      log_of({replaced(start, "200.000", "100.000") + start + rest}).recoveries.at(0).finished);
  // A standby's redo also waits for WAL, so it says nothing of replay's speed.
  CHECK_FALSE(
      log_of({start + logged(1s, "LOG:  entering standby mode") + rest}).recoveries.at(0).redo_cpu);
}

TEST_CASE("a long sync phase is flagged", "[capture]") {
  CHECK(workload_in({plain_log()}).findings.at(0).code == "long_checkpoint_sync");
  CHECK(workload_in({replaced(plain_log(), "sync=1.500", "sync=0.500")}).findings.empty());
}

}  // namespace

}  // namespace walprobe::testing
