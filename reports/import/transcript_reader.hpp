#pragma once

#include "reports/model/transcript.hpp"

namespace walprobe::importer {

// A run prints 2 kB. This leaves room for the mail or the log around it.
constexpr std::uint64_t kLargestPasteBytes = 8 * kMiB;

// Reads pg_test_fsync's output, of 9.1 to 18, as people paste it. Whatever could be read in two
// ways throws a UsageError that names `source`, the line and the cause.
Transcript read_transcript(std::string_view bytes, const std::string& source);

}  // namespace walprobe::importer
