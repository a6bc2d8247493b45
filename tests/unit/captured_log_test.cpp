#include <fmt/format.h>

#include "reports/advice/captured_log.hpp"
#include "reports/import/server_log.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/input_variants.hpp"

namespace walprobe::testing {
namespace {

WorkloadFile workload_in(const std::vector<std::string>& files, std::size_t piece = 64 * kKiB) {
  advice::CheckpointLog log;
  for (const std::string_view file : files) {
    importer::LogScanner scanner("the log", [&](const LoggedCheckpoint& line) { log.add(line); });
    for (std::size_t at = 0; at < file.size(); at += piece) scanner.feed(file.substr(at, piece));
    scanner.finish();
  }
  return log.finish(100);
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

std::string plain_log() { return join(lines_like(kPlain), ""); }

void check_is_the_sample(const WorkloadFile& file) {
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
      "Mar  1 09:{0}:00 db1 postgres[71]: [9-1] LOG:  {1}",
      R"(2026-03-01 09:{0}:00.000 UTC,,,71,,65e1.47,1,,2026-02-01 08:00:00 UTC,,0,LOG,00000,"{1}",,,,,,,,,"","checkpointer",,0)",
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
    const std::string filler(5000, 'x');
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
      start + "LOG:  duration: 3 ms  plan: LOG:  " + quoted};
  for (const std::string& line : lines) {
    CAPTURE(line);
    check_is_the_sample(workload_in({plain_log() + line}));
  }
}

TEST_CASE("what a log cannot tell is said and not guessed", "[capture]") {
  const WorkloadFile timeless = workload_in({join(lines_like("LOG:  {1}"), "")});
  CHECK(timeless.checkpoints->count == 3);
  CHECK_FALSE(timeless.peak.wal_bytes);
  CHECK(timeless.findings.at(0).code == "rate_unknown");
  CHECK(timeless.settings.empty());
  CHECK_THAT(usage_error_of([] { workload_in({"LOG:  database system is ready\n"}); }),
             Catch::Matchers::StartsWith("no checkpoint"));
  CHECK(usage_error_of([] { workload_in({"\x1f\x8b\x08"}); }).find("zcat") != std::string::npos);
}

TEST_CASE("a long sync phase is flagged", "[capture]") {
  CHECK(workload_in({plain_log()}).findings.at(0).code == "long_checkpoint_sync");
  CHECK(workload_in({replaced(plain_log(), "sync=1.500", "sync=0.500")}).findings.empty());
}

}  // namespace

}  // namespace walprobe::testing
