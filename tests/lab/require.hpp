#pragma once

#include <cstdlib>

#include "tests/lab/disk.hpp"
#include "tests/support/catch.hpp"

// The first line of a test that needs the lab. Where there can be none, the test says why and
// ends; with WALPROBE_REQUIRE_LAB set, as in CI, it fails instead.
#define REQUIRE_LAB()                                                                  \
  do {                                                                                 \
    if (const auto reason = lab::unavailable()) {                                      \
      if (std::getenv("WALPROBE_REQUIRE_LAB") != nullptr) FAIL("no lab: " << *reason); \
      WARN("skipped, no lab: " << *reason);                                            \
      return;                                                                          \
    }                                                                                  \
  } while (false)
