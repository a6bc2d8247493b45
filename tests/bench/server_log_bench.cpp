// Reading a large log, against grep.
#include <fmt/format.h>

#include <fstream>

#include "tests/support/bench.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

// Slow statements, every tenth with an error, and a checkpoint after each 2,000 of them. `shape`
// has the time at {0}, the message at {1}, the severity at {2} and the SQLSTATE at {3}.
void write_log(const Path& path, std::string_view shape, std::uint64_t bytes) {
  const auto line = [&](std::uint64_t at, const std::string& message, bool error = false) {
    const std::string time = fmt::format("2026-03-{:02} {:02}:{:02}:00.000 UTC", 1 + at / 288,
                                         at / 12 % 24, at % 12 * 5);
    return fmt::format(fmt::runtime(shape), time, message, error ? "ERROR" : "LOG",
                       error ? "23505" : "00000") +
           "\n";
  };
  std::string statements;
  for (int count = 0; count < 2000; ++count) {
    if (count % 10 == 0)
      statements += line(0, "duplicate key value violates unique constraint", true);
    statements +=
        line(0, fmt::format("duration: {}.5 ms  statement: select id, total from orders where "
                            "customer = {} order by placed",
                            count, count * 7919));
  }
  std::ofstream log(path);
  for (std::uint64_t count = 0; count * statements.size() < bytes; ++count)
    log << statements
        << line(count,
                "checkpoint complete: wrote 900 buffers (5.5%); write=90.0 s, sync=0.010 s, "
                "total=90.1 s; sync files=9; distance=9000 kB, estimate=9000 kB");
}

TEST_CASE("a log of 1 GB is read nearly as fast as grep reads it", "[log]") {
  const auto [kind, shape] = GENERATE(table<const char*, const char*>(
      {{"plain", "{0} [4071] shop@web {2}:  {1}"},
       {"csvlog",
        R"({0},"shop","web",4071,"[local]",65e1.47,1,"SELECT",{0},3/9,0,{2},{3},"{1}",,,,,,,,,"psql","client backend",,0)"},
       {"jsonlog",
        R"({{"timestamp":"{0}","user":"shop","dbname":"web","pid":4071,"session_start":"{0}","error_severity":"{2}","message":"{1}","backend_type":"client backend"}})"}}));
  const TempDirectory directory("/dev/shm");
  const std::string path = directory / "postgresql.log";
  const auto read = [&] {
    return run_program(walprobe_command({"diagnose", "--log", path}, {"time", "-f", "%M"}));
  };
  write_log(path, shape, kGiB / 10);
  const Finished small = read();
  write_log(path, shape, kGiB);
  const Finished large = read();
  REQUIRE(contains(large.out, "every checkpoint synced"));
  Seconds ours = large.wall;
  Seconds peer = Seconds::max();
  for (int turn = 0; turn < 3; ++turn) {
    peer = std::min(peer, run_program({"grep", "-c", "checkpoint", path}).wall);
    if (turn > 0) ours = std::min(ours, read().wall);
  }
  print_result(
      fmt::format("`diagnose --log` on 1 GiB, {}", kind),
      fmt::format("{}, {:.2f} times `grep -c`; {} KiB of memory, against {} for a tenth of it",
                  format_duration(ours), ours / peer, trim(large.err), trim(small.err)),
      "3 times; flat",
      ours <= 3 * peer &&
          parse_number(trim(large.err)).value() < 1.2 * parse_number(trim(small.err)).value());
}

}  // namespace
}  // namespace walprobe::testing
