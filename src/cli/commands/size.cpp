#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/running/run_options.hpp"
#include "os/clock.hpp"
#include "reports/advice/capacity/sizing.hpp"
#include "reports/formats/exports/config.hpp"
#include "workload/fit.hpp"

namespace walprobe::cli {
namespace {

struct SizeRequest {
  std::string path;
  VolumeGoal goal;
  std::vector<std::string> assignments;
  PgVersion version;
  Output output;
};

double parse_size_headroom(Given given) {
  const double times = parse_headroom(given.text, given.flag);
  if (times >= 0.1 && times <= 100) return times;
  throw UsageError(fmt::format("{}: '{}' is out of range", given.flag, given.text),
                   "give a number from 0.1 to 100");
}

constexpr auto kSizeOptions = std::to_array<Option<SizeRequest>>({
    {"--headroom", "N", "How many times the workload's peak the volume must handle (default: 2)",
     [](SizeRequest& to, Given given) { to.goal.headroom = parse_size_headroom(given); }},
    {"--target-p99", "TIME", "The p99 that commits must stay within (default: 20ms)",
     [](SizeRequest& to, Given given) { to.goal.target_p99 = latency_within(given, 100us); }},
    {"--sync-time", "TIME", "How long the volume takes for a sync or a read (default: 1ms)",
     [](SizeRequest& to, Given given) { to.goal.sync_time = latency_within(given, 10us); }},
    {"-c", "NAME=VALUE", "A PostgreSQL setting, which walprobe then leaves as it is; repeatable",
     [](SizeRequest& to, Given given) { to.assignments.push_back(given.text); }, Count::many},
});

void label(Sizing& sizing, const SizeRequest& request, const WorkloadFile& file) {
  sizing.tool = this_tool();
  sizing.made_on = format_clock("%F", os::wall_time());
  if (request.output.is_anonymous()) {
    sizing.workload = "a database";
    return;
  }
  sizing.workload = source_name(request.path.substr(request.path.rfind('/') + 1));
  sizing.description = file.description;
}

}  // namespace

Action define_size(Parser& parser) {
  const auto request = std::make_shared<SizeRequest>();
  parser.argument("WORKLOAD",
                  "A file from `walprobe capture`, or written by hand; - is standard input",
                  [request](const std::string& path) { request->path = path; });
  parser.options(kSizeOptions, *request);
  request->version.declare(parser);
  request->output.declare(parser, formats::sizing_formats());
  request->output.declare_anonymous(parser);
  request->output.prefer(formats::Format::summary);
  parser.flag("-v,--verbose", "Print the notes too; the same as --format text",
              [request] { request->output.prefer(formats::Format::text); });
  parser.examples(
      "  walprobe size shop.json\n"
      "  walprobe size shop.json --output 91-workload.conf\n"
      "  walprobe size shop.json --headroom 3 --sync-time 2ms -c shared_buffers=16GB --format "
      "json");
  return [request] {
    request->output.prepare({request->path});
    const WorkloadFile file = load_workload(request->path);
    Settings settings = workload::settings_of(file);
    request->version.apply_to(file, settings);
    std::vector<std::string> fixed;
    fixed.reserve(request->assignments.size());
    for (const std::string& assignment : request->assignments)
      fixed.push_back(apply_assignment(settings, assignment));
    Sizing sizing = advice::size_volume(file, settings, request->goal, fixed);
    label(sizing, *request, file);
    request->output.warn_of(formats::problems_of(sizing));
    const bool printed = request->output.deliver(
        [&](auto format, auto style) { return formats::render(sizing, format, style); });
    return printed && sizing.need.caps.iops ? Exit::ok : Exit::negative;
  };
}

}  // namespace walprobe::cli
