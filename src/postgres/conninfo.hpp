// Anyone on the host can read a command line, so the password is taken out of a connection string
// before psql gets it.
#pragma once

#include <optional>
#include <string>

namespace walprobe::postgres {

struct Conninfo {
  std::string without_password;
  std::optional<std::string> password;
};

// Takes a database's name, keywords or a URI, as libpq does. Throws a UsageError that never quotes
// the text.
Conninfo split_off_password(std::string_view text);

}  // namespace walprobe::postgres
