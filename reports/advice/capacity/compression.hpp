#pragma once

#include "reports/model/commands/workload_file.hpp"

namespace walprobe::advice {

// Advises wal_compression if page images are a large part of the bytes written. `bytes` says how
// the disk's bytes are split, and `methods` are those that the server is known to have. No estimate
// includes the saving, because no counter shows how well the pages would compress.
std::optional<AdvisedSetting> advise_compression(const DatabaseModel& model,
                                                 const Settings& settings, const Split& bytes,
                                                 const std::vector<std::string>& methods,
                                                 std::optional<unsigned> major);

}  // namespace walprobe::advice
