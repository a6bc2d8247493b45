#include <memory>

#include "cli/commands.hpp"
#include "os/console.hpp"
#include "reports/json/report_json.hpp"

namespace walprobe::cli {

Action define_schema(Parser& parser) {
  parser.option("--format", "NAME", "text or json; both print the schema as JSON",
                [](const std::string& format) {
                  if (format != "json" && format != "text")
                    throw UsageError("--format: the schema is JSON", "leave the option out");
                });
  const auto schema = std::make_shared<std::string (*)()>(report_schema);
  parser.option("--kind", "NAME", "Which schema to print: report (the default) or workload",
                [schema](const std::string& kind) {
                  if (kind != "report" && kind != "workload")
                    throw UsageError("--kind: '" + kind + "' has no schema",
                                     suggest(kind, {"report", "workload"}));
                  *schema = kind == "report" ? report_schema : workload_schema;
                });
  parser.examples("  walprobe schema > report.schema.json");
  return [schema] {
    os::print((*schema)());
    return Exit::ok;
  };
}

}  // namespace walprobe::cli
