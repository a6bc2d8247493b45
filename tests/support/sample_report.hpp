// Made-up reports, for the tests of everything that only reads them.
#pragma once

#include "reports/model/report.hpp"

namespace walprobe::testing {

struct SampleDisk {
  std::string host = "db1";
  Micros sync = 1ms;
  double scatter = 0.03;  // Of the rounds around their mean.
  // Added to nine commits in ten, as waits for a processor are.
  Micros queueing{};
  double other_cpu = 0;
  std::uint64_t seed = 1;
};

// A whole default run, with a tie that keeps fdatasync and an `unverified` verdict.
Report sample_report(const SampleDisk& disk = {});

// Text that means something to a terminal, a shell, a spreadsheet or some markup.
inline const std::string kAwkwardText =
    "=1+1,\"x\" 'y'; <script>alert(1)</script> &amp; ]]> a|b *c* [d](e) \\ \x1b[31m\r\nz\xff\xc3";
// `sample_report` with that text wherever a report holds text.
Report awkward_report();

}  // namespace walprobe::testing
