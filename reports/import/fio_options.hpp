// The options of fio that decide what its figures mean.
#pragma once

#include "reports/import/paste.hpp"
#include "reports/model/fio_job.hpp"

namespace walprobe::importer {

// One option, as in a command, a job file or JSON. False if the cursor is at none.
bool take_option(Cursor& cursor, FioOptions& options);
// The line that fio prints for a job as it starts: "rw=write, bs=(R) ..., ioengine=sync,
// iodepth=1".
FioOptions take_definition(Cursor& cursor);

// With whatever `over` sets in place of what `under` does.
FioOptions overridden(FioOptions under, const FioOptions& over);

}  // namespace walprobe::importer
