#include "os/processes/process.hpp"

#include <cstdlib>

#include "os/processes/programs.hpp"
#include "os/processes/users.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/skip.hpp"

namespace walprobe::os {

TEST_CASE("a program gets its arguments as they are, with no shell between", "[process]") {
  const std::string awkward = "a b; $(c) 'd\" *";
  CHECK(output_of({.arguments = {*find_program("printf"), "%s", awkward}}, 30s) == awkward);
}

TEST_CASE("a program does not see our environment", "[process]") {
  REQUIRE(::setenv("PGHOST", "/nowhere", 1) == 0);
  const std::string variables = output_of({.arguments = {*find_program("env")}}, 30s);
  REQUIRE(::unsetenv("PGHOST") == 0);
  CHECK(variables.find("PGHOST") == std::string::npos);
  CHECK(variables.find("LC_ALL=C\n") != std::string::npos);
}

TEST_CASE("a failed program is described by its status and last words", "[process]") {
  const Launch failing{.arguments = {"/bin/sh", "-c", "echo one >&2; echo two >&2; exit 7"}};
  CHECK_THROWS_WITH(output_of(failing, 30s), "/bin/sh ended with status 7: one | two");
  CHECK_THROWS_AS(Process({.arguments = {"/no/such/program"}}), IoError);
  CHECK_THROWS_AS(Process({.arguments = {"/bin/sh"}, .directory = "/no/such/place"}), IoError);
}

TEST_CASE("a program that takes too long is given up on", "[process]") {
  CHECK_THROWS_AS(output_of({.arguments = {*find_program("sleep"), "1000"}}, 10ms), MeasureError);
}

TEST_CASE("users are found by name or number, and root can become one", "[process]") {
  CHECK_FALSE(find_user("no such user"));
  CHECK(find_user("0")->name == "root");
  const auto nobody = find_user("nobody");
  REQUIRE(nobody);
  if (!is_root()) return testing::skip_test("only root can become another user");
  CHECK(output_of({.arguments = {*find_program("id"), "-un"}, .user = nobody}, 30s) == "nobody\n");
  CHECK(can_reach(*nobody, "/bin/sh"));
  CHECK_FALSE(can_reach(*nobody, "/proc/1/fd"));
}

}  // namespace walprobe::os
