// What a log's checkpoints show when they are taken together.
#pragma once

#include "postgres/server_log.hpp"
#include "reports/model/commands/diagnosis.hpp"

namespace walprobe::advice {

void add_checkpoint_findings(const ServerLog& log, std::vector<Finding>& findings);
std::optional<Finding> pacing_note(const ServerLog& log);

}  // namespace walprobe::advice
