// --pg-version: the major version that the advised settings are for.
#pragma once

#include "cli/parser.hpp"
#include "reports/model/report.hpp"

namespace walprobe::cli {

// Each method does nothing unless the option was given. It throws a UsageError if the workload or
// the cluster has another version.
class PgVersion {
 public:
  // The parser keeps a reference to this object, so it must not move.
  void declare(Parser& parser);

  // Call these before any -c is applied.
  void apply_to(RunRecord& run) const;
  void apply_to(const WorkloadFile& file, Settings& settings) const;
  // Gives a stored report's advice again, for this version.
  void apply_to(Report& report, const std::string& source) const;

 private:
  void require(std::optional<unsigned> other, const std::string& whose,
               const std::string& cure) const;

  std::optional<unsigned> major_;
};

}  // namespace walprobe::cli
