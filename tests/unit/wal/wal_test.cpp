#include <latch>
#include <mutex>

#include "checkpoint/session.hpp"
#include "os/processes/threads.hpp"
#include "recovery/read_back.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/fake_disk.hpp"
#include "tests/support/simulated_clock.hpp"
#include "wal/reader.hpp"
#include "wal/segment_store.hpp"

namespace walprobe::testing {
namespace {

using Trace = std::vector<std::string>;

struct WalRig {
  explicit WalRig(const wal::LogOptions& options = {},
                  const wal::SegmentOptions& segments = {.segment_bytes = 256 * kKiB})
      : store(disk, segments), log(store, clock, options), segment_bytes(segments.segment_bytes) {}

  // The calls that one commit makes: "pwrite 2+3" is three pages from the third.
  Trace commit(std::uint64_t bytes) {
    const auto calls = record_calls(disk);
    session.commit({bytes});
    disk.before_call = nullptr;
    Trace trace;
    for (const DiskCall& call : *calls) {
      trace.push_back(call.name);
      if (call.bytes > 0)
        trace.back() += " " + std::to_string(call.offset / kPageBytes) + "+" +
                        std::to_string(call.bytes / kPageBytes);
    }
    return trace;
  }

  ReadBack read_back() {
    wal::SegmentSource source(disk, segment_bytes);
    return recovery::read_back(source, log.id(), store.oldest_page(), log.flushed(), "fake");
  }

