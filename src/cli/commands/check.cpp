#include <memory>

#include "cli/commands.hpp"
#include "cli/gate.hpp"
#include "cli/input.hpp"
#include "os/terminal/console.hpp"
#include "reports/formats/render.hpp"
#include "reports/json/anonymous.hpp"

namespace walprobe::cli {

Action define_check(Parser& parser) {
  struct Request {
    std::string path;
    Gate gate;
    Output output;
  };
  const auto request = std::make_shared<Request>();
  parser.argument("REPORT", "A report saved as JSON, or - for standard input",
                  [request](const std::string& path) { request->path = path; });
  request->gate.declare_limits(parser);
  request->gate.declare_powercut(parser);
  request->output.declare(parser, formats::check_formats());
  request->output.declare_anonymous(parser);
  parser.examples(
      "  walprobe check report.json --policy default --max-p99 5ms --min-commits 500\n"
      "  walprobe check report.json --policy policy.json --output junit.xml\n\n"
      "With no limits: --max-p99 100ms --max-stall 1s --min-commits 50 --min-durability "
      "unverified.\n"
      "An unsafe or incomplete report, a critical finding or a missing figure always fails (exit "
      "1).");
  return [request] {
    std::vector<std::string> inputs = request->gate.files();
    inputs.push_back(request->path);
    request->output.prepare(inputs);
    request->gate.prepare();
    Report report = load_report(request->path);
    if (request->gate.limits().empty() && report.check && !report.check->passed &&
        !report.check->default_policy)
      os::warn(
          "this report failed the limits that its run was given; only the default limits are "
          "checked now, unless you give those again");
    report.check = request->gate.check(report);
    if (request->output.is_anonymous()) anonymize(report);
    const Check& check = *report.check;
    const bool printed = request->output.deliver(
        [&](auto format, auto style) { return formats::render(check, format, style); });
    return printed && check.passed ? Exit::ok : Exit::negative;
  };
}

}  // namespace walprobe::cli
