#include <csignal>

#include "recovery/powercut_files.hpp"
#include "recovery/powercut_verifier.hpp"
#include "recovery/powercut_writer.hpp"
#include "reports/json/json.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/fake_disk.hpp"

namespace walprobe::testing {
namespace {

// A writer on the in-memory disk, and its witness.
class RehearsedCut {
 public:
  explicit RehearsedCut(std::uint64_t seed, SyncMethod method = SyncMethod::fdatasync,
                        unsigned clients = 1)
      : disk(seed),
        writer_(disk, clock_,
                {.boot_id = "first",
                 .method = method,
                 .clients = clients,
                 .settings = {.shared_buffers_bytes = 128 * kKiB, .wal_segment_bytes = kMiB}},
                seed, recovery::kLeastPowercutBytes) {}

  // The power goes some calls after that many commits. A host that has gone says nothing more.
  void run_until_cut(std::size_t commits, std::uint64_t calls = 0) {
    CHECK_THROWS_AS(writer_.run(
                        {},
                        [&](const std::string& line) {
                          if (lines.size() == commits) disk.lose_power_after(calls);
                          if (!line.starts_with("end")) lines.push_back(line);
                        },
                        codec::kLogHeader),
                    IoError);
    disk.reboot();
  }
  void run_until_signal(std::size_t commits) {
    CHECK_THROWS_AS(writer_.run(
                        {},
                        [&](const std::string& line) {
                          lines.push_back(line);
                          if (lines.size() == commits) throw Interrupted(SIGTERM);
                        },
                        codec::kLogHeader),
                    Interrupted);
  }

  PowercutResult verify(const recovery::CutClaim& claim = {"second"}) {
    std::size_t at = 0;
    recovery::AckReader acks(
        [&] {
          return at < lines.size() ? std::optional<std::string_view>(lines[at++]) : std::nullopt;
        },
        "log", codec::kLogHeader);
    return recovery::verify_powercut(disk, acks, claim);
  }

  FakeDisk disk{1};
  std::vector<std::string> lines;

 private:
  FakeClock clock_;
  recovery::PowercutWriter writer_;
};

TEST_CASE("an honest disk survives a cut at any call, under each method", "[powercut][threads]") {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    RehearsedCut cut(seed, all_values<SyncMethod>().at(seed % 4),
                     1 + static_cast<unsigned>(random.below(8)));
    cut.run_until_cut(1 + random.below(400), random.below(20));
    const PowercutResult result = cut.verify();
    CHECK(result.result == PowercutOutcome::survived);
    CHECK(result.cut == CutKind::host);
    CHECK(result.commits_recovered == cut.lines.size() - 1);
  }
}

TEST_CASE("a log whose syncs do nothing is found out", "[powercut][threads]") {
  RehearsedCut cut(1);
  cut.disk.ignores_sync = [](const DiskCall&) { return true; };
  cut.run_until_cut(200);
  const PowercutResult result = cut.verify();
  CHECK(result.result == PowercutOutcome::lost);
  CHECK(result.commits_lost > 0);
  CHECK(result.commits_lost + result.commits_recovered == result.commits_acknowledged);
  CHECK(result.work_lost > 0s);
}

TEST_CASE("pages that a checkpoint left behind are found, though the log is whole",
          "[powercut][threads]") {
  FakeDisk disk;
  FakeClock clock;
  const checkpoint::RelationShape shape = checkpoint::create_relations(disk, {.pages = 2}, 9);
  std::vector<std::byte> old(kPageBytes);
  disk.open("relation.0", {})->read_at(0, old);
  wal::SegmentStore store(disk, {.segment_bytes = kMiB});
  wal::Log log(store, clock, {.ring = {.log_id = 9}});
  checkpoint::BufferPool pool(log, shape.pages, true);
  const wal::Lsn changed = pool.update(0);
  checkpoint::Checkpointer(log, pool, disk, shape, clock).run(checkpoint::todays_schedule(), {});

  const bool torn = GENERATE(false, true);
  disk.open("relation.0", {})->write_at(0, Bytes(old).first(torn ? 512 : kPageBytes));
  const PowercutRun run{.id = recovery::run_id_of(9), .settings = {.wal_segment_bytes = kMiB}};
  std::vector lines{ack_line(run, recovery::Ack{1, changed, 0, changed}),
                    recovery::header_line(run, codec::kLogHeader)};
  std::size_t left = lines.size();
  recovery::AckReader acks(
      [&] { return left > 0 ? std::optional<std::string_view>(lines[--left]) : std::nullopt; },
      "log", codec::kLogHeader);
  const PowercutResult result = recovery::verify_powercut(disk, acks, {.device_cut = true});
  CHECK(result.result == PowercutOutcome::lost);
  CHECK(result.commits_lost == 1);
  CHECK(result.pages_torn == (torn ? 1U : 0U));
  CHECK(result.pages_stale == (torn ? 0U : 1U));
}

TEST_CASE("without evidence of a cut, nothing lost is no pass", "[powercut][threads]") {
  RehearsedCut cut(2);
  SECTION("the writer was killed") {
    cut.run_until_cut(20);
    CHECK(cut.verify({"first"}).result == PowercutOutcome::no_cut);
    CHECK(cut.verify({}).result == PowercutOutcome::no_cut);
    CHECK(cut.verify({"first", true}).result == PowercutOutcome::survived);
  }
  SECTION("the writer ended cleanly, and either the witness or the disk knows") {
    cut.run_until_signal(20);
    if (GENERATE(false, true)) {
      cut.lines.pop_back();
    } else {
      cut.disk.remove(recovery::kStoppedMarker);
    }
    CHECK(cut.verify({"second", true}).result == PowercutOutcome::no_cut);
  }
}

}  // namespace
}  // namespace walprobe::testing
