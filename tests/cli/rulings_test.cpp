// One ruling on each limit, wherever it is printed.
#include <fmt/format.h>

#include <random>

#include "reports/advice/gate/check.hpp"
#include "reports/advice/rules.hpp"
#include "reports/json/json.hpp"
#include "reports/model/commands/fleet.hpp"
#include "reports/model/report_lookups.hpp"
#include "tests/support/capacity_report.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}
  bool one_in(unsigned times) { return random_() % times == 0; }
  // From a third of it to three times as much.
  double around(double value) {
    return std::round(value * std::pow(3.0, std::uniform_real_distribution(-1.0, 1.0)(random_)));
  }

 private:
  std::mt19937 random_;
};

// As the probes leave it, before any advice.
Report generated_report(Dice& dice) {
  Report report = with_workload(dice.around(1500), dice.around(300));
  CapacityResult& capacity = *report.probes.capacity;
  capacity.confirmed = !dice.one_in(8);
  capacity.at_least = dice.one_in(8);
  if (dice.one_in(10)) capacity.sync_time = 7ms;
  if (dice.one_in(10)) report.run->workload->peak.page_reads.reset();
  if (dice.one_in(6))
    report.probes.sustained = SustainedResult{.slowdown = Slowdown{7s, 0.4},
                                              .capacity = {.per_second = dice.around(700)}};
  const double restart = dice.around(20);
  report.probes.recovery =
      RecoveryResult{.time = Seconds(restart), .range_seconds = Interval{restart / 2, 2 * restart}};
  report.probes.filesystem =
      FilesystemResult{.checks = {{.name = "chmod", .passed = !dice.one_in(15)}}};
  report.run->options.probes = {"filesystem", "load", "capacity", "recovery"};
  if (report.probes.sustained) report.run->options.probes.emplace_back("sustained");
  advice::judge_filesystem(report);
  return report;
}

