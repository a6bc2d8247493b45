#pragma once

#include "reports/model/fio_job.hpp"

namespace walprobe::importer {

// What the jobs of a run that synced their writes show together. Null if none did.
std::optional<ImportedFio> sync_test_of(const FioRun& run);

}  // namespace walprobe::importer
