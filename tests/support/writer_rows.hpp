#pragma once

#include <algorithm>

#include "reports/model/report.hpp"
#include "tests/support/catch.hpp"

namespace walprobe::testing {

// Buffered open_datasync, where every write call pays for a sync and so the path matters most.
inline double synchronous_commit_rate(const Report& report, WritePath path) {
  const auto& rows = report.probes.writer.value().results;
  const auto row = std::ranges::find_if(rows, [&](const WriterRow& one) {
    return one.writer == path && one.method == "open_datasync" && !one.direct;
  });
  REQUIRE(row != rows.end());
  return row->commits.per_second.value();
}

}  // namespace walprobe::testing
