#include <cmath>
#include <set>

#include "checkpoint/control.hpp"
#include "database/clock_pool.hpp"
#include "database/dry_run.hpp"
#include "database/modelled_volume.hpp"
#include "database/play.hpp"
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

TEST_CASE("the pool keeps a page that is used often, and gives up a dirty one that is not",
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
  // Some that are written last are not changed again before the next checkpoint begins.
  CHECK(heavy.total().page_writes() == Approx(0.965 * 30'000).epsilon(0.02));
  CHECK(heavy.total().images == Approx(30'000).epsilon(0.01));
  CHECK(heavy.at(0s).images > 1000 * heavy.at(29s).images);
  CHECK(cycle_of(model, 10, {.full_page_writes = false}).total().images == 0);
}

TEST_CASE("beyond the pool the bgwriter writes what it may, and the backends the rest",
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

TEST_CASE("vacuum writes again a minute's new pages, but for those still in the pool",
          "[database]") {
  Settings settings;
  settings.shared_buffers_bytes = 12'000 * kPageBytes;
  const auto burst_at = [&](double rate, Seconds interval) {
    const DatabaseModel inserts{.commits_per_second = 100,
                                .checkpoint_interval = interval,
                                .record_bytes_per_commit = 6000,
                                .new_pages_per_commit = 1,
                                .pool_pages = 12'000};
    return cycle_of(inserts, rate, settings).burst().pages;
  };
  CHECK(burst_at(200, 30s) == Approx(200 * 30.0).epsilon(0.01));
  CHECK(burst_at(400, 30s) == Approx(400 * 30.0 + (400 * 60 - 12'000)).epsilon(0.01));
  // The kernel writes back twice in such a cycle, and a visit may fall in either.
  CHECK(burst_at(400, 70s) == Approx(400 * 70.0 + 2 * (400 * 60 - 12'000)).epsilon(0.01));
}

TEST_CASE("a database of 1 TB fares as a small one of the same shape does", "[database]") {
  const auto shares = [](double scale) {
    const database::DryRun run =
        database::dry_run(evenly_used(16'000 * scale, 4000 * scale), {}, 300 * scale);
    return std::pair(run.misses_per_commit, run.evictions_per_second / (300 * scale));
  };
  CHECK(shares(8000).first == Approx(0.75).epsilon(0.03));
  CHECK(shares(8000).second == Approx(shares(1).second).epsilon(0.05));
}

TEST_CASE("the WAL forces a checkpoint, and hurries one while images come fast", "[database]") {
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
  CHECK(cycle.draw(0s, random).wal_bytes < 200 * kKiB);
  CHECK(cycle.mean().record_bytes == Approx(6e6));
}

TEST_CASE("a long stretch lasts 35 s, with a burst as large as the kernel lets it grow",
          "[database]") {
  DatabaseModel model = evenly_used(1e7, std::nullopt);
  model.new_pages_per_commit = 1;
  model.checkpoint_interval = GENERATE(7s, 30s, 300s);
  const database::Cycle cycle = cycle_of(model, 100);
  const database::Stretch stretch = long_stretch(cycle);
  CHECK(stretch.lead_in + stretch.timed >= 35s);
  CHECK(stretch.lead_in + stretch.timed <= 41s);
  const double usual = 100 * std::min<Seconds>(model.checkpoint_interval, 30s).count();
  CHECK(stretch.cycle.burst().pages == Approx(usual));
  CHECK(long_stretch(cycle, 70s).cycle.burst().pages ==
        Approx(usual * (cycle.length > 70s ? 2 : 1)));
}

TEST_CASE("a modelled volume holds a load that its caps have room for, and no more", "[database]") {
  const auto holds_on = [](const DatabaseModel& model, DiskUse caps, Micros sync = 1ms) {
    return holds({sync, {caps, 1s}}, long_stretch(cycle_of(model, 300)), 20ms);
  };
  // A sync for each commit, and a page in nine tenths of the time.
  DatabaseModel model = evenly_used(1e7, std::nullopt);
  CHECK(holds_on(model, {700}));
  CHECK_FALSE(holds_on(model, {500}));
  CHECK_FALSE(holds_on(model, {{}, 10e6}));
  CHECK_FALSE(holds_on(model, {}, 12ms));
  model.page_reads_per_second = 100;
  CHECK_FALSE(holds_on(model, {700}));
  CHECK(holds_on(model, {1100}));
  // 9,000 scattered pages at once take ten seconds.
  model.bulk_pages_per_commit = 1;
  CHECK_FALSE(holds_on(model, {1500}));
}

TEST_CASE("a play makes the calls of its cycle, with no neighbours but its own",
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
  database::Cycle cycle = database::steady_cycle(
      {.record_bytes = 4e5, .checkpointer = {100, 100}, .backends = {40, 40}, .new_pages = 30}, 2s);
  cycle.commits_per_second = 50;
  cycle.clients = 4;
  cycle.share_in_transactions = 0.5;
  cycle.waited_reads_per_second = 50;
  cycle.other_reads_per_second = 100;
  database::Play play({clock, log, store, sessions, tables}, cycle, {.until = 2s});
  experiment::Arrivals(50, 1, 2s).take_turn(clock, {.clients = 4}, 2s,
                                            [&](unsigned client) { play.transact(client); });
  const database::Played played = play.finish();

  CHECK(played.checkpoints.at(0).pages_written == Approx(200).margin(1));
  CHECK(calls["sync_file_range relation.0"] == Approx(200).margin(1));
  CHECK(calls["pwrite relation.0"] == Approx(280).epsilon(0.1));
  CHECK(calls["pwrite growth"] == Approx(60).epsilon(0.25));
  CHECK(calls["pread relation.0"] == Approx(300).epsilon(0.15));
  CHECK(static_cast<double>(log.end()) == Approx(8e5).epsilon(0.05));
  CHECK(*offsets.rbegin() - *offsets.begin() > 900 * kPageBytes);
}

}  // namespace
}  // namespace walprobe::testing
