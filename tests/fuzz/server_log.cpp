#include "reports/import/server_log.hpp"
#include "reports/advice/captured_log.hpp"
#include "reports/formats/render.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace walprobe {

void fuzz(std::string_view input) {
  constexpr std::size_t kPiece = 256;
  advice::CheckpointLog log;
  importer::LogScanner scanner("input", [&](const LoggedCheckpoint& line) { log.add(line); });
  for (std::size_t at = 0; at < input.size(); at += kPiece) scanner.feed(input.substr(at, kPiece));
  scanner.finish();
  const WorkloadFile file = log.finish(100);
  expect(file.peak.wal_bytes.value_or(0) >= 0 && file.peak.page_writes.value_or(0) >= 0,
         "a rate is negative");
  formats::render(file, formats::Format::text, {});
}

}  // namespace walprobe
