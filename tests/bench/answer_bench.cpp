// How soon and how steadily a run answers, on the real disk under /var/tmp.
#include <map>

#include "tests/lab/require.hpp"
#include "tests/support/bench.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {
namespace {

constexpr int kReruns = 20;

using Tally = std::map<std::string, int>;

std::string describe_tally(const Tally& tally) {
  std::vector<std::string> parts;
  for (const auto& [winner, count] : tally) parts.push_back(fmt::format("{} {}", winner, count));
  return join(parts, ", ");
}

int most_in(const Tally& tally) {
  return std::ranges::max_element(tally, {}, &Tally::value_type::second)->second;
}

// The `methods` probe, with the time that it has in a default run.
Tally rerun_methods(const Arguments& prefix) {
  Tally tally;
  for (int run = 0; run < kReruns; ++run) {
    const TempDirectory directory;
    ++tally[name(report_of(run_on(directory.path(), {"--probe", "methods", "--time", "7s"}, prefix))
                     .recommendation.wal_sync_method.value())];
  }
  return tally;
}

Finished run_real_pg_test_fsync(const std::string& seconds) {
  const TempDirectory directory;
  return run_program(
      {test_installation().bindir + "/pg_test_fsync", "-s", seconds, "-f", directory / "file"});
}

// The fastest of the first four rows with a figure.
std::string pg_test_fsync_winner(const std::string& output) {
  std::map<double, std::string_view> by_rate;
  for (const std::string_view line : split(output, '\n')) {
    if (contains(line, "ops/sec") && by_rate.size() < 4)
      by_rate[parse_number(words(line).at(1)).value()] = words(line).front();
  }
  return std::string(by_rate.rbegin()->second);
}

Arguments slowed_by_strace() {
  return {"strace", "-f", "-o", "/dev/null", "-e", "inject=fdatasync,fsync:delay_enter=2000"};
}

TEST_CASE("time to the default answer", "[answer][time]") {
  REQUIRE_LAB();
  const TempDirectory directory;
  const Seconds peer = run_real_pg_test_fsync("5").wall;
  const Finished real = run_on(directory.path(), {});
  print_result("Default run, real disk",
               fmt::format("{} ({}); pg_test_fsync {}; {:.2f} ×", format_duration(real.wall),
                           name(report_of(real).recommendation.confidence), format_duration(peer),
                           real.wall / peer),
               "45 s at most", real.wall <= 45s);

  const lab::Disk platter{"platter"};
  for (const Seconds time : {5s, 30s}) {
    const Arguments arguments{"--time", fmt::format("{}s", time.count())};
    const Seconds slow = run_on(platter.path(), arguments).wall;
    const Seconds fast = run_on(directory.path(), arguments).wall;
    print_result("Wall time for `--time " + arguments[1] + "`",
                 fmt::format("real disk {}; simulated platter {}", format_duration(fast),
                             format_duration(slow)),
                 "1.2 × plus 2 s", std::max(fast, slow) <= 1.2 * time + 2s);
  }
}

TEST_CASE("time to an answer that is clear early", "[answer][early]") {
  REQUIRE_LAB();
  const lab::Disk ssd{"ssd"};
  std::array<Seconds, 5> times;
  for (Seconds& time : times)
    time = run_on(ssd.path(), {"--probe", "alignment,cache,methods,sizes,load"}).wall;
  std::ranges::sort(times);
  print_result("Five of the default probes, simulated SSD, where the answer is clear early",
               fmt::format("median of 5 runs {}, from {} to {}", format_duration(times[2]),
                           format_duration(times.front()), format_duration(times.back())),
               "15 s", times[2] <= 15s);
}

TEST_CASE("the same method on reruns", "[answer][reruns]") {
  const Tally ours = rerun_methods({});
  Tally peer;
  for (int run = 0; run < 5; ++run) ++peer[pg_test_fsync_winner(run_real_pg_test_fsync("1").out)];
  print_result(
      "Method in 20 reruns, real disk",
      describe_tally(ours) + "; fastest in 5 of `pg_test_fsync -s 1`: " + describe_tally(peer),
      "19 the same", most_in(ours) >= 19);
}

TEST_CASE("a true advantage is found", "[answer][advantage]") {
  Tally found = rerun_methods({"env", "LD_PRELOAD=" + built_program("libslower_syncs_shim.so")});
  print_result("Method in 20 runs with the sync calls made 20% slower", describe_tally(found),
               "open_datasync in 19", found["open_datasync"] >= 19);
  const TempDirectory directory;
  const Finished run = run_on(directory.path(), {}, slowed_by_strace());
  const auto method = report_of(run).recommendation.wal_sync_method;
  print_result("Method with the sync calls delayed 2 ms by strace",
               fmt::format("{}, in {}", name(method.value()), format_duration(run.wall)),
               "open_datasync", method == SyncMethod::open_datasync);
}

TEST_CASE("peak memory against time", "[answer][memory]") {
  const TempDirectory directory;
  // A child's peak counts from its parent's size, so GNU time starts it afresh.
  const auto peak = [&](const Arguments& arguments) {
    return parse_unsigned(
               words(run_on(directory.path(), arguments, {"time", "-f", "%M"}).err).back())
               .value() *
           kKiB;
  };
  const std::uint64_t shorter = peak({"--time", "10s"});
  const std::uint64_t longer = peak({"--time", "100s"});
  print_result("Peak memory at `--time 10s` and `100s`",
               format_size(shorter) + " and " + format_size(longer), "flat, under 128 MiB",
               longer < 128 * kMiB && longer < shorter + shorter / 5);
  write_file(directory / "huge.json", R"({"commits_per_second": 1000, "page_writes_per_second": 900,
    "data_bytes": 1e12, "server_settings": [{"name": "shared_buffers", "value": "256GB"}]})");
  const std::uint64_t huge = peak({"--workload", directory / "huge.json", "--time", "60s"});
  print_result("Peak memory for 1 TB of data and 256 GB of shared_buffers", format_size(huge),
               "under 128 MiB", huge < 128 * kMiB);
}

}  // namespace
}  // namespace walprobe::testing
