#include "cli/commands.hpp"
#include "os/console.hpp"
#include "reports/json/report_json.hpp"

namespace walprobe::cli {

Action define_schema(Parser& parser) {
  parser.option("--format", "NAME", "The schema is JSON under text and json alike",
                [](const std::string& format) {
                  if (format != "json" && format != "text")
                    throw UsageError("--format: the schema is JSON", "leave the option out");
                });
  parser.examples("  walprobe schema > report.schema.json");
  return [] {
    os::print(report_schema());
    return Exit::ok;
  };
}

}  // namespace walprobe::cli
