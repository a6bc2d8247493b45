#include "base/units.hpp"
#include "base/errors.hpp"
#include "tests/support/catch.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("sizes and durations read as people type them", "[values]") {
  for (const char* text : {"16MB", "16MiB", "16m", "16 mb", "16384k", "16777216"})
    CHECK(parse_size(text, "size") == 16 * kMiB);
  for (const char* text : {"90s", "1.5min", "90", "90000ms"})
    CHECK(parse_duration(text, "time") == 90s);
  for (const char* text :
       {"", "-1", "1,5", "MB", "1e400", "nan", "5 parsecs", "99999999999999999999999"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_size(text, "size"), UsageError);
    CHECK_THROWS_AS(parse_duration(text, "time"), UsageError);
  }
}

}  // namespace
}  // namespace walprobe::testing
