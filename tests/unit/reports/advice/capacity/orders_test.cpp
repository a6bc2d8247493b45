// What holds for the order of any plausible workload.
#include "base/random.hpp"
#include "reports/advice/capacity/sizing.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "workload/fit.hpp"

namespace walprobe::testing {
namespace {

// Updates, reads and a COPY in any mix, but no great growth through the pool, whose bursts no
// setting spreads. With `times`, all of its rates grow.
WorkloadFile plausible_workload(std::uint64_t seed, double times = 1) {
  Random random(seed);
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, random.fraction());
  };
  const double commits = times * between(20, 2000);
  const double images = commits * between(0.05, 2);
  const double copied = times * between(50, 2000) * (random.chance(0.3) ? 1 : 0);
  const double grown = commits * between(0.001, 0.02);
  const double reads = commits * between(0.1, 3) * (random.chance(0.5) ? 1 : 0);
  const char* pool = std::array{"128MB", "1GB", "8GB"}.at(random.below(3));
  return {
      {.peak = {.commits = commits,
                .wal_bytes = commits * between(200, 2000) + (images + copied) * kUsualImageBytes,
                .page_writes = images + copied + grown,
                .page_reads = reads,
                .images = images,
                .backend_writes = copied,
                .new_pages = copied + grown},
       .clients = 64,
       .checkpoint_interval = random.chance(0.3) ? 30s : 300s,
       .server_settings = {{"shared_buffers", pool}, {"max_wal_size", "16GB"}},
       .data_bytes = between(20e9, 2e12)}};
}

struct Orders {
  VolumeCaps as_it_is;
  VolumeCaps tuned;
};

Orders orders_for(const WorkloadFile& file, double headroom) {
  const Settings settings = workload::settings_of(file);
  VolumeNeed need = advice::need_of(workload::fit(file, settings), settings, {headroom});
  const auto tuned = advice::tuned_order(file, settings, need);
  return {need.caps, tuned ? tuned->caps : need.caps};
}

void check_no_more(const VolumeCaps& less, const VolumeCaps& more) {
  CHECK(less.iops.value() <= more.iops.value());
  // Up to here one batch of pages sets the bytes, whatever the load, and chance picks the rounding.
  const double one_step = less.bytes_per_second <= 20 * kMiB ? 2 * kMiB : 0;
  CHECK(less.bytes_per_second.value() <= more.bytes_per_second.value() + one_step);
}

TEST_CASE("an order can be placed, grows with the load, and is in proportion once tuned",
          "[size][unsanitized]") {
  for (std::uint64_t seed = 0; seed < (thorough() ? 60 : 2); ++seed) {
    CAPTURE(seed);
    const WorkloadFile file = plausible_workload(seed);
    const Orders usual = orders_for(file, 2);
    for (const Orders& heavier :
         {orders_for(file, 3), orders_for(plausible_workload(seed, 1.5), 2)}) {
      check_no_more(usual.as_it_is, heavier.as_it_is);
      check_no_more(usual.tuned, heavier.tuned);
      check_no_more(heavier.tuned, heavier.as_it_is);
    }
    for (const VolumeCaps& caps : {usual.as_it_is, usual.tuned})
      CHECK(*caps.bytes_per_second <= *caps.iops * kLargestOperationBytes);
    const WorkloadRates& peak = file.peak;
    const double mean = *peak.wal_bytes + kPageBytes * (*peak.page_writes + *peak.page_reads);
    // However slow a COPY is, the 16 MiB of its ring must pass in a hundredth of the time.
    const double for_ring = peak.backend_writes > 0 ? *kBaselineVolume.bytes : 0;
    if (mean >= 2e6) CHECK(*usual.tuned.bytes_per_second <= std::max(20 * mean, for_ring));
  }
}

}  // namespace
}  // namespace walprobe::testing
