// Finds PostgreSQL's programs. A running server is never looked for.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace walprobe::postgres {

constexpr unsigned kOldestMajor = 14;

// The programs that must be there.
using Programs = std::vector<const char*>;
inline Programs for_a_cluster() { return {"postgres", "initdb", "pgbench", "psql"}; }

struct Installation {
  std::string bindir;
  std::string version;  // "15.4"
  unsigned major = 0;

  std::string program(const std::string& name) const { return bindir + "/" + name; }
};

// Those on PATH, then those where packages put them, newest first. Starts no program.
std::vector<std::string> likely_bindirs(const Programs& needed = for_a_cluster());

// The one in `bindir` if that is given; or else all that are supported, pg_config's first.
// Throws MeasureError, with the cure, if there is none.
std::vector<Installation> find_installations(const std::optional<std::string>& bindir,
                                             const Programs& needed);
// The first of them, unless another has the major version wanted.
Installation find_installation(const std::optional<std::string>& bindir,
                               std::optional<unsigned> wanted_major = std::nullopt,
                               const Programs& needed = for_a_cluster());

}  // namespace walprobe::postgres
