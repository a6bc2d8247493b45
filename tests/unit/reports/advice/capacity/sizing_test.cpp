// What volume to buy.
#include "database/sizing.hpp"
#include "database/dry_run.hpp"
#include "reports/advice/capacity/sizing.hpp"
#include "reports/formats/render.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/unit/reports/advice/capacity/scattered_updates.hpp"
#include "workload/fit.hpp"

namespace walprobe::testing {
namespace {

Sizing sized(const WorkloadFile& file, const VolumeGoal& goal = {}) {
  return advice::size_volume(file, workload::settings_of(file), goal);
}

TEST_CASE("the volume to buy has room for the headroom, and little more", "[size]") {
  const Sizing sizing = sized(scattered_updates(400));
  // A sync, a page and four reads for each commit, at twice the peak and the model's margin.
  const double mean = 6 * 100 * 2 / kProvenShare;
  CHECK(sizing.need.caps.iops.value() > 0.95 * mean);
  CHECK(sizing.need.caps.iops.value() < 1.5 * mean);
  CHECK(sizing.operations.reads == Approx(4.0 / 6).margin(0.08));
  CHECK(contains(sizing.next, "more memory"));
  CHECK(sizing.wal.iops.value() < sizing.data.iops.value() / 3);
  CHECK(sizing.data.iops.value() < sizing.need.caps.iops.value());
}

TEST_CASE("a volume for more load holds less load too", "[size]") {
  // At the higher rate, the evictions of one burst cover so much of this small table that they
  // merge.
  WorkloadFile file{
      {.peak = {.commits = 450, .wal_bytes = 4.3e6, .page_writes = 550, .images = 530},
       .clients = 16,
       .checkpoint_interval = 30s,
       .server_settings = {{"shared_buffers", "128MB"}},
       .data_bytes = 340e6}};
  CHECK(sized(file, {.headroom = 3}).need.caps.iops.value() >=
        0.95 * sized(file, {.headroom = 2.1}).need.caps.iops.value());
}

TEST_CASE("where no IOPS will do, size says what would", "[size]") {
  WorkloadFile file = scattered_updates();
  SECTION("a sync that is too slow") {
    const VolumeNeed need = sized(file, {.sync_time = 15ms}).need;
    CHECK_FALSE((need.caps.iops || need.needed_clients));
    CHECK((need.needed_sync_time > 3ms && need.needed_sync_time < 5ms));
  }
  SECTION("too few connections") {
    file.clients = 1;
    const VolumeNeed need = sized(file, {.sync_time = 5ms}).need;
    CHECK_FALSE(need.caps.iops);
    REQUIRE(need.needed_clients);
    file.clients = need.needed_clients;
    CHECK(sized(file, {.sync_time = 5ms}).need.caps.iops);
  }
}

}  // namespace
}  // namespace walprobe::testing
