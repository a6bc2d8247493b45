#include "probes/peers/fio_output.hpp"
#include "base/errors.hpp"
#include "tests/support/catch.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("fio's output is read past the notes before it", "[fio]") {
  const probes::FioOutput output = probes::parse_fio_output(
      "note: a remark {in braces}\n"
      R"({"fio version": "fio-3.33", "jobs": [{"error": 0,
          "write": {"iops": 119.5, "clat_ns": {"bins": {"9000": 3}}},
          "sync": {"lat_ns": {"bins": {"8000000": 2, "16000000": 1}}}}]})");
  CHECK(output.operations_per_second == 119.5);
  CHECK(output.writes.count() == 3);
  CHECK(output.syncs.max() == 16ms);
  CHECK_THROWS_AS(probes::parse_fio_output("fio: no such job"), MeasureError);
  CHECK_THROWS_WITH(probes::parse_fio_output(R"({"jobs": [{"error": 28}]})"),
                    "fio failed: No space left on device");
}

}  // namespace
}  // namespace walprobe::testing
