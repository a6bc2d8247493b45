#include <map>

#include "base/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("no folder includes one that stands above it", "[docs]") {
  const std::multimap<std::string, std::string> forbidden{{"src", "reports/"},
                                                          {"src", "probes/"},
                                                          {"src", "cli/"},
                                                          {"probes", "reports/advice"},
                                                          {"probes", "reports/formats"},
                                                          {"probes", "reports/json"},
                                                          {"probes", "cli/"},
                                                          {"reports", "probes/"},
                                                          {"reports", "cli/"},
                                                          {"reports/model", "reports/json"},
                                                          {"reports/model", "reports/advice"},
                                                          {"reports/advice", "reports/formats"},
                                                          {"reports/formats", "reports/advice"}};
  for (const auto& [folder, above] : forbidden) {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(source_directory() / folder)) {
      if (!entry.is_regular_file() || entry.path().parent_path().filename() == "cli") continue;
      INFO(entry.path() << " includes " << above);
      CHECK_FALSE(contains(read_file(entry.path()), "#include \"" + above));
    }
  }
}

}  // namespace

}  // namespace walprobe::testing
