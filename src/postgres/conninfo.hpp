// Anyone on the host can read a command line, so a password must leave a connection string before
// psql is given it.
#pragma once

#include <optional>
#include <string>

namespace walprobe::postgres {

struct Conninfo {
  std::string without_password;
  std::optional<std::string> password;
};

// Takes a database's name, keywords or a URI, as libpq does. Throws a UsageError that repeats none
// of it.
Conninfo split_off_password(std::string_view text);

}  // namespace walprobe::postgres
