#include "checkpoint/checkpointer.hpp"

#include <algorithm>

#include "tests/support/catch.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/fake_disk.hpp"
#include "wal/segment_store.hpp"

namespace walprobe::testing {
namespace {

struct TimedCall {
  DiskCall call;
  Seconds at;
};

// A hundred dirty pages in four files, and a timeout of 100 seconds.
struct CheckpointRig {
  CheckpointRig() {
    for (checkpoint::PageId page = 0; page < shape.pages; ++page) pool.rewrite(page);
  }

  checkpoint::CheckpointStats run(std::string_view schedule, Nanos fsync_cost = 0ns) {
    const Nanos start = clock.now();
    disk.before_call = [&, start, fsync_cost](const DiskCall& call) {
      calls.push_back({call, clock.now() - start});
      if (call.name == "fsync" && call.file.starts_with("relation")) clock.sleep_for(fsync_cost);
      if (on_call) on_call(call);
    };
    return checkpointer.run(
        *std::ranges::find(checkpoint::all_schedules(), schedule, &checkpoint::Schedule::name),
        pacing);
  }

  std::vector<TimedCall> on_relations(std::string_view name) const {
    std::vector<TimedCall> found;
    std::ranges::copy_if(calls, std::back_inserter(found), [&](const TimedCall& made) {
      return made.call.name == name && made.call.file.starts_with("relation");
    });
    return found;
  }

  bool wrote_in_order() const {
    return std::ranges::is_sorted(on_relations("pwrite"), {}, [](const TimedCall& made) {
      return std::pair(made.call.file, made.call.offset);
    });
  }

  FakeClock clock;
  FakeDisk disk;
  wal::SegmentStore store{disk, {.segment_bytes = kMiB}};
  wal::Log log{store, clock, {}};
  checkpoint::RelationShape shape = checkpoint::create_relations(disk, {100, 25}, log.id());
  checkpoint::BufferPool pool{log, shape.pages, true};
  checkpoint::Checkpointer checkpointer{log, pool, disk, shape, clock};
  checkpoint::Pacing pacing{.timeout = 100s, .completion_target = 0.7};
  std::vector<TimedCall> calls;
  std::function<void(const DiskCall&)> on_call;
};

TEST_CASE_METHOD(CheckpointRig, "today's schedule sorts, paces, hints and then syncs",
                 "[checkpoint]") {
  const auto stats = run("postgres");
  CHECK(wrote_in_order());
  CHECK(on_relations("pwrite").at(50).at.count() == Approx(35).margin(0.2));
  CHECK(Seconds(stats.write).count() == Approx(69.3).margin(0.2));
  const auto hints = on_relations("sync_file_range");
  CHECK(hints.size() == 7);  // Batches of 32 pages, split at the ends of files.
  CHECK(hints.front().call.bytes == 25 * kPageBytes);
  CHECK(on_relations("fsync").size() == 4);
  CHECK(calls.back().call.file == "control");
  CHECK(checkpoint::read_control(disk)->redo == checkpointer.redo());
}

TEST_CASE_METHOD(CheckpointRig, "classic neither sorts nor hints", "[checkpoint]") {
  const auto stats = run("classic", 2s);
  CHECK(!wrote_in_order());
  CHECK(on_relations("sync_file_range").empty());
  CHECK(stats.sync == 8s);
  CHECK(stats.longest_fsync == 2s);
}

TEST_CASE_METHOD(CheckpointRig, "smooth starts slower and meets the stock line at its threshold",
                 "[checkpoint]") {
  run("smooth");
  const auto writes = on_relations("pwrite");
  CHECK(writes.at(15).at.count() == Approx(15 * 1.1).margin(0.3));
  CHECK(writes.at(30).at.count() == Approx(21).margin(0.3));
  CHECK(writes.at(80).at.count() == Approx(56).margin(0.3));
}

TEST_CASE("fsync_backoff rests only after a slow fsync, and not once it is late", "[checkpoint]") {
  CHECK(CheckpointRig().run("fsync_backoff", 500ms).sync == 2s);
  CHECK(CheckpointRig().run("fsync_backoff", 2s).sync == 14s);
  CHECK(CheckpointRig().run("fsync_backoff", 15s).sync == 70s);
}

TEST_CASE_METHOD(CheckpointRig, "fsync_spread ends its writes early and naps between fsyncs",
                 "[checkpoint]") {
  const auto stats = run("fsync_spread");
  CHECK(Seconds(stats.write).count() == Approx(62.4).margin(0.2));
  CHECK(stats.sync == 300ms);
}

TEST_CASE_METHOD(CheckpointRig, "interleaved syncs each file before it writes the next",
                 "[checkpoint]") {
  const auto stats = run("interleaved");
  CHECK(on_relations("fsync").at(0).at < on_relations("pwrite").at(25).at);
  CHECK(stats.files_synced == 4);
  CHECK(stats.sync == 0s);
}

TEST_CASE_METHOD(CheckpointRig, "chunked syncs a file after so many bytes", "[checkpoint]") {
  pacing.parameters.chunk_bytes = 10 * kPageBytes;
  run("chunked");
  CHECK(on_relations("fdatasync").size() == 8);
}

TEST_CASE_METHOD(CheckpointRig, "a checkpoint that is behind on WAL does not nap", "[checkpoint]") {
  pacing.log_budget_bytes = 100 * kPageBytes;
  checkpoint::PageId next = 0;
  on_call = [&](const DiskCall& call) {
    if (call.name == "pwrite" && call.file.starts_with("relation")) pool.update(next++);
  };
  CHECK(run("postgres").write == 0s);
}

TEST_CASE_METHOD(CheckpointRig, "a cancelled checkpoint leaves the control file alone",
                 "[checkpoint]") {
  on_call = [&](const DiskCall& call) {
    if (call.name == "sync_file_range") checkpointer.cancel();
  };
  CHECK(run("postgres").pages_written == 32);
  CHECK(checkpoint::read_control(disk)->redo == 0);
}

TEST_CASE_METHOD(CheckpointRig, "only the first change after a checkpoint logs an image",
                 "[checkpoint]") {
  pool.update(3);
  CHECK(pool.full_page_images() == 0);
  run("postgres");
  pool.update(3);
  pool.update(3);
  CHECK(pool.full_page_images() == 1);
}

TEST_CASE("schedule parameters are set by name and scale with time", "[checkpoint]") {
  ScheduleParameters parameters;
  set_parameter(parameters, "backoff_threshold=2s");
  set_parameter(parameters, "file_size = 800MB");
  const ScheduleParameters scaled = scaled_down(parameters, 100);
  CHECK(scaled.backoff_threshold.count() == Approx(0.02));
  CHECK(scaled.file_bytes == 8 * kMiB);
  CHECK(scaled.spread_share == parameters.spread_share);
  CHECK_THROWS_AS(set_parameter(parameters, "nap"), UsageError);
}

}  // namespace
}  // namespace walprobe::testing
