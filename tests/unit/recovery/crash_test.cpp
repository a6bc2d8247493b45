#include <rapidcheck.h>

#include "tests/support/catch.hpp"
#include "tests/support/crash_trial.hpp"

namespace walprobe::testing {
namespace {

// With one client, so that the outcome depends on the seed alone.
bool some_trial_fails(const std::function<void(CrashTrial&)>& sabotage) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    CrashTrial trial = draw_crash_trial(seed);
    trial.clients = 1;
    sabotage(trial);
    if (run_crash_trial(trial).violation) return true;
  }
  return false;
}

bool is_log_file(const DiskCall& call) { return call.file.starts_with("0000"); }

TEST_CASE("recovery returns every acknowledged commit, in order, and nothing invented",
          "[crash][threads]") {
  CrashOutcome total;
  const std::uint64_t trials = crash_trials_of(300);
  for (std::uint64_t seed = 0; seed < trials; ++seed) {
    const CrashOutcome outcome = run_crash_trial(draw_crash_trial(seed));
    CAPTURE(seed, outcome.violation.value_or("none"));
    REQUIRE(!outcome.violation);
    total.acknowledged += outcome.acknowledged;
    total.checkpoints += outcome.checkpoints;
    total.repaired_pages += outcome.repaired_pages;
    total.ring_full_writes += outcome.ring_full_writes;
  }
  // The trials did reach the hard cases.
  CHECK(total.acknowledged > 2000 * trials / 300);
  CHECK(total.checkpoints > 100 * trials / 300);
  CHECK(total.repaired_pages > 10 * trials / 300);
  CHECK(total.ring_full_writes > 500 * trials / 300);
}

TEST_CASE("a crash at any call of any workload is survived", "[crash][threads]") {
  CHECK(rc::check([](std::uint64_t seed) {
    CrashTrial trial = draw_crash_trial(seed);
    trial.clients = *rc::gen::inRange(1U, 17U);
    trial.calls_before_crash = *rc::gen::inRange(0U, 600U);
    RC_ASSERT(run_crash_trial(trial).violation.value_or("") == "");
  }));
}

TEST_CASE("the crash trials notice each sync that is taken away", "[crash]") {
  const auto without = [](const std::function<bool(const DiskCall&)>& sync) {
    return some_trial_fails([&](CrashTrial& trial) { trial.ignores_sync = sync; });
  };
  CHECK(
      without([](const DiskCall& call) { return is_log_file(call) && call.name == "fdatasync"; }));
  CHECK(without([](const DiskCall& call) { return is_log_file(call) && call.name == "pwrite"; }));
  CHECK(without([](const DiskCall& call) { return call.file.starts_with("relation"); }));
  CHECK(without([](const DiskCall& call) { return call.file == "control"; }));
  CHECK(without([](const DiskCall& call) { return call.file == "."; }));
}

TEST_CASE("without full-page images a torn page cannot be repaired", "[crash]") {
  CHECK(some_trial_fails([](CrashTrial& trial) { trial.full_page_writes = false; }));
}

TEST_CASE("O_DIRECT alone loses commits where there is a volatile cache", "[crash]") {
  CHECK(some_trial_fails([](CrashTrial& trial) { trial.segments.policy = wal::kOpenDirect; }));
}

}  // namespace
}  // namespace walprobe::testing
