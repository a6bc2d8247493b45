#include "wal/rotation/calibration.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/fake_platter.hpp"

namespace walprobe::testing {
namespace {

std::string refusal_of(const PlatterModel& model, Nanos within) {
  FakePlatter disk(model);
  const auto calibration = wal::calibrate(disk, disk, 20s);
  CHECK_FALSE(calibration.geometry);
  CHECK(disk.now() < within);
  return calibration.why_not;
}

TEST_CASE("calibration finds a platter's speed and track size, with skew and late wake-ups",
          "[rotation]") {
  const PlatterModel model{.rpm = GENERATE(5400., 7200., 10000., 15000.),
                           .track_bytes = GENERATE(390'144U, 1'003'520U, 2'200'064U),
                           .skew_turns = GENERATE(0.0, 0.15),
                           .late_share = 0.05};
  CAPTURE(model.rpm, model.track_bytes, model.skew_turns);
  FakePlatter disk(model);
  const auto calibration = wal::calibrate(disk, disk, 20s);
  INFO(calibration.why_not);
  REQUIRE(calibration.geometry);
  const wal::Geometry& found = *calibration.geometry;
  CHECK(std::abs(found.rpm() / model.rpm - 1) < 0.01);
  CHECK(std::abs(found.track_bytes / static_cast<double>(model.track_bytes) - 1) < 0.03);
  CHECK(found.base_write > model.overhead);
  CHECK(found.lead > model.overhead);
  CHECK(found.lead < 1200us);
}

TEST_CASE("calibration invents no geometry for what is not a platter", "[rotation]") {
  const auto says = [](const std::string& text, const char* part) {
    INFO(text);
    CHECK(text.find(part) != std::string::npos);
  };
  says(refusal_of({.rpm = 0}, 50ms), "flash");
  says(refusal_of({.rpm = 0, .overhead = 40ms}, 2s), "3 to 20 ms");
  says(refusal_of({.rpm = 0, .overhead = 8333us}, 2s), "even after a pause");
  says(refusal_of({.rpm = 0, .tick = 8333us}, 8s), "limit on writes");
}

TEST_CASE("calibration stops at its deadline", "[rotation]") {
  FakePlatter disk({});
  CHECK(wal::calibrate(disk, disk, 500ms).why_not.find("--time") != std::string::npos);
  CHECK(disk.now() < 520ms);
}

}  // namespace
}  // namespace walprobe::testing
