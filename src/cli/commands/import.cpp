#include <memory>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "reports/advice/imports/imported.hpp"
#include "reports/formats/render.hpp"
#include "reports/import/import.hpp"

namespace walprobe::cli {

Action define_import(Parser& parser) {
  struct Request {
    std::string path;
    advice::ImportFacts facts;
    importer::Choices choices;
    Output output;
  };
  const auto request = std::make_shared<Request>();
  parser.argument("FILE", "Saved or pasted output of pg_test_fsync or fio, or - for standard input",
                  [request](const std::string& path) { request->path = path; });
  parser.option("--rpm", "N", "The drive's rpm, to check whether its sync rates are plausible",
                [request](const std::string& text) {
                  request->facts.rpm = static_cast<double>(parse_count(text, "--rpm", 1000, 30000));
                });
  parser.option("--host", "NAME", "The host on which the test was run",
                [request](const std::string& host) { request->facts.host = host; });
  parser.option(
      "--section", "NAME",
      "The pg_test_fsync section that rows without a heading belong to: one-write or two-writes",
      [request](const std::string& text) {
        if (text != "one-write" && text != "two-writes")
          throw UsageError("--section: '" + text + "' is not known",
                           suggest(text, {"one-write", "two-writes"}));
        request->choices.section =
            text == "one-write" ? TranscriptPart::one_write : TranscriptPart::two_writes;
      });
  parser.option("--run", "N", "Which run to import, if the file holds several",
                [request](const std::string& text) {
                  request->choices.run = parse_count(text, "--run", 1, 1000);
                });
  request->output.declare(parser, formats::report_formats());
  request->output.declare_anonymous(parser);
  parser.examples(
      "  walprobe import ticket.txt --rpm 7200\n"
      "  pg_test_fsync | walprobe import - --host db1 --output db1.json");
  return [request] {
    request->output.prepare({request->path});
    request->facts.source = source_name(request->path);
    const auto run =
        importer::read_paste(os::read_input(request->path, importer::kLargestPasteBytes),
                             request->facts.source, request->choices);
    const Report report = advice::report_of_paste(run, request->facts);
    return request->output.deliver(report) ? Exit::ok : Exit::negative;
  };
}

}  // namespace walprobe::cli
