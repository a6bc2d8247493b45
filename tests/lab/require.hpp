#pragma once

#include "tests/lab/disk.hpp"
#include "tests/support/skip.hpp"

// The first line of a test that needs the lab.
#define REQUIRE_LAB()                         \
  if (const auto reason = lab::unavailable()) \
  return walprobe::testing::skip_test("no lab: " + *reason)
