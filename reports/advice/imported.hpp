#pragma once

#include "reports/model/report.hpp"
#include "reports/model/transcript.hpp"

namespace walprobe::advice {

struct ImportFacts {
  std::string source;  // Stands for the directory, which pg_test_fsync does not print.
  std::string host;
  std::optional<double> rpm;
};

// A report with the transcript's figures, and with what they can and cannot show in its advice.
Report report_of_transcript(const Transcript& transcript, const ImportFacts& facts);

}  // namespace walprobe::advice
