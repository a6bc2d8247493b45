#include "postgres/conninfo.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace walprobe {

void fuzz(std::string_view input) {
  const std::string shown = postgres::split_off_password(input).without_password;
  expect(!postgres::split_off_password(shown).password, "a password was left in");
}

}  // namespace walprobe
