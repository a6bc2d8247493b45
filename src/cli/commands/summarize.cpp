#include "reports/advice/fleet/summarize.hpp"

#include <memory>
#include <set>

#include "cli/commands.hpp"
#include "cli/gate.hpp"
#include "cli/input.hpp"
#include "cli/pg_version.hpp"
#include "os/files/listing.hpp"
#include "os/terminal/console.hpp"
#include "reports/formats/exports/config.hpp"
#include "reports/formats/render.hpp"

namespace walprobe::cli {
namespace {

// Returns a set, because a file named twice would be compared with itself.
std::set<std::string> report_files(const std::vector<std::string>& paths,
                                   std::vector<UnreadFile>& unread) {
  std::set<std::string> files;
  for (const std::string& path : paths) {
    try {
      const std::vector<std::string> found = os::files_under(path, ".json");
      if (found.empty())
        throw UsageError(path + " holds no .json file", "name the reports, or their directory");
      files.insert(found.begin(), found.end());
    } catch (const UsageError& error) {
      unread.push_back({path, error.what()});
    }
  }
  return files;
}

Fleet read_fleet(const std::set<std::string>& files, Policy policy, const PgVersion& version,
                 std::vector<UnreadFile> unread) {
  if (policy.empty()) policy.min_durability = Verdict::unverified;
  std::vector<Member> members;
  members.reserve(files.size());
  for (const std::string& file : files) {
    try {
      Report report = load_report(file);
      version.apply_to(report, file);
      members.push_back(advice::member_of(report, policy, file));
    } catch (const UsageError& error) {
      unread.push_back({file, error.what()});
    }
  }
  return advice::summarize(std::move(members), std::move(unread));
}

}  // namespace

Action define_summarize(Parser& parser) {
  struct Request {
    std::vector<std::string> paths;
    Gate gate;
    PgVersion version;
    Output output;
  };
  const auto request = std::make_shared<Request>();
  parser.argument(
      "REPORT", "Reports, or directories that hold them as *.json",
      [request](const std::string& path) { request->paths.push_back(path); }, Count::many);
  request->gate.declare_limits(parser);
  request->version.declare(parser);
  request->output.declare(parser, formats::fleet_formats());
  parser.examples(
      "  walprobe summarize reports/\n"
      "  walprobe summarize reports/ --max-p99 10ms --output fleet.csv --output "
      "fleet.patroni.yaml");
  return [request] {
    std::vector<UnreadFile> unread;
    const std::set<std::string> files = report_files(request->paths, unread);
    std::vector<std::string> inputs = request->gate.files();
    inputs.insert(inputs.end(), files.begin(), files.end());
    request->output.prepare(inputs);
    request->gate.prepare();
    const Fleet fleet =
        read_fleet(files, request->gate.limits(), request->version, std::move(unread));
    for (const UnreadFile& file : fleet.unread) os::warn(file.error);
    if (fleet.hosts.empty()) return Exit::usage;
    request->output.warn_of(formats::problems_of(fleet));
    const bool printed = request->output.deliver(
        [&](auto format, auto style) { return formats::render(fleet, format, style); });
    if (!fleet.unread.empty()) return Exit::usage;
    return printed && fleet.passed ? Exit::ok : Exit::negative;
  };
}

}  // namespace walprobe::cli
