#pragma once

#include "os/process.hpp"
#include "postgres/installation.hpp"
#include "reports/model/options.hpp"

namespace walprobe::postgres {

// Who the server runs as, since it refuses root: --user, or else the target's owner, `postgres` or
// `nobody`. Null unless we are root. Throws UsageError if there is no such user, or if that user
// cannot reach the directories or the programs.
std::optional<os::Identity> server_user(const RunOptions& options,
                                        const Installation& installation);

}  // namespace walprobe::postgres
