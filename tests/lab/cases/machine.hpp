// A virtual machine with Debian's kernel, whose real drivers meet emulated drives.
//   REQUIRE_MACHINE();
//   const Machine machine({"lvm", "raid1"});
//   machine.report("lvm", Who::root);
#pragma once

#include "tests/support/cli.hpp"
#include "tests/support/skip.hpp"

namespace walprobe::testing {

#define REQUIRE_MACHINE()                                            \
  if (const auto reason = walprobe::testing::Machine::unavailable()) \
  return walprobe::testing::skip_test("no virtual machine: " + *reason)

enum class Who { root, user };

// It needs no root and has no network. Its drives are files in a directory that goes with it.
class Machine {
 public:
  static std::optional<std::string> unavailable();

  // Boots, measures each of these stacks of tests/lab/vm/stacks.sh, and powers off.
  explicit Machine(const std::vector<std::string>& stacks);

  // Throws, with the guest's log, if that stack could not be built.
  Report report(const std::string& stack, Who who) const;
  // For a stack whose name ends in _server: whether tests/lab/try_server succeeded on it.
  bool ran_a_server(const std::string& stack) const;

 private:
  TempDirectory work_;
};

}  // namespace walprobe::testing
