#include "cli/gate.hpp"

#include "cli/input.hpp"
#include "os/processes/programs.hpp"
#include "os/targets/storage_queries.hpp"
#include "os/terminal/console.hpp"
#include "reports/advice/gate/check.hpp"
#include "reports/formats/exports/config.hpp"
#include "reports/json/json.hpp"
#include "reports/json/report_json.hpp"

namespace walprobe::cli {

void Gate::declare_limits(Parser& parser, const std::vector<std::string_view>& only_for_run) {
  for (const LimitOption& limit : limit_options()) {
    const std::string flag = "--" + join(split(limit.key, '_'), "-");
    if (std::ranges::count(only_for_run, limit.key) > 0) {
      parser.option(
          flag, limit.value, "Refused: only `run` measures this", [flag](const std::string&) {
            throw UsageError(flag + " needs a load at full speed, which only `walprobe run` makes",
                             "use --max-stall or --max-p99");
          });
      continue;
    }
    parser.option(flag, limit.value, limit.help, [this, &limit, flag](const std::string& text) {
      flags_.emplace_back([&limit, flag, text](Policy& policy) { limit.set(policy, text, flag); });
      flags_.back()(limits_);
    });
  }
  parser.option("--policy", "FILE",
                "Take limits from a JSON file, or use `default`, or `etcd` (--max-sync-p99 10ms)",
                [this](const std::string& path) { policy_path_ = path; });
}

void Gate::declare_powercut(Parser& parser) {
  parser.option(
      "--powercut", "RESULT",
      "JSON from `powercut verify`; if every cut was survived, durability counts as `consistent` "
      "unless found unsafe; repeatable",
      [this](const std::string& path) { cut_paths_.push_back(path); }, Count::many);
}

void Gate::prepare() {
  for (const std::string& path : cut_paths_) {
    cuts_.push_back(
        codec::read_json<PowercutResult>(os::read_input(path), source_name(path), "powercut"));
  }
  if (!policy_path_) return;
  const std::string& path = *policy_path_;
  // A policy file named etcd wins over the built-in policy, which was added later.
  const auto file = os::facts_of(path);
  if (path == "default") {
    limits_ = advice::default_policy();
  } else if (path == "etcd" &&
             (!file || file->kind != os::PathKind::file || os::is_program(path))) {
    limits_ = advice::etcd_policy();
  } else {
    limits_ = read_policy(os::read_input(path), source_name(path));
  }
  for (const auto& flag : flags_) flag(limits_);
}

std::vector<std::string> Gate::files() const {
  std::vector<std::string> paths = cut_paths_;
  if (policy_path_) paths.push_back(*policy_path_);
  return paths;
}

Check Gate::check(const Report& report) const {
  return advice::check(report, limits_.empty() ? advice::default_policy() : limits_, cuts_);
}

Policy Gate::limits_if_asked() const {
  return limits_.empty() && !cuts_.empty() ? advice::default_policy() : limits_;
}

Report Gate::checked_if_asked(Report report) const {
  if (!limits_.empty() || !cuts_.empty()) report.check = check(report);
  return report;
}

bool Gate::deliver(const Report& report, const Output& output) const {
  const Report checked = checked_if_asked(report);
  const bool printed = output.deliver(checked);
  if (!checked.check) return printed;
  // Some formats do not show the check, so standard error says why the job failed.
  const bool is_shown = output.format() == formats::Format::text ||
                        output.format() == formats::Format::summary || output.makes_config();
  if (!is_shown) {
    for (const std::string& problem : formats::problems_of(*checked.check)) os::warn(problem);
  }
  return printed && checked.check->passed;
}

}  // namespace walprobe::cli
