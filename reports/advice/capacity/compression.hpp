#pragma once

#include "reports/model/commands/workload_file.hpp"

namespace walprobe::advice {

// wal_compression, if page images are much of what fills a disk whose bytes are split that way. No
// figure counts on it, since no counter shows how well the pages would compress. `methods` are
// those that the server is known to have.
std::optional<AdvisedSetting> advise_compression(const DatabaseModel& model,
                                                 const Settings& settings, const Split& bytes,
                                                 const std::vector<std::string>& methods,
                                                 std::optional<unsigned> major);

}  // namespace walprobe::advice
