#include "reports/formats/render.hpp"

#include <memory>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/pg_version.hpp"

namespace walprobe::cli {

Action define_render(Parser& parser) {
  struct Request {
    std::string path;
    PgVersion version;
    bool verbose = false;
    Output output;
  };
  const auto request = std::make_shared<Request>();
  parser.argument("REPORT", "A report saved as JSON, or - for standard input",
                  [request](const std::string& path) { request->path = path; });
  request->version.declare(parser);
  request->output.declare(parser, formats::report_formats());
  request->output.declare_anonymous(parser);
  parser.flag("-v,--verbose", "Print every table, as it does without --output",
              [request] { request->verbose = true; });
  parser.examples(
      "  walprobe render report.json --output report.html\n"
      "  walprobe render report.json --pg-version 18 --format sql | psql");
  return [request] {
    request->output.prepare({request->path});
    if (request->output.has_files() && !request->verbose)
      request->output.prefer(formats::Format::summary);
    Report report = load_report(request->path);
    request->version.apply_to(report, source_name(request->path));
    return request->output.deliver(report) ? Exit::ok : Exit::negative;
  };
}

}  // namespace walprobe::cli
