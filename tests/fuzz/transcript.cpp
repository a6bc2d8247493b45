#include "reports/advice/imported.hpp"
#include "reports/formats/render.hpp"
#include "reports/import/transcript_reader.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace walprobe {

void fuzz(std::string_view input) {
  const Report report = advice::report_of_transcript(importer::read_transcript(input, "input"),
                                                     {"input", "host", 7200});
  expect(report.recommendation.wal_sync_method.value_or(SyncMethod::fdatasync) ==
             SyncMethod::fdatasync,
         "an import changed the method");
  formats::render(report, formats::Format::text);
}

}  // namespace walprobe
