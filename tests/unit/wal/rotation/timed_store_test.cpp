#include "wal/rotation/timed_store.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/crash_trial.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/fake_platter.hpp"
#include "wal/rotation/calibration.hpp"
#include "wal/rotation/timed_source.hpp"

namespace walprobe::testing {
namespace {

constexpr wal::Geometry kSmallPlatter{.period = 8333us, .track_bytes = 100'000, .lead = 2ms};
constexpr std::uint64_t kTimedLogId = 41;

// Small enough that a trial laps it, and reuses the blocks that checkpoints free.
CrashOutcome run_timed_trial(CrashTrial trial, os::OpenMode mode = wal::kTimedWrites) {
  FakeClock clock;
  std::unique_ptr<os::File> file;
  trial.make_store = [&](FakeDisk& disk) {
    const std::uint64_t pages = trial.clients == 1 ? 256 : 64 + trial.calls_before_crash * 4;
    wal::create_segment(disk, "timed", pages * kPageBytes, wal::Fill::zeros);
    file = disk.open("timed", mode);
    return std::make_unique<wal::TimedStore>(*file, clock, kSmallPlatter, trial.log.ring.log_id);
  };
  trial.make_source = [&](FakeDisk& disk) {
    return std::make_unique<wal::TimedSource>(*disk.open("timed", {}), trial.log.ring.log_id);
  };
  return run_crash_trial(trial);
}

TEST_CASE("only a write that may change track pays the lead for that") {
  FakePlatter platter({.rpm = 5900, .track_change = 1500us});
  const wal::Geometry geometry = wal::calibrate(platter, platter, Nanos::max()).geometry.value();
  wal::TimedStore log(platter, platter, geometry, kTimedLogId);
  const std::vector<std::byte> page(kPageBytes);
  const Bytes part = page;
  const Nanos began = platter.now();
  for (int write = 0; write < 2000; ++write) log.write(0, std::span(&part, 1));
  CHECK(2000 / Seconds(platter.now() - began).count() > 1000);
}

std::vector<std::byte> log_page(wal::PageNumber number, std::uint8_t filling,
                                std::uint64_t log_id = kTimedLogId) {
  std::vector<std::byte> page(kPageBytes, std::byte{filling});
  store(page, wal::PageHeader{log_id, number});
  return page;
}

void put_page(wal::LogStore& log, wal::PageNumber number, std::uint8_t filling,
              std::uint64_t log_id = kTimedLogId) {
  const auto page = log_page(number, filling, log_id);
  const Bytes part = page;
  log.write(number, std::span(&part, 1));
}

std::optional<int> filling_of(wal::TimedSource& source, wal::PageNumber number) {
  const Bytes page = source.read_page(number);
  return page.empty() ? std::nullopt : std::optional(static_cast<int>(page.back()));
}

struct SmallTimedLog {
  FakePlatter disk{{.track_bytes = 100'000, .bytes = 9 * kPageBytes}};
  wal::TimedStore log{disk, disk, kSmallPlatter, kTimedLogId};
};

TEST_CASE("the timed store passes the crash trials", "[rotation][crash][threads]") {
  CrashOutcome total;
  const std::uint64_t trials = crash_trials_of(80);
  for (std::uint64_t seed = 0; seed < trials; ++seed) {
    const CrashOutcome outcome = run_timed_trial(draw_crash_trial(seed));
    CAPTURE(seed);
    INFO(outcome.violation.value_or(""));
    REQUIRE_FALSE(outcome.violation);
    total.acknowledged += outcome.acknowledged;
    total.checkpoints += outcome.checkpoints;
  }
  CHECK(total.acknowledged > 500 * trials / 80);
  CHECK(total.checkpoints > 25 * trials / 80);
}

TEST_CASE("the crash trials notice a timed store whose writes are not synchronous",
          "[rotation][crash]") {
  bool noticed = false;
  for (std::uint64_t seed = 0; seed < 100 && !noticed; ++seed) {
    CrashTrial trial = draw_crash_trial(seed);
    trial.clients = 1;
    noticed = run_timed_trial(trial, {.direct = true}).violation.has_value();
  }
  CHECK(noticed);
}

TEST_CASE_METHOD(SmallTimedLog, "a torn rewrite leaves the page's durable predecessor",
                 "[rotation]") {
  for (wal::PageNumber page = 0; page < 6; ++page) put_page(log, page, 200);
  put_page(log, 6, 1);
  // One block is free, so each rewrite must take the one that the last gave up.
  for (std::uint8_t version = 2; version < 20; ++version) {
    const std::vector before(disk.contents().begin(), disk.contents().end());
    put_page(log, 6, version);
    wal::TimedSource whole(disk, kTimedLogId);
    CHECK(filling_of(whole, 6) == version);

    const auto changed =
        std::ranges::mismatch(disk.contents(), before).in1 - disk.contents().begin();
    std::byte& in_last_sector =
        disk.contents()[static_cast<std::size_t>(changed) | (kPageBytes - 1)];
    in_last_sector = ~in_last_sector;
    wal::TimedSource torn(disk, kTimedLogId);
    CHECK(filling_of(torn, 6) == version - 1);
    in_last_sector = ~in_last_sector;
  }
}

TEST_CASE_METHOD(SmallTimedLog, "a full timed log is an error until a checkpoint frees blocks",
                 "[rotation]") {
  for (wal::PageNumber page = 0; page < 8; ++page) put_page(log, page, 5);
  const std::vector before(disk.contents().begin(), disk.contents().end());
  CHECK_THROWS_AS(put_page(log, 8, 5), MeasureError);
  CHECK_THROWS_AS(put_page(log, 7, 6), MeasureError);
  CHECK(std::ranges::equal(disk.contents(), before));

  log.release_before(1);
  put_page(log, 8, 5);
  wal::TimedSource source(disk, kTimedLogId);
  for (wal::PageNumber page = 1; page <= 8; ++page) CHECK(filling_of(source, page) == 5);
}

TEST_CASE_METHOD(SmallTimedLog, "blocks and the map of an earlier run are never read",
                 "[rotation]") {
  for (wal::PageNumber page = 0; page < 8; ++page) put_page(log, page, 1);
  log.close();
  wal::TimedStore next(disk, disk, kSmallPlatter, 42);
  put_page(next, 0, 2, 42);
  wal::TimedSource source(disk, 42);
  CHECK_FALSE(source.was_closed());
  CHECK(filling_of(source, 0) == 2);
  CHECK(source.map().used() == 1);
}

TEST_CASE_METHOD(SmallTimedLog, "the map is saved at a clean close, and rebuilt without one",
                 "[rotation]") {
  for (const wal::PageNumber page : {0U, 1U, 1U, 2U, 2U}) put_page(log, page, 3);
  const wal::TimedSource crashed(disk, kTimedLogId);
  CHECK_FALSE(crashed.was_closed());
  CHECK(crashed.map().used() == 3);

  log.release_before(1);
  log.close();
  CHECK_THROWS_AS(put_page(log, 3, 3), std::logic_error);
  wal::TimedSource closed(disk, kTimedLogId);
  CHECK(closed.was_closed());
  CHECK(closed.map().used() == 2);
  CHECK_FALSE(filling_of(closed, 0));

  disk.contents()[32] ^= std::byte{0xFF};
  wal::TimedSource damaged(disk, kTimedLogId);
  CHECK_FALSE(damaged.was_closed());
  CHECK(filling_of(damaged, 2) == 3);
}

TEST_CASE("the timed store keeps its aim with skew and a geometry that is off", "[rotation]") {
  const double skew = GENERATE(0.0, 0.15);
  const double error = GENERATE(0.97, 1.0, 1.03);
  CAPTURE(skew, error);
  FakePlatter disk({.skew_turns = skew});
  wal::Geometry geometry = wal::calibrate(disk, disk, 20s).geometry.value();
  geometry.track_bytes *= error;
  geometry.period *= 1 + (error - 1) / 10;
  wal::TimedStore log(disk, disk, geometry, kTimedLogId);
  const Nanos started = disk.now();
  constexpr unsigned kWrites = 3000;
  for (unsigned write = 0; write < kWrites; ++write) put_page(log, write / 16, 1);
  CHECK(kWrites / Seconds(disk.now() - started).count() > 650);
}

}  // namespace
}  // namespace walprobe::testing
