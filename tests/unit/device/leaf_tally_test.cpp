#include "device/leaf_tally.hpp"

#include "tests/support/catch.hpp"

namespace walprobe::device {
namespace {

TEST_CASE("turns that the scheduler delayed do not make a flush look costly", "[device]") {
  LeafTally tally;
  for (int turn = 0; turn < 20; ++turn) {
    tally.add_synced({{}}, {{.flushes = 4, .flush_time = turn % 4 == 0 ? 0ms : 12ms}}, 2);
  }
  CHECK(tally.flushes_per_sync() == 2);
  CHECK(tally.flush_time() == 0us);
}

TEST_CASE("the cheaper half of a mirror gives the cost of a flush", "[device]") {
  LeafTally tally;
  tally.add_synced(
      {{}, {}}, {{.flushes = 100, .flush_time = 800ms}, {.flushes = 100, .flush_time = 3ms}}, 100);
  CHECK(tally.flush_time() == 30us);
}

TEST_CASE("a leaf that is sent no flush is not covered by its sibling's", "[device]") {
  LeafTally tally;
  tally.add_synced({{}, {}}, {{.flushes = 100, .flush_time = 800ms}, {}}, 100);
  CHECK(tally.flush_time() == 0us);
}

TEST_CASE("another process's writes and flushes are not taken for ours", "[device]") {
  LeafTally tally;
  for (const std::uint64_t others : {0U, 9000U, 0U}) {
    tally.add_unsynced({{}}, {{.sectors_written = others}}, kMiB);
    tally.add_synced({{}}, {{.flushes = others, .flush_time = 50ms}}, 100);
  }
  CHECK(tally.share_written() == 0);
  CHECK_FALSE(tally.flush_time());
}

}  // namespace
}  // namespace walprobe::device
