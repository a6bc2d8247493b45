#include <cmath>
#include <set>

#include "checkpoint/control.hpp"
#include "database/clock_pool.hpp"
#include "database/cycle_runner.hpp"
#include "database/dry_run.hpp"
#include "database/modelled_volume.hpp"
#include "experiment/arrivals.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fake_disk.hpp"
#include "tests/support/simulated_clock.hpp"

namespace walprobe::testing {
namespace {

using database::Work;

// Each commit changes one page among `pages`.
DatabaseModel evenly_used(double pages, std::optional<double> pool_pages) {
  return {.commits_per_second = 100,
          .checkpoint_interval = 30s,
          .record_bytes_per_commit = 200,
          .pages_per_commit = 1,
          .hot_pages = pages,
          .pool_pages = pool_pages};
}

database::Cycle cycle_of(const DatabaseModel& model, double rate, const Settings& settings = {}) {
  return database::dry_run(model, settings, rate).cycle;
}

TEST_CASE("the pool keeps a page that is used often, and evicts a dirty one that is not",
          "[database]") {
  database::ClockPool pool(3);
  CHECK(pool.touch(1, true).missed);
  std::vector<std::uint64_t> written;
  for (std::uint64_t page = 10; page < 20; ++page) {
    CHECK(pool.touch(2, true).missed == (page == 10));
    CHECK_FALSE(pool.touch(2, false).missed);
    if (const auto victim = pool.touch(page, false).dirty_victim) written.push_back(*victim);
  }
  CHECK(written == std::vector<std::uint64_t>{1});
  CHECK(pool.begin_checkpoint() == std::vector<std::uint64_t>{2});
  CHECK(pool.write_for_checkpoint(2));
  CHECK(pool.begin_checkpoint().empty());
}

TEST_CASE("a page that is changed again is written once, and logged whole once", "[database]") {
  const DatabaseModel model = evenly_used(30'000, std::nullopt);
  CHECK(cycle_of(model, 10).mean().page_writes() == Approx(10).epsilon(0.03));
  const database::Cycle heavy = cycle_of(model, 10'000);
  // Some of the pages that a checkpoint writes last are not changed again before the next begins.
  CHECK(heavy.total().page_writes() == Approx(0.965 * 30'000).epsilon(0.02));
  CHECK(heavy.total().images == Approx(30'000).epsilon(0.01));
  CHECK(heavy.at(0s).images > 1000 * heavy.at(29s).images);
  CHECK(cycle_of(model, 10, {.full_page_writes = false}).total().images == 0);
}

TEST_CASE("the bgwriter writes evicted pages up to its limit, and backends write the rest",
          "[database]") {
  const DatabaseModel model = evenly_used(1e7, 4000);
  const Work light = cycle_of(model, 400).mean();
  CHECK(light.bgwriter.pages > 200);
  CHECK(light.backends.pages < 1);
  const Work heavy = cycle_of(model, 2000).mean();
  CHECK(heavy.bgwriter.pages == Approx(500));
  CHECK(heavy.page_writes() == Approx(2000).epsilon(0.03));
  CHECK(heavy.backends.pages > 1300);
  CHECK(cycle_of(model, 2000, {.bgwriter_lru_maxpages = 1000}).mean().backends.pages == 0);
  CHECK(database::dry_run(model, {}, 400).misses_per_commit == Approx(1).epsilon(0.02));
}

DatabaseModel inserts(double pool_pages, Seconds interval = 30s) {
  return {.commits_per_second = 100,
          .checkpoint_interval = interval,
          .record_bytes_per_commit = 6000,
          .new_pages_per_commit = 1,
          .data_pages = 1e7,
          .pool_pages = pool_pages};
}

Settings with_pool_of(std::uint64_t pages) { return {.shared_buffers_bytes = pages * kPageBytes}; }

TEST_CASE("vacuum writes each new page once, at its cost limit, at any checkpoint interval",
          "[database]") {
  const database::Cycle cycle =
      cycle_of(inserts(20'000, GENERATE(5s, 30s, 300s)), 400, with_pool_of(20'000));
  CHECK(cycle.mean().vacuumed == Approx(400).epsilon(0.02));
  const database::Cycle tested = long_period(cycle).cycle;
  CHECK(tested.mean().vacuumed == Approx(400).epsilon(0.02));
  CHECK(tested.at(0s).vacuumed == database::kVacuumPagesPerSecond);
  CHECK(tested.at(tested.length / 5).vacuumed == 0);
  // This pool can hold a fifth of the table, so no new page is evicted before vacuum reaches it.
  CHECK(cycle_of(inserts(3e6), 400, with_pool_of(3'000'000)).mean().vacuumed == 0);
}

TEST_CASE("a new page reaches the disk as zeros only if it stays in the pool", "[database]") {
  CHECK(cycle_of(inserts(20'000), 400, with_pool_of(20'000)).mean().new_pages == Approx(400));
  CHECK(cycle_of(inserts(3000), 400, with_pool_of(3000)).mean().new_pages == Approx(100));
  // For a COPY, only the 16 MiB in its ring buffer reach the disk as zeros.
  DatabaseModel copy = evenly_used(1e6, std::nullopt);
  copy.bulk_pages_per_commit = copy.copied_pages_per_commit = 10;
  CHECK(cycle_of(copy, 100, {.backend_flush_after_bytes = 256 * kKiB}).burst().pages ==
        Approx(2048));
}

TEST_CASE("with checksums or wal_log_hints, hinted and vacuumed pages log images", "[database]") {
  const auto wal_of = [](const DatabaseModel& model, const Settings& settings) {
    const database::Cycle cycle = cycle_of(adapted_to(model, {}, settings), 100, settings);
    return cycle.wal_bytes(cycle.mean());
  };
  const Settings with = GENERATE(Settings{.wal_log_hints = true}, Settings{.data_checksums = true});
  CHECK(wal_of(inserts(16'384), with) - wal_of(inserts(16'384), {}) ==
        Approx(100 * kUsualImageBytes).epsilon(0.02));
  DatabaseModel hinted = evenly_used(1e9, std::nullopt);
  hinted.image_share = 0.25;
  CHECK(wal_of(hinted, with) - wal_of(hinted, {}) == Approx(75 * kUsualImageBytes).epsilon(0.02));
}

TEST_CASE("all WAL goes to new segments, until pg_wal has been filled far enough", "[database]") {
  // The load writes 4 MB of WAL a second, and at most 60 s of that is in use at once.
  DatabaseModel model = evenly_used(1e9, std::nullopt);
  const auto new_bytes = [&](const Settings& settings) {
    const database::NewSegments made = long_period(cycle_of(model, 500, settings)).new_segments();
    CHECK(made.bytes_each <= settings.wal_segment_bytes);
    return static_cast<double>(made.count * made.bytes_each);
  };
  CHECK(new_bytes({}) == Approx(30 * 4e6).epsilon(0.01));
  CHECK(new_bytes({.min_wal_bytes = 512 * kMiB}) == Approx(30 * 4e6).epsilon(0.01));
  CHECK(new_bytes({.min_wal_bytes = 512 * kMiB, .wal_is_filled = true}) == 0);
  CHECK(new_bytes({.min_wal_bytes = 128 * kMiB, .wal_is_filled = true}) ==
        Approx(15 * 4e6).epsilon(0.1));
  CHECK(new_bytes({.wal_recycle = false, .min_wal_bytes = 512 * kMiB, .wal_is_filled = true}) > 0);
  CHECK(new_bytes({.wal_init_zero = false}) == 0);
  model.source = "built_in";
  CHECK(new_bytes({}) == 0);
}

TEST_CASE("a database of 1 TB behaves like a small one with the same proportions", "[database]") {
  const auto shares = [](double scale) {
    const database::DryRun run =
        database::dry_run(evenly_used(16'000 * scale, 4000 * scale), {}, 300 * scale);
    return std::pair(run.misses_per_commit, run.evictions_per_second / (300 * scale));
  };
  CHECK(shares(8000).first == Approx(0.75).epsilon(0.03));
  CHECK(shares(8000).second == Approx(shares(1).second).epsilon(0.05));
}

TEST_CASE("the WAL forces a checkpoint, and speeds it up while many images are logged",
          "[database]") {
  DatabaseModel model = evenly_used(10'000, std::nullopt);
  model.checkpoint_wal_bytes = 60e6;
  const database::Cycle cycle = cycle_of(model, 1000);
  CHECK(cycle.length < 15s);
  CHECK(cycle.wal_bytes(cycle.total()) == Approx(60e6).epsilon(0.01));
  CHECK(cycle.between(0s, 1s).checkpointer.pages > 1.5 * cycle.mean().checkpointer.pages);
}

TEST_CASE("where transactions wait for every read, no query reads beside them", "[database]") {
  DatabaseModel model = evenly_used(30'000, std::nullopt);
  model.page_reads_per_second = 8.958996;
  model.waited_reads_per_commit = model.page_reads_per_second / *model.commits_per_second;
  for (int rate = 10; rate < 30; ++rate)
    CHECK(cycle_of(model, rate * 1.1).other_reads_per_second == 0);
}

TEST_CASE("a bulk load is a stream beside small commits", "[database]") {
  DatabaseModel model = evenly_used(1e6, std::nullopt);
  model.record_bytes_per_commit = 3e6;
  const database::Cycle cycle = cycle_of(model, 2);
  Random random(1);
  CHECK(cycle.commits_per_second == 10);
  CHECK(database::Transaction(cycle, 0s, random).wal_bytes() < 200 * kKiB);
  CHECK(cycle.mean().record_bytes == Approx(6e6));
}

TEST_CASE("a long test period lasts 35 s, with a burst as large as the kernel lets it grow",
          "[database]") {
  DatabaseModel model = evenly_used(1e7, std::nullopt);
  model.new_pages_per_commit = 1;
  model.checkpoint_interval = GENERATE(7s, 30s, 300s);
  const database::Cycle cycle = cycle_of(model, 100);
  const database::TestPeriod period = long_period(cycle);
  CHECK(period.lead_in + period.timed >= 35s);
  CHECK(period.lead_in + period.timed <= 41s);
  const double usual = 100 * std::min<Seconds>(model.checkpoint_interval, 30s).count();
  CHECK(period.cycle.burst().pages == Approx(usual));
  CHECK(long_period(cycle, 70s).cycle.burst().pages ==
        Approx(usual * (cycle.length > 70s ? 2 : 1)));
}

TEST_CASE("a modelled volume sustains a load only if it fits within the caps", "[database]") {
  const auto holds_on = [](const DatabaseModel& model, DiskUse caps, Micros sync = 1ms) {
    const Settings filled{.min_wal_bytes = kGiB, .wal_is_filled = true};
    return holds({sync, {caps, 1s}}, long_period(cycle_of(model, 300, filled)), 20ms);
  };
  // Each commit needs one sync and one page write. The pages are written in 90% of the interval.
  DatabaseModel model = evenly_used(1e7, std::nullopt);
  CHECK(holds_on(model, {700}));
  CHECK_FALSE(holds_on(model, {500}));
  CHECK_FALSE(holds_on(model, {{}, 10e6}));
  CHECK_FALSE(holds_on(model, {}, 12ms));
  model.page_reads_per_second = 100;
  CHECK_FALSE(holds_on(model, {700}));
  CHECK(holds_on(model, {1100}));
  // The bulk writes make a burst of 9,000 scattered pages, which blocks this volume for seconds.
  model.bulk_pages_per_commit = 1;
  CHECK_FALSE(holds_on(model, {1500}));
}

TEST_CASE("a commit waits behind one queue of a burst, and not behind all of it", "[database]") {
  // At 20,000 IOPS a burst of 45,000 scattered pages takes over a second, but one full queue of
  // them takes only 10 ms.
  DatabaseModel model = evenly_used(1e7, std::nullopt);
  model.bulk_pages_per_commit = 5;
  const database::TestPeriod period =
      long_period(cycle_of(model, 300, {.min_wal_bytes = kGiB, .wal_is_filled = true}));
  const database::Storage storage{1ms, {{20'000}, 1s}};
  CHECK(holds(storage, period, 30ms));
  CHECK_FALSE(holds(storage, period, 8ms));
  CHECK(split_of_lateness(storage, period, 8ms).value().bursts > 0.8);
}

TEST_CASE("a checkpointer that wakes late catches up, and syncs once in each cycle", "[database]") {
  const database::Cycle cycle = cycle_of(evenly_used(1e7, std::nullopt), 100);
  database::Pacer pacer(cycle, 0s, 60s);
  const Seconds nap = GENERATE(Seconds(0.1), Seconds(1.7));
  double pages = 0;
  std::vector<double> deadlines;
  for (Seconds now{}; !pacer.is_done(); now += nap) {
    const database::Pacer::Turn turn = pacer.wake_at(now);
    pages += turn.pages.pages;
    if (turn.sync_by) deadlines.push_back(std::round(turn.sync_by->count()));
  }
  CHECK(pages == Approx(2 * cycle.total().checkpointer.pages));
  CHECK(deadlines == std::vector<double>{30, 60, 90});
}

TEST_CASE("running a cycle makes its system calls, and adds no adjacent pages",
          "[database][threads]") {
  SimulatedClock clock;
  FakeDisk wal_disk;
  FakeDisk data_disk;
  wal::SegmentStore store(wal_disk,
                          {.segment_bytes = kMiB, .when_full = wal::WhenFull::reuse_oldest});
  wal::Log log(store, clock, {});
  std::deque<checkpoint::Session> sessions;
  for (unsigned client = 0; client < 4; ++client) sessions.emplace_back(log, client);
  const auto shape = checkpoint::create_relations(data_disk, {1000, 1000}, log.id());
  checkpoint::create_control(data_disk, {});
  database::Tables tables(data_disk, shape, true);

  std::mutex mutex;
  std::map<std::string, double> calls;
  std::set<std::uint64_t> offsets;
  data_disk.before_call = [&](const DiskCall& call) {
    const std::lock_guard lock(mutex);
    ++calls[call.name + " " + call.file];
    if (call.name == "pwrite" && call.file == "relation.0") offsets.insert(call.offset);
  };
  std::atomic<int> segments_removed = 0;
  wal_disk.before_call = [&](const DiskCall& call) {
    if (call.name == "unlink" && call.file == "new-segment") ++segments_removed;
  };
  database::Cycle cycle = database::steady_cycle(
      {.record_bytes = 4e5, .checkpointer = {100, 100}, .backends = {40, 40}, .new_pages = 30}, 2s);
  cycle.commits_per_second = 50;
  cycle.clients = 4;
  cycle.share_in_transactions = 0.5;
  cycle.waited_reads_per_second = 50;
  cycle.other_reads_per_second = 100;
  const bool backends_hint = GENERATE(false, true);
  cycle.backend_flush_after_bytes = backends_hint ? kPageBytes : 0;
  database::CycleRunner runner({clock, log, store, sessions, tables}, cycle,
                               {.until = 2s, .new_segments = {2, kMiB, 500ms, 1s}});
  experiment::Arrivals(50, 1, 2s).take_turn(clock, {.clients = 4}, 2s,
                                            [&](unsigned client) { runner.transact(client); });
  const database::CycleRunResult result = runner.finish();

  CHECK(result.checkpoints.at(0).pages_written == Approx(200).margin(1));
  CHECK(calls["sync_file_range relation.0"] ==
        Approx(backends_hint ? calls["pwrite relation.0"] : 200).margin(1));
  CHECK(segments_removed == 2);
  CHECK(calls["pwrite relation.0"] == Approx(280).epsilon(0.1));
  CHECK(calls["pwrite growth"] == Approx(60).epsilon(0.25));
  CHECK(calls["pread relation.0"] == Approx(300).epsilon(0.15));
  CHECK(static_cast<double>(log.end()) == Approx(8e5).epsilon(0.05));
  CHECK(*offsets.rbegin() - *offsets.begin() > 900 * kPageBytes);
}

}  // namespace
}  // namespace walprobe::testing
