// Catch2 2 has no skipped tests, and would count one that returns early as passed.
#pragma once

#include <cstdlib>
#include <set>
#include <string>

#include "tests/support/catch.hpp"

namespace walprobe::testing {

// The names of the tests that were skipped. `main` takes them out of those that passed.
inline std::set<std::string> skipped_tests;

// Call it and return. With WALPROBE_REQUIRE_LAB set, as in CI, the test fails instead.
inline void skip_test(const std::string& reason) {
  if (std::getenv("WALPROBE_REQUIRE_LAB") != nullptr) FAIL("may not be skipped: " << reason);
  WARN("skipped: " << reason);
  skipped_tests.insert(Catch::getResultCapture().getCurrentTestName());
}

}  // namespace walprobe::testing
