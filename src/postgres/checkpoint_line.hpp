// The line that a server logs when a checkpoint is complete.
#pragma once

#include <string>

#include "postgres/server_log.hpp"

namespace walprobe::postgres {

// Without the white space and the quoting that wrapping a paste may have put anywhere.
std::string squeezed(std::string_view text);

// `text` is squeezed. Null if it lacks a figure that every version logs.
std::optional<LoggedCheckpoint> read_completion(std::string_view text);

}  // namespace walprobe::postgres
