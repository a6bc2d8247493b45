#pragma once

#include "reports/model/figures.hpp"
#include "wal/store.hpp"

namespace walprobe::recovery {

// Reads the log from the first record on or after `first_page`. Throws a MeasureError, naming
// `place`, unless it is unbroken up to `acknowledged`.
ReadBack read_back(wal::LogSource& log, std::uint64_t log_id, wal::PageNumber first_page,
                   wal::Lsn acknowledged, const std::string& place);

}  // namespace walprobe::recovery
