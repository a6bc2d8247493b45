// The limits that `check`, `run` and `summarize` take.
#pragma once

#include "cli/output.hpp"
#include "recovery/powercut.hpp"
#include "reports/model/commands/policy.hpp"

namespace walprobe::cli {

class Gate {
 public:
  // The parser keeps a reference to this object, so it must not move.
  // The flags of the keys in `only_for_run` are refused.
  void declare_limits(Parser& parser, const std::vector<std::string_view>& only_for_run = {});
  void declare_powercut(Parser& parser);
  // Reads the files that were named. Call before any work. Throws UsageError.
  void prepare();

  std::vector<std::string> files() const;
  // Flags override the policy file. Empty if neither gave a limit.
  const Policy& limits() const { return limits_; }
  // Those that `checked_if_asked` will apply.
  Policy limits_if_asked() const;
  // Uses the default policy if no limit was given.
  Check check(const Report& report) const;
  // The report with its `check`, if one of these options was given.
  Report checked_if_asked(Report report) const;
  // For `run` and `watch`: delivers the report, checked if any of these options was given. False if
  // it failed the check or a format had nothing to print.
  [[nodiscard]] bool deliver(const Report& report, const Output& output) const;

 private:
  Policy limits_;
  std::vector<std::function<void(Policy&)>> flags_;
  std::optional<std::string> policy_path_;
  std::vector<std::string> cut_paths_;
  std::vector<PowercutResult> cuts_;
};

}  // namespace walprobe::cli
