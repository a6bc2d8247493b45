#include <algorithm>
#include <map>
#include <set>

#include "tests/cli/help.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

Words completions_of(const Arguments& command, const std::string& typed) {
  Arguments bash{
      "bash", "-c",
      R"(. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _walprobe; echo "${COMPREPLY[*]}")",
      source_directory() / "src/packaging/completion.bash", built_program()};
  bash.insert(bash.end(), command.begin(), command.end());
  bash.push_back(typed);
  const std::string offered = run_program(bash).out;
  const std::vector<std::string_view> list = words(offered);
  return {list.begin(), list.end()};
}

}  // namespace

TEST_CASE("bash completes exactly the commands and flags that there are", "[manual][untimed]") {
  for (auto [command, offered] : all_help()) {
    INFO("src/packaging/completion.bash: walprobe " << join(command, " "));
    offered.erase("-h");
    Words completed = completions_of(command, "-");
    completed.merge(completions_of(command, ""));
    CHECK(join(completed, " ") == join(offered, " "));
  }
  CHECK(completions_of({"run", "--probe"}, "default,po") == Words{"default,postgres"});
  CHECK(completions_of({"render", "--format"}, "js") == Words{"json"});
}

}  // namespace walprobe::testing
