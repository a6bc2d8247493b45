#pragma once

#include "reports/model/commands/workload_file.hpp"

namespace walprobe::testing {

// Each commit changes a page that no other does.
inline WorkloadFile scattered_updates(double reads = 0) {
  return {{.peak = {.commits = 100,
                    .wal_bytes = 830'000,
                    .page_writes = 100,
                    .page_reads = reads,
                    .images = 100},
           .checkpoint_interval = 100s}};
}

}  // namespace walprobe::testing
