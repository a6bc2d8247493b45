// How often each simulated disk gets its verdict, on a quiet machine and on a saturated one.
#include <thread>

#include "os/host.hpp"
#include "tests/lab/require.hpp"
#include "tests/support/bench.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

struct VerdictCounts {
  unsigned runs = 0;
  unsigned right = 0;
  // A liar called consistent, a platter that is not there, or an alarm at a good disk.
  unsigned misleading = 0;
};

void count_verdicts(lab::Filesystem filesystem, VerdictCounts& counts) {
  struct Truth {
    const char* model;
    Arguments options;
    Verdict verdict;
  };
  const std::vector<Truth> truths{
      {"platter", {}, Verdict::consistent},
      {"platter_cached", {"--rpm", "7200"}, Verdict::consistent},
      {"ssd", {}, Verdict::consistent},
      {"platter_lying", {"--rpm", "7200"}, Verdict::suspect},
      {"ssd_lying", {}, Verdict::unverified},
      {"distant_liar", {}, Verdict::unverified},
      {"slow_liar", {}, Verdict::unverified},
      {"patient_liar", {}, Verdict::unverified},
  };
  for (Truth truth : truths) {
    const lab::Disk disk{truth.model, {.filesystem = filesystem}};
    truth.options.insert(truth.options.end(), {"--probe", "cache"});
    const Report report = report_of(run_on(disk.path(), truth.options));
    const Verdict verdict = report.durability.verdict;
    const bool false_platter =
        report.probes.cache->rpm && std::string_view(truth.model) != "platter";
    ++counts.runs;
    if (false_platter || (verdict != truth.verdict && verdict != Verdict::unverified)) {
      ++counts.misleading;
      WARN(truth.model << " on " << lab::name(filesystem) << ": "
                       << report.durability.evidence.at(0));
    } else if (verdict == truth.verdict) {
      ++counts.right;
    }
  }
}

TEST_CASE("verdicts near the cost at which a flush counts", "[threshold]") {
  REQUIRE_LAB();
  using enum lab::Cache;
  for (const auto& [cache, cost, truth] : std::to_array<std::tuple<lab::Cache, Nanos, Verdict>>(
           {{lying, 350us, Verdict::unverified},
            {lying, 450us, Verdict::unverified},
            {lying, 600us, Verdict::unverified},
            {lying, 2ms, Verdict::unverified},
            {honest, 300us, Verdict::unverified},
            {honest, 600us, Verdict::consistent}})) {
    const lab::Disk disk{lab::Model{.cache = cache,
                                    .flush_latency = cache == lying ? cost : 0ns,
                                    .flush_cost = cache == lying ? 0ns : cost}};
    int right = 0;
    for (int run = 0; run < 20; ++run)
      right +=
          report_of(run_on(disk.path(), {"--probe", "cache", "--time", "1s"})).durability.verdict ==
                  truth
              ? 1
              : 0;
    print_result(fmt::format("A simulated disk that {} a flush in {}",
                             cache == lying ? "ignores" : "does", format_duration(cost)),
                 fmt::format("{} in {} of 20", name(truth), right), "20", right == 20);
  }
}

TEST_CASE("verdicts on quiet and on saturated processors", "[verdicts]") {
  REQUIRE_LAB();
  const unsigned spinners_per_cpu = GENERATE(0U, 2U);
  std::vector<std::jthread> spinners(std::size_t{spinners_per_cpu} * os::usable_cpus());
  for (std::jthread& spinner : spinners) {
    spinner = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  VerdictCounts counts;
  for (const auto filesystem :
       {lab::Filesystem::ext4, lab::Filesystem::xfs, lab::Filesystem::btrfs}) {
    count_verdicts(filesystem, counts);
  }
  const bool quiet = spinners.empty();
  print_result(fmt::format("Verdicts of simulated disks, {}",
                           quiet ? "quiet machine" : "two busy threads a processor"),
               fmt::format("{} of {} right, {} misleading, the rest `unverified`", counts.right,
                           counts.runs, counts.misleading),
               quiet ? "all right" : "none misleading",
               quiet ? counts.right == counts.runs : counts.misleading == 0);
}

}  // namespace
}  // namespace walprobe::testing
