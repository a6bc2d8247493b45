#include "recovery/ack_log.hpp"

#include <fmt/core.h>

#include <bit>

#include "base/bytes.hpp"
#include "base/errors.hpp"

namespace walprobe::recovery {
namespace {

constexpr std::string_view kHeaderWord = "walprobe-powercut ";
constexpr std::string_view kAckWord = "ack ";
constexpr std::string_view kEndingWord = "end ";
// Keeps times far from overflow. No run gets near it.
constexpr std::uint64_t kLargestAckNumber = std::uint64_t{1} << 62U;

// Ties a line to its run, and tells a whole line from one that was cut short.
std::string seal_of(std::string_view text, std::string_view run_id) {
  const std::uint64_t seed = checksum(std::as_bytes(std::span(run_id)));
  return fmt::format(" #{:08x}", checksum(std::as_bytes(std::span(text)), seed) & 0xFFFFFFFFU);
}

std::string sealed(const std::string& text, std::string_view run_id) {
  return text + seal_of(text, run_id) + "\n";
}

// What lies between `word` and a valid seal. A prompt or a terminal's codes may surround the two.
std::optional<std::string_view> unsealed(std::string_view line, std::string_view word,
                                         std::string_view run_id) {
  const std::size_t start = line.find(word);
  const std::size_t end = line.rfind(" #");
  if (start == std::string_view::npos || end == std::string_view::npos ||
      end < start + word.size()) {
    return std::nullopt;
  }
  const std::string_view text = line.substr(start, end - start);
  if (!line.substr(end).starts_with(seal_of(text, run_id))) return std::nullopt;
  return text.substr(word.size());
}

std::optional<Ack> parse_ack(std::string_view text) {
  const auto parts = words(text);
  std::array<std::uint64_t, 5> numbers{};
  if (parts.size() != numbers.size()) return std::nullopt;
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    const auto number = parse_unsigned(parts[at]);
    if (!number || *number > kLargestAckNumber) return std::nullopt;
    numbers.at(at) = *number;
  }
  return Ack{numbers[0], numbers[1], numbers[2], numbers[3], std::chrono::microseconds(numbers[4])};
}

PowercutRun parse_header(std::string_view text, const std::string& name, HeaderCodec codec) {
  const std::string_view version = text.substr(0, text.find(' '));
  if (parse_unsigned(version) != kPowercutFormatVersion) {
    throw UsageError(fmt::format("{} has format version {}, and this walprobe reads {}", name,
                                 version, kPowercutFormatVersion),
                     "verify with the walprobe that wrote it");
  }
  PowercutRun run = codec.read(text.substr(version.size()), name).run;
  const std::uint64_t segment = run.settings.wal_segment_bytes;
  if (!std::has_single_bit(segment) || segment < kMiB || segment > kGiB) {
    throw UsageError(fmt::format("{} claims WAL segments of {} bytes", name, segment),
                     "give the log as `powercut write` printed it");
  }
  return run;
}

}  // namespace

std::string run_id_of(std::uint64_t log_id) { return fmt::format("{:016x}", log_id); }

std::string header_line(const PowercutRun& run, HeaderCodec codec) {
  const std::string indented = codec.write(LogHeader{.run = run});
  std::string line = fmt::format("{}{} ", kHeaderWord, kPowercutFormatVersion);
  for (const std::string_view part : split(indented, '\n')) line += trim(part);
  return sealed(line, "");
}

std::string ack_line(const PowercutRun& run, const Ack& ack) {
  return sealed(fmt::format("{}{} {} {} {} {}", kAckWord, ack.number, ack.log_end, ack.page,
                            ack.page_position, ack.elapsed.count()),
                run.id);
}

std::string ending_line(const PowercutRun& run, Ending ending) {
  return sealed(std::string(kEndingWord) + name(ending), run.id);
}

AckReader::AckReader(NextLine next_line, std::string name, HeaderCodec codec)
    : next_line_(std::move(next_line)), name_(std::move(name)) {
  while (const auto line = next_line_()) {
    if (const auto header = unsealed(*line, kHeaderWord, "")) {
      run_ = parse_header(*header, name_, codec);
      return;
    }
    pass_over(*line);
  }
  throw UsageError(name_ + " is not an acknowledgement log: it has no intact header line",
                   "give all that `walprobe powercut write` printed on standard output");
}

std::optional<Ack> AckReader::next() {
  while (const auto line = next_line_()) {
    if (const auto ack = accept(*line)) {
      any_ack_ = true;
      return ack;
    }
  }
  if (!any_ack_) {
    throw UsageError(name_ + " acknowledges no commit, so there is nothing to verify",
                     "let `powercut write` run for a minute before the cut");
  }
  return std::nullopt;
}

std::optional<Ack> AckReader::accept(std::string_view line) {
  if (const auto text = unsealed(line, kAckWord, run_.id)) {
    if (const auto ack = parse_ack(*text)) return ack;
    throw UsageError(name_ + " has an acknowledgement that has a valid checksum but is malformed",
                     "give the log as `powercut write` printed it");
  }
  pass_over(line);
  if (const auto text = unsealed(line, kEndingWord, run_.id)) ending_ = from_name<Ending>(*text);
  if (unsealed(line, kHeaderWord, "")) {
    throw UsageError(
        name_ + " holds more than one run",
        "keep only the last line that starts with walprobe-powercut, and what follows it");
  }
  return std::nullopt;
}

void AckReader::pass_over(std::string_view line) {
  foreign_bytes_ += line.size() + 1;
  if (foreign_bytes_ <= kMostForeignBytes) return;
  throw UsageError(fmt::format("{} holds more than {} that `powercut write` did not print", name_,
                               format_size(kMostForeignBytes)),
                   "check that it is the right file");
}

}  // namespace walprobe::recovery
