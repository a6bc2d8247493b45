// The options of `run` that say what to measure.
#pragma once

#include "cli/parser.hpp"
#include "reports/model/report.hpp"

namespace walprobe::cli {

// Applies "NAME=VALUE", as given to -c. Throws UsageError.
void apply_assignment(Settings& settings, const std::string& assignment);

class RunArguments {
 public:
  // The parser keeps a reference to this object, so it must not move.
  void declare(Parser& parser);
  // Throws UsageError.
  RunRecord resolve() const;

 private:
  void declare_workload(Parser& parser);
  void declare_limits(Parser& parser);
  void declare_postgres(Parser& parser);

  RunOptions options_;
  std::vector<std::string> probes_;
  std::vector<std::string> assignments_;
  std::optional<std::uint64_t> seed_;
  bool with_postgres_ = false;
};

}  // namespace walprobe::cli
