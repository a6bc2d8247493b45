// A line that ends in " #" gets a valid seal, which no fuzzer would guess.
#include <fmt/core.h>

#include "base/bytes.hpp"
#include "recovery/ack_log.hpp"
#include "reports/json/json.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace walprobe {
namespace {

std::string with_seal(std::string_view line) {
  if (!line.ends_with(" #")) return std::string(line);
  const std::string_view run_id = line.starts_with("walprobe") ? "" : "ab";
  const Bytes text = std::as_bytes(std::span(line.substr(0, line.size() - 2)));
  return fmt::format("{}{:08x}", line,
                     checksum(text, checksum(std::as_bytes(std::span(run_id)))) & 0xFFFFFFFFU);
}

}  // namespace

void fuzz(std::string_view input) {
  const auto lines = split(input, '\n');
  std::size_t at = 0;
  std::string line;
  recovery::AckReader reader(
      [&] {
        return at < lines.size() ? std::optional<std::string_view>(line = with_seal(lines[at++]))
                                 : std::nullopt;
      },
      "input", codec::kLogHeader);
  recovery::header_line(reader.run(), codec::kLogHeader);
  while (const auto ack = reader.next()) expect(ack->elapsed >= 0us, "a time overflowed");
}

}  // namespace walprobe
