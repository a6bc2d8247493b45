#define CATCH_CONFIG_RUNNER
#include <iostream>

#include "tests/support/skip.hpp"

namespace {

#if CATCH_VERSION_MAJOR == 2
using Listener = Catch::TestEventListenerBase;
#else
using Listener = Catch::EventListenerBase;
#endif

std::string closing_line;

struct Tally : Listener {
  using Listener::Listener;
  void testRunEnded(const Catch::TestRunStats& stats) override {
    const std::size_t skipped = walprobe::testing::skipped_tests.size();
    closing_line = std::to_string(stats.totals.testCases.passed - skipped) + " passed, " +
                   std::to_string(stats.totals.testCases.failed) + " failed, " +
                   std::to_string(skipped) + " skipped\n";
  }
};

}  // namespace

CATCH_REGISTER_LISTENER(Tally)

int main(int argc, char** argv) {
  const int status = Catch::Session().run(argc, argv);
  std::cout << closing_line;
  return status;
}
