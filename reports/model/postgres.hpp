// The result of the `postgres` probe.
#pragma once

#include "reports/model/load.hpp"
#include "reports/model/methods.hpp"

namespace walprobe {

struct PostgresResult {
  Outcome outcome;
  std::optional<std::string> server_version;
  std::vector<MethodRow> results;

  void fields(auto& field) {
    outcome.fields(field);
    field("server_version", server_version);
    field("results", results);
  }
};

}  // namespace walprobe
