#include <map>

#include "base/text.hpp"
#include "reports/model/probes.hpp"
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
      if (!entry.is_regular_file() || contains(entry.path().string(), "/src/cli/")) continue;
      INFO(entry.path() << " includes " << above);
      CHECK_FALSE(contains(read_file(entry.path()), "#include \"" + above));
    }
  }
}

TEST_CASE("each unit test lies in the folder of its subject", "[docs]") {
  namespace fs = std::filesystem;
  const Path tests = source_directory() / "tests/unit";
  for (const auto& entry : fs::recursive_directory_iterator(tests)) {
    if (entry.is_directory() || entry.path().filename() == "layers_test.cpp") continue;
    const Path folder = entry.path().parent_path().lexically_relative(tests);
    INFO(entry.path());
    CHECK(folder != ".");
    CHECK((fs::is_directory(source_directory() / "src" / folder) ||
           fs::is_directory(source_directory() / folder)));
  }
}

TEST_CASE("the gate and the planner single out no probe", "[docs]") {
  for (const char* file :
       {"reports/advice/gate/check.cpp", "reports/advice/gate/compare.cpp",
        "reports/advice/gate/figure_changes.cpp", "reports/advice/gate/figure_limits.cpp",
        "reports/advice/fleet/summarize.cpp", "src/cli/running/plan.cpp",
        "src/cli/running/runner.cpp"}) {
    const std::string source = read_file(source_directory() / file);
    REQUIRE_FALSE(source.empty());
    for_each_result([&](auto /*member*/, const ProbeFacts& probe) {
      const std::string name(probe.name);
      CAPTURE(file, name);
      CHECK_FALSE((contains(source, "= \"" + name + "\"") || contains(source, "probes." + name)));
    });
  }
}

}  // namespace

}  // namespace walprobe::testing