Policy generated_policy(Dice& dice) {
  Policy policy{.min_headroom = dice.around(200) / 100};
  if (dice.one_in(2)) policy.min_capacity = dice.around(600);
  if (dice.one_in(2)) policy.max_recovery = Seconds(dice.around(80));
  if (dice.one_in(2)) policy.max_p99 = Micros(dice.around(30'000));
  return policy;
}

Arguments with_limits(Arguments command, const Policy& policy) {
  const auto add = [&](const char* flag, const std::string& value) {
    command.insert(command.end(), {flag, value});
  };
  add("--min-headroom", fmt::format("{}", *policy.min_headroom));
  if (policy.min_capacity) add("--min-capacity", fmt::format("{}", *policy.min_capacity));
  if (policy.max_recovery) add("--max-recovery", fmt::format("{}us", policy.max_recovery->count()));
  if (policy.max_p99) add("--max-p99", fmt::format("{}us", policy.max_p99->count()));
  return command;
}

void check_limit_everywhere(const LimitResult& limit, const Finished& screen, const Member& member,
                            const TempDirectory& out) {
  CAPTURE(limit.name, screen.out);
  const auto ruling = static_cast<std::size_t>(limit.status);
  const auto rows = split(screen.out, '\n');
  CHECK(std::ranges::count_if(rows, [&](std::string_view row) {
          const auto cells = words(row);
          return cells.size() > 1 && cells[1] == limit.name &&
                 cells[0] == std::array{"pass", "FAIL", "UNPROVEN"}.at(ruling);
        }) == 1);
  CHECK(contains(read_file(out / "c.xml"),
                 fmt::format("name=\"{}\"><{}", limit.name,
                             std::array{"system-out", "failure", "error"}.at(ruling))));
  CHECK(contains(read_file(out / "c.prom"), fmt::format("limit=\"{}\",path=\"{}\"}} {:d}\n",
                                                        limit.name, member.path, limit.passed())));
  CHECK(std::ranges::find(member.limits, limit.name, &LimitResult::name)->status == limit.status);
  CHECK(limit.proof.has_value() == (limit.status == LimitStatus::unproven));
}

TEST_CASE("no format, and no exit code, disagrees with another on a limit", "[gate][untimed]") {
  const TempDirectory out;
  std::array<int, 3> seen{};
  for (unsigned seed = 0; seed < (thorough() ? 1000U : 60U); ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    Report report = generated_report(dice);
    const Policy policy = generated_policy(dice);
    report.run->options.min_headroom = policy.min_headroom;
    write_file(out / "r.json", codec::write_json(report));
    const Finished screen = run_walprobe(with_limits(
        {"check", out / "r.json", "-o", out / "c.json", "-o", out / "c.xml", "-o", out / "c.prom"},
        policy));
    const auto check = codec::read_json<Check>(read_file(out / "c.json"), "check", "check");
    const Finished summary =
        run_walprobe(with_limits({"summarize", out / "r.json", "--format", "json"}, policy));
    const auto fleet = codec::read_json<Fleet>(summary.out, "summarize", Fleet{}.kind);
    CHECK(check.passed == std::ranges::all_of(check.limits, &LimitResult::passed));
    CHECK(screen.status == (check.passed ? 0 : 1));
    CHECK(summary.status == screen.status);
    CHECK(contains(screen.out, " limit was met") == check.passed);
    for (const LimitResult& limit : check.limits)
      check_limit_everywhere(limit, screen, fleet.hosts.at(0), out);

    const auto ruling = static_cast<std::size_t>(
        std::ranges::find(check.limits, "min_headroom", &LimitResult::name)->status);
    ++seen.at(ruling);
    const Finished shown = run_walprobe({"render", out / "r.json", "-v", "-o", out / "again.json"});
    if (holds_a_cluster(report) == true)
      CHECK(contains(shown.out, std::string("Enough?      ") +
                                    std::array{"Yes", "No", "Cannot tell"}.at(ruling)));
    CHECK(contains(
        read_file(out / "again.json"),
        std::string("\"enough\": ") + std::array{"\"yes", "\"no", "\"unproven"}.at(ruling)));
  }
  CHECK(std::ranges::min(seen) >= 5);
}

TEST_CASE("taking evidence away never turns a failure into a pass", "[gate][untimed]") {
  const std::vector<void (*)(Report&)> removals{
      [](Report& report) { report.probes.capacity.reset(); },
      [](Report& report) { report.probes.sustained.reset(); },
      [](Report& report) { report.probes.filesystem.reset(); },
      [](Report& report) { report.probes.recovery.reset(); },
      [](Report& report) { report.probes.load.reset(); },
      [](Report& report) { report.probes.capacity->confirmed = false; },
      [](Report& report) { report.probes.capacity->ci95.reset(); },
      [](Report& report) { report.probes.capacity->sync_time.reset(); },
      [](Report& report) { report.probes.capacity->steps.clear(); },
      [](Report& report) { report.probes.capacity->outcome = skipped("no time"); },
      [](Report& report) {
        if (report.probes.sustained) report.probes.sustained->outcome = skipped("no time");
      },
      [](Report& report) { report.probes.filesystem = FilesystemResult{skipped("no time")}; },
      [](Report& report) { report.probes.recovery->range_seconds.reset(); },
      [](Report& report) { report.probes.load->results[2].latency.p99.reset(); },
      [](Report& report) { report.run->workload->peak.page_reads.reset(); },
      [](Report& report) { report.complete = false; }};
  const auto passes = [](Report report, const Policy& policy) {
    advice::decide_enough(report);
    return advice::check(report, policy).passed;
  };
  int failures = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    const Report report = generated_report(dice);
    const Policy policy = generated_policy(dice);
    if (passes(report, policy)) continue;
    ++failures;
    for (std::size_t removal = 0; removal < removals.size(); ++removal) {
      CAPTURE(seed, removal);
      Report poorer = report;
      removals[removal](poorer);
      CHECK_FALSE(passes(poorer, policy));
    }
  }
  CHECK((failures > 50 && failures < 250));
}

TEST_CASE("a time too short for a p99 is refused, and the time that is named is enough", "[gate]") {
  const TempDirectory target;
  const Finished refused = run_on(target.path(), {"--time", "8s", "--policy", "default"});
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, "give --time 10s or more"));
  if (!thorough()) return;
  const Report report = report_of(run_on(target.path(), {"--time", "10s", "--policy", "default"}));
  for (const LoadRow& row : report.probes.load.value().results) CHECK(row.latency.p99);
}

}  // namespace

}  // namespace walprobe::testing
