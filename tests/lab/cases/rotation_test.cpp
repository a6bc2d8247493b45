#include "os/files/posix_file.hpp"
#include "tests/lab/require.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("the rotation probe finds the platter and beats a turn per commit",
          "[rotation][thorough]") {
  REQUIRE_LAB();
  lab::Model model = lab::preset("platter");
  model.rpm = 10'000;
  model.track_bytes = 1'500'160;
  const lab::Disk disk(model);
  const Finished finished = run_on(disk.path(), {"--probe", "rotation", "--time", "14s"});
  const Report report = report_of(finished);
  const RotationResult* rotation = if_ok(report.probes.rotation);
  INFO(report.probes.rotation->outcome.reason.value_or(""));
  REQUIRE(rotation != nullptr);
  CHECK(*rotation->rpm == Approx(model.rpm).epsilon(0.01));
  CHECK(static_cast<double>(*rotation->track_bytes) == Approx(1'500'160).epsilon(0.03));
  CHECK(*rotation->sequential.commits.per_second < 1.1 * model.rpm / 60);
  CHECK(*rotation->timed.latency.p50 < *rotation->sequential.latency.p50 * 0.6);
  CHECK_FALSE(report.recommendation.wal_sync_method);
  CHECK(contains(run_walprobe({"render", "-"}, finished.out).out, "No PostgreSQL release can use"));
}

TEST_CASE("the rotation probe skips what is not a platter, quickly", "[rotation]") {
  REQUIRE_LAB();
  for (const char* model : {"ssd", "platter_lying", "network", "slow_liar"}) {
    const lab::Disk disk(model);
    const Finished finished = run_on(disk.path(), {"--probe", "rotation"});
    CAPTURE(model, finished.out);
    const RotationResult rotation = report_of(finished).probes.rotation.value();
    CHECK(rotation.outcome.status == Status::skipped);
    CHECK(rotation.outcome.reason);
    CHECK_FALSE(rotation.rpm);
    CHECK_FALSE(rotation.track_bytes);
    CHECK(finished.wall < 10s);
  }
}

TEST_CASE("the rotation probe skips a file that lies in many pieces", "[rotation]") {
  REQUIRE_LAB();
  lab::Disk disk("instant", {.bytes = 160 * kMiB});
  {
    // Leaves only holes of 1 MiB.
    os::PosixDirectory directory(disk.path());
    const std::vector<std::byte> filling(kMiB);
    unsigned files = 0;
    for (; directory.room().free_bytes > 2 * kMiB; ++files) {
      const auto file = directory.open(std::to_string(files), {.access = os::Access::create});
      file->write_at(0, filling);
      file->sync();
    }
    for (unsigned file = 0; file < files; file += 2) directory.remove(std::to_string(file));
    directory.sync();
  }
  disk.set_model(lab::preset("platter"));
  const Finished finished = run_on(disk.path(), {"--probe", "rotation"});
  CAPTURE(finished.out);
  CHECK(contains(report_of(finished).probes.rotation->outcome.reason.value_or(""), "pieces"));
}

}  // namespace
}  // namespace walprobe::testing
