// How the built-in engine's figures stand beside the real server's.
#pragma once

#include "reports/model/report.hpp"

namespace walprobe::advice {

enum class Agreement {
  close,             // Within 10%, or within the noise.
  server_cpu_bound,  // The disk is so fast that the server's own work is the limit.
  apart,
};

struct SideBySide {
  const MethodRow& server;
  const MethodRow& engine;
  double ratio = 1;  // Engine over server.
  Agreement agreement = Agreement::close;
};

// The rows that both measured.
std::vector<SideBySide> engine_beside_server(const Report& report);

}  // namespace walprobe::advice
