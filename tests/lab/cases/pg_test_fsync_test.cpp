#include "tests/lab/require.hpp"
#include "tests/support/cli.hpp"

namespace walprobe::testing {

TEST_CASE("pg_test_fsync goes on past sizes that 4 kB sectors refuse", "[pg_test_fsync][untimed]") {
  REQUIRE_LAB();

  const lab::Disk disk{"ssd", {.sector_bytes = 4096}};
  const Finished run = run_program(walprobe_command({"pg_test_fsync", "-s", "1"}), "", disk.path());
  CHECK(run.status == 0);
  CHECK(contains(run.out, " 8 *  2kB open_sync writes                     n/a*\n"));
  CHECK(contains(run.out, "16 *  1kB open_sync writes                     n/a*\n"));
  CHECK(contains(run.out, "Non-sync'ed 8kB writes:"));
}

}  // namespace walprobe::testing
