#include "tests/lab/require.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("a server that would use up the inodes is refused before it starts", "[lab][postgres]") {
  REQUIRE_LAB();
  const lab::MountPoint small;
  small.mount("tmpfs", "tmpfs", "nr_inodes=2048");
  const Finished run = run_on(small.path(), {"--probe", "postgres"});
  CHECK(run.status == 3);
  CHECK(contains(run.err, "free inodes"));
  CHECK(std::filesystem::is_empty(small.path()));
}

}  // namespace

}  // namespace walprobe::testing
