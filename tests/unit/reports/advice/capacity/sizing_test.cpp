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
  CHECK(sizing.details.operations.reads == Approx(4.0 / 6).margin(0.08));
  CHECK(contains(sizing.next, "more memory"));
  CHECK(sizing.best_details().wal.iops.value() < sizing.best_details().data.iops.value() / 3);
  CHECK(sizing.details.data.iops.value() < sizing.need.caps.iops.value());
}

std::vector<std::string> changes_in(const Sizing& sizing) {
  std::vector<std::string> names;
  for (const AdvisedSetting& setting : sizing.tuned.value().settings) names.push_back(setting.name);
  return names;
}

// `pgbench -N` on a table that is many times its shared_buffers.
WorkloadFile evicting(double commits) {
  return {{.peak = {.commits = commits,
                    .wal_bytes = 8000 * commits,
                    .page_writes = commits,
                    .images = commits},
           .clients = 16,
           .checkpoint_interval = 30s,
           .server_settings = {{"shared_buffers", "64MB"}, {"max_wal_size", "4GB"}},
           .data_bytes = 20e9}};
}

TEST_CASE("each cause gets the setting that cures it, and no other default is touched", "[size]") {
  using Names = std::vector<std::string>;
  WorkloadFile in_memory = scattered_updates();
  in_memory.server_settings = {{"shared_buffers", "8GB"}};
  const Sizing quiet = sized(in_memory);
  CHECK(changes_in(quiet) == Names{"min_wal_size"});
  CHECK(quiet.details.bytes.new_segments > 0.8);
  CHECK(quiet.tuned->details.bytes.new_segments == 0);

  const Sizing evictions = sized(evicting(400));
  CHECK(changes_in(evictions).back().starts_with("bgwriter_"));
  CHECK(evictions.tuned->caps.iops.value() < evictions.need.caps.iops.value() / 2);
  CHECK(evictions.baseline_is_enough == true);

  const WorkloadFile copy{{.peak = {.commits = 5,
                                    .wal_bytes = 5e6,
                                    .page_writes = 600,
                                    .backend_writes = 600,
                                    .new_pages = 600},
                           .server_settings = {{"max_wal_size", "16GB"}}}};
  CHECK(changes_in(sized(copy)) == Names{"min_wal_size", "backend_flush_after"});
}

TEST_CASE("a change with a price is made only above the baseline, and never against -c", "[size]") {
  // Each of 40,000 pages is changed about once in 30 s.
  WorkloadFile file{
      {.peak = {.commits = 2000, .wal_bytes = 10e6, .page_writes = 1200, .images = 1200},
       .clients = 32,
       .checkpoint_interval = 30s,
       .server_settings = {{"shared_buffers", "8GB"}},
       .data_bytes = 2e9}};
  const auto spaces_checkpoints = [&](double headroom, const std::vector<std::string>& fixed) {
    VolumeNeed need{{.headroom = headroom}};
    const auto tuned = advice::tuned_order(file, workload::settings_of(file), need, fixed).value();
    const auto found =
        std::ranges::find(tuned.settings, "checkpoint_timeout", &AdvisedSetting::name);
    if (found != tuned.settings.end()) CHECK(contains(found->reason, "to a restart"));
    return found != tuned.settings.end();
  };
  CHECK_FALSE(spaces_checkpoints(0.5, {}));
  CHECK(spaces_checkpoints(3, {}));
  CHECK_FALSE(spaces_checkpoints(3, {"checkpoint_timeout"}));
}

TEST_CASE("what only the kernel or a second volume cures is said, and is in no config", "[size]") {
  const WorkloadFile file{
      {.peak = {.commits = 300, .wal_bytes = 3e6, .page_writes = 300, .new_pages = 280},
       .server_settings = {{"shared_buffers", "8GB"}, {"max_wal_size", "8GB"}},
       .data_bytes = 300e9}};
  const Sizing sizing = sized(file);
  const double bytes = sizing.best().bytes_per_second.value();
  CHECK(sizing.best_details().bytes.bursts > 0.9);
  CHECK(sizing.best_details().data.bytes_per_second.value() < bytes / 5);
  CHECK(sizing.other_ways.at(0).caps.bytes_per_second.value() < bytes / 5);
  CHECK(contains(formats::render(sizing, formats::Format::summary), "vm.dirty_background_bytes"));
  CHECK_FALSE(contains(formats::render(sizing, formats::Format::conf), "dirty"));
  CHECK(sizing.space_bytes.value() ==
        Approx(1.1 * (300e9 + 8.0 * kGiB + 280.0 * kPageBytes * 30 * 86400)).epsilon(0.02));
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
        sized(file, {.headroom = 2.1}).need.caps.iops.value());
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
