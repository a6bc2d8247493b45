#include "tests/lab/require.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("reruns on an unchanged disk compare equal, and on one twice as slow they do not",
          "[thorough]") {
  REQUIRE_LAB();
  lab::Model model{.cache = lab::Cache::honest, .flush_cost = 6ms};
  lab::Disk disk(model);
  const TempDirectory saved;
  const auto measure = [&](const std::string& name) {
    REQUIRE(run_on(disk.path(), {"--probe", "methods", "--clients", "1", "--commit-bytes", "512",
                                 "--time", "3s", "--output", saved / name})
                .status == 0);
  };
  const auto expect_status = [&](int status) {
    for (int repeat = 0; repeat < (thorough() ? 10 : 1); ++repeat) {
      measure("new.json");
      const Finished compared = run_walprobe({"compare", saved / "old.json", saved / "new.json"});
      INFO(compared.out);
      CHECK(compared.status == status);
    }
  };
  measure("old.json");
  expect_status(0);
  model.flush_cost *= 2;
  disk.set_model(model);
  expect_status(1);
}

}  // namespace
TEST_CASE("a stall fails the check whichever row it lands in") {
  REQUIRE_LAB();
  const lab::Disk disk{"hiccuping"};
  const Finished run =
      run_on(disk.path(), {"--probe", "methods", "--time", "3s", "--max-stall", "1s"});
  CHECK(contains(run.err, "check failed: max_stall: 3 s"));
  CHECK(finding_of(report_of(run), "commit_stall") != nullptr);
}

}  // namespace walprobe::testing
