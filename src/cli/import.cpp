#include <memory>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "reports/advice/imported.hpp"
#include "reports/formats/render.hpp"
#include "reports/import/transcript_reader.hpp"

namespace walprobe::cli {

Action define_import(Parser& parser) {
  struct Request {
    std::string path;
    advice::ImportFacts facts;
    Output output;
  };
  const auto request = std::make_shared<Request>();
  parser.argument("FILE", "pg_test_fsync's output as it was pasted, or - for standard input",
                  [request](const std::string& path) { request->path = path; });
  parser.option("--rpm", "N", "The drive's speed, to check the rates against",
                [request](const std::string& text) {
                  request->facts.rpm = static_cast<double>(parse_count(text, "--rpm", 1000, 30000));
                });
  parser.option("--host", "NAME", "The machine that it came from",
                [request](const std::string& host) { request->facts.host = host; });
  request->output.declare(parser, formats::report_formats());
  parser.examples(
      "  walprobe import ticket.txt --rpm 7200\n"
      "  pg_test_fsync | walprobe import - --host db1 --output db1.json");
  return [request] {
    request->output.prepare({request->path});
    request->facts.source = source_name(request->path);
    const Transcript transcript = importer::read_transcript(
        os::read_input(request->path, importer::kLargestPasteBytes), request->facts.source);
    const Report report = advice::report_of_transcript(transcript, request->facts);
    return request->output.deliver(report) ? Exit::ok : Exit::negative;
  };
}

}  // namespace walprobe::cli
