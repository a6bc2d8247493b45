#define CATCH_CONFIG_RUNNER
#include <chrono>
#include <iostream>
#include <map>

#include "tests/support/skip.hpp"

namespace {

#if CATCH_VERSION_MAJOR == 2
using Listener = Catch::TestEventListenerBase;
#else
using Listener = Catch::EventListenerBase;
#endif

using Stopwatch = std::chrono::steady_clock;

std::string closing_line;
std::multimap<Stopwatch::duration, std::string, std::greater<>> tests_by_time;

void print_slowest_tests() {
  constexpr std::size_t kShown = 5;
  for (std::size_t shown = 0; const auto& [time, name] : tests_by_time) {
    if (++shown > kShown || time < std::chrono::seconds(1)) return;
    std::cout << "slowest: " << std::chrono::round<std::chrono::seconds>(time).count() << " s, "
              << name << '\n';
  }
}

struct Tally : Listener {
  using Listener::Listener;
  void testCaseStarting(const Catch::TestCaseInfo& test) override {
    running = test.name;
    began = Stopwatch::now();
  }
  void testCaseEnded(const Catch::TestCaseStats& /*stats*/) override {
    tests_by_time.emplace(Stopwatch::now() - began, running);
  }
  void testRunEnded(const Catch::TestRunStats& stats) override {
    const std::size_t skipped = walprobe::testing::skipped_tests.size();
    closing_line = std::to_string(stats.totals.testCases.passed - skipped) + " passed, " +
                   std::to_string(stats.totals.testCases.failed) + " failed, " +
                   std::to_string(skipped) + " skipped\n";
  }

  std::string running;
  Stopwatch::time_point began;
};

}  // namespace

CATCH_REGISTER_LISTENER(Tally)

int main(int argc, char** argv) {
  // RapidCheck would draw another seed in each run.
  if (::setenv("RC_PARAMS", "seed=1", 0) != 0) return 2;
  const int status = Catch::Session().run(argc, argv);
  print_slowest_tests();
  std::cout << closing_line;
  return status;
}
