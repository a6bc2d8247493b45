#include "cli/gate.hpp"

#include "cli/input.hpp"
#include "os/console.hpp"
#include "reports/advice/check.hpp"
#include "reports/formats/render.hpp"
#include "reports/model/json.hpp"

namespace walprobe::cli {

void Gate::declare_limits(Parser& parser) {
  parser.option(
      "--max-p99", "TIME", "Fail if the worst p99 of the load probe is longer, such as 5ms",
      [this](const std::string& text) { limits_.max_p99 = parse_time_limit(text, "--max-p99"); });
  parser.option("--max-stall", "TIME", "Fail if any commit waited longer",
                [this](const std::string& text) {
                  limits_.max_stall = parse_time_limit(text, "--max-stall");
                });
  parser.option("--min-commits", "N", "Fail if one client commits fewer times a second",
                [this](const std::string& text) {
                  limits_.min_commits = parse_rate_limit(text, "--min-commits");
                });
  parser.option("--min-durability", "VERDICT", "Fail below suspect, unverified or consistent",
                [this](const std::string& text) {
                  limits_.min_durability = parse_name<Verdict>(text, "--min-durability");
                });
  parser.option("--policy", "FILE",
                "Take limits from a JSON file, or `default` for the built-in ones",
                [this](const std::string& path) { policy_path_ = path; });
}

void Gate::declare_powercut(Parser& parser) {
  parser.option(
      "--powercut", "RESULT",
      "JSON from `powercut verify`: survived cuts stand for consistent; repeatable",
      [this](const std::string& path) { cut_paths_.push_back(path); }, Count::many);
}

void Gate::prepare() {
  for (const std::string& path : cut_paths_) {
    cuts_.push_back(
        codec::read_json<PowercutResult>(os::read_input(path), source_name(path), "powercut"));
  }
  if (!policy_path_) return;
  const std::string& path = *policy_path_;
  const Policy saved = path == "default" ? advice::default_policy()
                                         : read_policy(os::read_input(path), source_name(path));
  if (!limits_.max_p99) limits_.max_p99 = saved.max_p99;
  if (!limits_.max_stall) limits_.max_stall = saved.max_stall;
  if (!limits_.min_commits) limits_.min_commits = saved.min_commits;
  if (!limits_.min_durability) limits_.min_durability = saved.min_durability;
}

std::vector<std::string> Gate::files() const {
  std::vector<std::string> paths = cut_paths_;
  if (policy_path_) paths.push_back(*policy_path_);
  return paths;
}

Check Gate::check(const Report& report) const {
  return advice::check(report, limits_.empty() ? advice::default_policy() : limits_, cuts_);
}

bool Gate::deliver(const Report& report, const Output& output) const {
  std::optional<Check> checked;
  if (!limits_.empty() || !cuts_.empty()) checked = check(report);
  const bool printed = output.deliver([&](auto format, auto style) {
    return formats::render(report, format, style, checked ? &*checked : nullptr);
  });
  if (!checked) return printed;
  // Not every format has room for the check, and a failed job must say why.
  if (output.format() != formats::Format::text) {
    for (const std::string& failure : failures_of(checked->limits))
      os::warn("check failed: " + failure);
  }
  return printed && checked->passed;
}

}  // namespace walprobe::cli