  FakeClock clock;
  FakeDisk disk;
  wal::SegmentStore store;
  wal::Log log;
  checkpoint::Session session{log, 0};
  std::uint64_t segment_bytes;
};

TEST_CASE("a segment is zero-filled and durably renamed before its first commit", "[wal]") {
  CHECK(WalRig().commit(512) == Trace{"open", "pwritev 0+32", "fsync", "open", "fsync", "rename",
                                      "open", "fsync", "fsync", "open", "pwrite 0+1", "fdatasync"});
}

TEST_CASE("the last page is rewritten, and adjacent pages go in one call", "[wal]") {
  WalRig rig;
  rig.commit(512);
  CHECK(rig.commit(512) == Trace{"pwrite 0+1", "fdatasync"});
  CHECK(rig.commit(20'000) == Trace{"pwrite 0+3", "fdatasync"});
  rig.store.set_policy(wal::policy_of(SyncMethod::fsync));
  CHECK(rig.commit(512) == Trace{"pwrite 2+1", "fsync"});
  rig.store.set_policy(wal::policy_of(SyncMethod::open_datasync));
  CHECK(rig.commit(512) == Trace{"pwrite 2+1"});
}

TEST_CASE("the write paths differ in their calls across the ring's wrap", "[wal]") {
  const auto across_wrap = [](WritePath path) {
    WalRig rig({.ring = {.pages = 4, .path = path}});
    rig.commit(2 * wal::kPayloadBytes + 100);
    return rig.commit(2 * wal::kPayloadBytes);
  };
  CHECK(across_wrap(WritePath::page) ==
        Trace{"pwrite 2+1", "pwrite 3+1", "pwrite 4+1", "fdatasync"});
  CHECK(across_wrap(WritePath::multipage) == Trace{"pwrite 2+2", "pwrite 4+1", "fdatasync"});
  CHECK(across_wrap(WritePath::vectored) == Trace{"pwritev 2+3", "fdatasync"});
}

TEST_CASE("a finished segment is synced before the next is opened", "[wal]") {
  WalRig rig;
  rig.store.prepare(512 * kKiB);
  rig.commit(31 * wal::kPayloadBytes + 100);
  CHECK(rig.commit(wal::kPayloadBytes) ==
        Trace{"pwrite 31+1", "fdatasync", "open", "pwrite 0+1", "fdatasync"});
}

TEST_CASE("a flush larger than the staging buffer reads back whole", "[wal]") {
  WalRig rig({.ring = {.pages = 300}}, {.segment_bytes = kMiB, .most_segments = 8});
  for (int commit = 0; commit < 3; ++commit) rig.commit(1'500'000);
  CHECK(rig.read_back().commits == 3);
}

TEST_CASE("the reader stops at the true end of a recycled segment", "[wal]") {
  WalRig rig(
      {},
      {.segment_bytes = 32 * kKiB, .most_segments = 2, .when_full = wal::WhenFull::reuse_oldest});
  // Whole pages, so that old records begin exactly where the next new one would.
  for (int commit = 0; commit < 9; ++commit) rig.commit(wal::kPayloadBytes);
  REQUIRE(rig.disk.list() == Trace{wal::segment_name(1), wal::segment_name(2)});
  wal::SegmentSource source(rig.disk, 32 * kKiB);
  wal::Reader reader(source, rig.log.id(), wal::start_of(4));
  while (reader.next()) continue;
  CHECK(reader.position() == rig.log.end());
  CHECK(!wal::Reader(source, rig.log.id() + 1, wal::start_of(4)).next());
}

TEST_CASE("a full log is an error and not an overwrite", "[wal]") {
  WalRig rig({}, {.segment_bytes = 32 * kKiB, .most_segments = 2});
  rig.commit(60'000);
  CHECK_THROWS_AS(rig.session.commit({20'000}), MeasureError);
  CHECK(rig.read_back().commits == 1);
}

TEST_CASE("the first failed sync is final", "[wal]") {
  WalRig rig;
  rig.commit(512);
  rig.disk.before_call = [](const DiskCall& call) {
    if (call.name == "fdatasync") throw IoError(EIO, call.name, call.file);
  };
  CHECK_THROWS_AS(rig.session.commit({}), IoError);
  const auto calls = record_calls(rig.disk);
  CHECK_THROWS_AS(rig.session.commit({}), IoError);
  CHECK(calls->empty());
}

TEST_CASE("reading back notices a damaged page", "[wal]") {
  WalRig rig;
  for (int commit = 0; commit < 40; ++commit) rig.commit(512);
  CHECK(rig.read_back().commits == 40);
  rig.disk.open(wal::segment_name(0), {})->write_at(kPageBytes + 900, bytes_of(std::uint64_t{0}));
  CHECK_THROWS_AS(rig.read_back(), MeasureError);
}

TEST_CASE("commit_delay is slept only with commit_siblings others active", "[wal]") {
  WalRig rig({.commit_delay = 3ms, .commit_siblings = 2});
  const Nanos start = rig.clock.now();
  const wal::Log::Transaction first(rig.log);
  rig.commit(512);
  CHECK(rig.clock.now() == start);
  const wal::Log::Transaction second(rig.log);
  rig.commit(512);
  CHECK(rig.clock.now() == start + 3ms);
}

TEST_CASE("those who arrive during a flush share the next", "[wal][threads]") {
  constexpr unsigned kClients = 8;
  WalRig rig;
  rig.commit(512);
  rig.log.take_counters();
  // The first flush lasts until every client has its record in the ring.
  std::latch first_flush(1);
  std::latch inserted(kClients);
  std::once_flag once;
  rig.disk.before_call = [&](const DiskCall&) {
    std::call_once(once, [&] { first_flush.count_down(); });
    inserted.wait();
  };
  std::atomic<bool> stop = false;
  os::run_together(
      kClients, stop, [] {},
      [&](unsigned client) {
        if (client > 0) first_flush.wait();
        const wal::Lsn end = rig.log.append(wal::RecordKind::filler, {});
        inserted.count_down();
        rig.log.flush(end);
      });
  CHECK(rig.log.take_counters().flushes.count() == 2);
}

TEST_CASE("a commit that needs a segment waits for one rename, and not for all", "[wal][threads]") {
  SimulatedClock clock;
  FakeDisk disk;
  wal::SegmentStore store(disk, {.segment_bytes = kMiB, .most_segments = 20});
  const std::vector<std::byte> page(kPageBytes);
  const std::array<Bytes, 1> parts{page};
  constexpr wal::PageNumber kPerSegment = kMiB / kPageBytes;
  store.write(9 * kPerSegment, parts);
  disk.before_call = [&](const DiskCall& call) {
    if (call.name == "rename") clock.sleep_for(10ms);
  };
  os::Task recycling([&] { store.release_before(9 * kPerSegment); }, [] {});
  clock.sleep_for(1ms);
  const Nanos began = clock.now();
  store.write(10 * kPerSegment, parts);
  CHECK(clock.now() - began <= 10ms);
  recycling.finish();
}

TEST_CASE("64 clients finish with a ring smaller than one transaction", "[wal][threads]") {
  const unsigned slots = GENERATE(0U, 1U, 8U, 32U);
  WalRig rig({.ring = {.pages = 2}, .slots = slots}, {.segment_bytes = kMiB, .most_segments = 100});
  std::atomic<bool> stop = false;
  os::run_together(
      64, stop, [] {},
      [&](unsigned client) {
        checkpoint::Session session(rig.log, client);
        for (int commit = 0; commit < 2; ++commit) session.commit({30'000, 40});
      });
  CHECK(rig.log.take_counters().ring_full_writes > 0);
  CHECK(rig.read_back().commits == 128);
}

}  // namespace
}  // namespace walprobe::testing
