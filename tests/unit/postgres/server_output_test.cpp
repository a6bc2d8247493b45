#include <algorithm>

#include "postgres/statistics.hpp"
#include "postgres/turns.hpp"
#include "tests/support/catch.hpp"

namespace walprobe {
namespace {

// One client that commits every `cycle`, from `from` until `to`.
void commit_steadily(postgres::TurnTally& tally, unsigned client, Nanos from, Nanos to,
                     Nanos cycle) {
  for (Nanos end = from + cycle; end <= to; end += cycle) tally.add({client, end, cycle});
}

}  // namespace

TEST_CASE("pgbench's log lines are read, and those without a latency are not", "[postgres]") {
  const auto transaction = postgres::parse_transaction("3 17 8250 0 1700000000 250000 120");
  REQUIRE(transaction);
  CHECK(transaction->client == 3);
  CHECK(transaction->end == 1700000000s + 250ms);
  CHECK(transaction->latency == 8250us);
  CHECK_FALSE(postgres::parse_transaction("3 18 skipped 0 1700000000 250000 120"));
  CHECK_FALSE(postgres::parse_transaction("3 18 82"));
}

TEST_CASE("a turn's rate comes from whole cycles inside it", "[postgres]") {
  postgres::TurnTally tally({0ms, 300ms, 600ms}, 2);
  for (const unsigned client : {0U, 1U}) {
    commit_steadily(tally, client, client * 20ms, 320ms, 40ms);
    commit_steadily(tally, client, 320ms, 700ms, 10ms);
  }
  CHECK(tally.samples_of(0).per_second() == Approx(50));
  CHECK(tally.samples_of(1).per_second() == Approx(200));
}

TEST_CASE("a stall that outlasts a turn counts against it", "[postgres]") {
  postgres::TurnTally tally({0ms, 1000ms, 2000ms}, 1);
  commit_steadily(tally, 0, 0ms, 500ms, 1ms);
  tally.add({0, 2500ms, 2000ms});
  CHECK(tally.samples_of(0).per_second() == Approx(500).epsilon(0.02));
  CHECK(tally.samples_of(1).per_second() == 0);
  CHECK(tally.samples_of(0).latency.max() == 2000ms);

  experiment::Tally both;
  for (const std::size_t turn : {0U, 1U}) postgres::add_samples(tally.samples_of(turn), both);
  CHECK(both.rate().per_second.value() == Approx(250).epsilon(0.02));
}

TEST_CASE("a checkpoint's figures are read from the server's log", "[postgres]") {
  const auto figures = postgres::parse_checkpoint(
      "LOG:  checkpoint starting: force wait\n"
      "LOG:  checkpoint complete: wrote 512 buffers (3.1%), wrote 2 SLRU buffers; 0 WAL file(s) "
      "added, "
      "0 removed, 1 recycled; write=2.500 s, sync=0.250 s, total=2.8 s; sync files=7, "
      "longest=0.125 s, "
      "average=0.036 s\n");
  REQUIRE(figures);
  CHECK(figures->bytes_written == 4 * kMiB);
  CHECK(figures->write == 2500ms);
  CHECK(figures->sync == 250ms);
  CHECK(figures->files_synced == 7);
  CHECK(figures->longest_fsync == 125ms);
  CHECK_FALSE(postgres::parse_checkpoint("LOG:  checkpoint starting: time\n"));
}

}  // namespace walprobe
