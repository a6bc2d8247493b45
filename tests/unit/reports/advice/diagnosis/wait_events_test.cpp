#include "reports/advice/diagnosis/wait_events.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("every wait event of every version has its place", "[diagnose]") {
  const std::string listed = read_file(source_directory() / "tests/fixtures/wait-events.txt");
  std::size_t events = 0;
  for (const std::string_view line : split(trim(listed), '\n')) {
    if (line.starts_with('#')) continue;
    const auto parts = split(words(line).at(0), ':');
    CAPTURE(line);
    CHECK(advice::kind_of_wait(parts.at(0), parts.at(1)));
    ++events;
  }
  CHECK(events > 250);
  for (const char* type : {"IO", "IPC", "LWLock", "Timeout", "Buffer", "NewType"})
    CHECK_FALSE(advice::kind_of_wait(type, "NewRead"));
}

}  // namespace
}  // namespace walprobe::testing
