#include "base/text.hpp"
#include "base/encoding.hpp"
#include "tests/support/catch.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("text cannot steer a terminal", "[values]") {
  CHECK(printable("a\x1b[2J\n\xff é") == R"(a\x1b[2J\x0a\xff é)");
}

TEST_CASE("wide text becomes UTF-8, and a stray byte spoils only itself") {
  CHECK(to_utf8(std::string("\xFF\xFE\xE9\x00\x3D\xD8\x00\xDE", 8)) == "é😀");
  CHECK(to_utf8(std::string("\xFF\xFE\x00\xDC\x41\x00", 6)) ==
        "\uFFFD"
        "A");
  CHECK(to_utf8(std::string("\xFF\xFE\x00\x00\x41\x00\x00\x00", 8)) == "A");
  CHECK(to_utf8(std::string("\x00\x00\x00\x41\x00\x11\x00\x00", 8)) == "A\uFFFD");
  CHECK(to_utf8(std::string("\xFE\xFF\xD8\x3D\x00\x47\xD8\x3D", 8)) == "\uFFFDG\uFFFD");
  CHECK(to_utf8("caf\xE9 é") == "caf\uFFFD é");
}

}  // namespace
}  // namespace walprobe::testing
