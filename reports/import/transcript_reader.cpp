// Every spelling here is as `Paste` leaves it: no capitals, spaces, underscores, stars or quotes.
#include "reports/import/transcript_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "reports/import/paste.hpp"

namespace walprobe::importer {
namespace {

using Part = TranscriptPart;

// In the order of their rows.
constexpr auto kMethodLabels =
    names("open_datasync", "fdatasync", "fsync", "fsync_writethrough", "open_sync");
constexpr auto kMethodSpellings =
    names("opendatasync", "fdatasync", "fsync", "fsyncwritethrough", "opensync");
constexpr auto kDescriptorLabels = names("write,fsync,close", "write,close,fsync");

struct Label {
  TranscriptRow row;
  std::size_t order = 0;  // Within its part.
  bool names_its_part = true;
};

// "2 * 8kB open_sync writes", or in 9.1 without the count.
std::optional<Label> take_ladder_label(Cursor& cursor) {
  constexpr std::uint64_t kTotalKiB = 16;
  auto kib = cursor.take_count();
  const auto count =
      cursor.take(" ") || cursor.take("x") ? std::exchange(kib, cursor.take_count()) : std::nullopt;
  if (!kib || *kib == 0 || kTotalKiB % *kib != 0 || !cursor.take("kbopensyncwrite"))
    return std::nullopt;
  cursor.take("s");
  const auto writes = static_cast<unsigned>(kTotalKiB / *kib);
  if (count.value_or(writes) != writes) return std::nullopt;
  return Label{{Part::ladder, "open_sync", writes, *kib * kKiB}, writes};
}

std::optional<Label> take_label(Cursor& cursor) {
  if (cursor.rest.front() >= '0' && cursor.rest.front() <= '9') return take_ladder_label(cursor);
  for (std::size_t at = 0; at < kDescriptorLabels.size(); ++at) {
    if (cursor.take(kDescriptorLabels[at]))
      return Label{{Part::descriptor, std::string(kDescriptorLabels[at])}, at};
  }
  if (cursor.take("write")) return Label{{Part::unsynced, "write"}};
  // Backwards, so that fsync_writethrough is tried before fsync.
  for (std::size_t at = kMethodSpellings.size(); at-- > 0;) {
    if (cursor.take(kMethodSpellings[at]))
      return Label{{.label = std::string(kMethodLabels[at])}, at, false};
  }
  return std::nullopt;
}

class TranscriptReader {
 public:
  TranscriptReader(std::string_view bytes, std::string source, std::optional<Part> section)
      : paste_(bytes), source_(std::move(source)), section_(section) {}
  std::vector<Transcript> read();

 private:
  bool take_heading(Cursor& cursor);
  bool take_row(Cursor& cursor);
  bool take_remark(Cursor& cursor);
  double rate_of_row(std::string_view figure, std::optional<std::uint64_t> micros);
  void end_run();
  void enter(Part part);
  void place(Label label);
  [[noreturn]] void refuse(const std::string& cause, const std::string& cure) const {
    throw UsageError(fmt::format("{}, line {}: {}", source_, paste_.line_of(at_), cause), cure);
  }

  Paste paste_;
  std::string source_;
  std::optional<Part> section_;
  std::vector<Transcript> runs_;
  Transcript transcript_;
  std::size_t at_ = 0;
  std::size_t last_end_ = 0;  // Of the last thing that was recognised.
  std::optional<Part> part_;
  std::optional<std::size_t> last_order_;
  std::uint64_t block_bytes_ = kPageBytes;
  char decimal_mark_ = 0;
  bool headed_ = false;
};

void TranscriptReader::end_run() {
  if (std::ranges::any_of(transcript_.rows, [](const TranscriptRow& row) {
        return row.per_second && row.part <= Part::ladder;
      }))
    runs_.push_back(std::move(transcript_));
  transcript_ = {};
  part_.reset();
  last_order_.reset();
  decimal_mark_ = 0;
  headed_ = false;
}

void TranscriptReader::enter(Part part) {
  // Prose may quote a heading before the output has begun.
  if (!transcript_.rows.empty() && part <= transcript_.rows.back().part) end_run();
  part_ = part;
  last_order_.reset();
  transcript_.ends_in_heading = true;
}

bool TranscriptReader::take_heading(Cursor& cursor) {
  if (cursor.take("comparefilesyncmethodsusing")) {
    const bool one = cursor.take("one");
    if (!one && !cursor.take("two")) return false;
    constexpr std::uint64_t kLargestBlockKiB = 64;
    const std::uint64_t kib = cursor.take_count().value_or(kPageBytes / kKiB);
    if (kib == 0 || kib > kLargestBlockKiB)
      refuse("the heading's write size is not a valid WAL block size",
             "paste the heading as it was printed");
    block_bytes_ = kib * kKiB;
    enter(one ? Part::one_write : Part::two_writes);
    headed_ = true;
  } else if (cursor.take("compareopensyncwithdifferent")) {
    enter(Part::ladder);
  } else if (cursor.take("testiffsynconnonwrite")) {
    enter(Part::descriptor);
  } else if (cursor.take("nonsynced") && cursor.take_count() && cursor.take("kbwrites")) {
    enter(Part::unsynced);
  } else {
    return false;
  }
  return true;
}

// The tool prints three decimals and no thousands separator, but an editor may have changed that.
double TranscriptReader::rate_of_row(std::string_view figure, std::optional<std::uint64_t> micros) {
  const std::size_t mark = figure.find_last_of(".,");
  std::string digits;
  for (std::size_t at = 0; at < figure.size(); ++at) {
    if (at == mark) {
      digits += '.';
    } else if ((figure[at] != '.' && figure[at] != ',' && figure[at] != ' ') ||
               (figure[at] == ' ' && !micros)) {
      digits += figure[at];
    }
  }
  const std::string cure = "paste the row as pg_test_fsync printed it";
  const auto rate = parse_number(digits);
  if (!rate || *rate <= 0) refuse(fmt::format("'{}' is not a rate", figure), cure);
  if (mark != std::string_view::npos && decimal_mark_ == 0) decimal_mark_ = figure[mark];
  if (mark != std::string_view::npos && figure[mark] != decimal_mark_) {
    refuse(fmt::format("'{}' has a different decimal mark from the rows above", figure), cure);
  }
  if (const double expected = 1e6 / *rate;
      micros && std::abs(expected - static_cast<double>(*micros)) > 1 + 0.02 * expected) {
    refuse(fmt::format("{} ops/sec and {} usecs/op do not agree", figure, *micros), cure);
  }
  return *rate;
}

void TranscriptReader::place(Label label) {
  TranscriptRow& row = label.row;
  if (label.names_its_part && part_ != row.part) enter(row.part);
  if (!label.names_its_part) {
    const bool placed = part_ == Part::one_write || part_ == Part::two_writes;
    if (!placed && !section_) {
      refuse(
          "this row has no section heading, so it could be from the one-write or the two-write "
          "test",
          "add --section one-write or --section two-writes, or include the line 'Compare file sync "
          "methods using ...' above it; if that is in another language, run with LC_ALL=C");
    }
    if (!placed || (!headed_ && last_order_ >= label.order)) enter(*section_);
    row.part = *part_;
    row.writes = part_ == Part::one_write ? 1 : 2;
  }
  if (last_order_ >= label.order) {
    refuse("a row is repeated or out of order, so a section heading is missing",
           "paste each run with its headings, and choose one with --run");
  }
  if (row.part != Part::ladder) row.write_bytes = block_bytes_;
  last_order_ = label.order;
  transcript_.ends_in_heading = transcript_.aborted = false;
  transcript_.rows.push_back(std::move(row));
}

std::optional<std::uint64_t> take_micros(Cursor& cursor) {
  Cursor ahead = cursor;
  ahead.take("(");
  std::string digits(ahead.take_all_of("0123456789., "));
  std::erase_if(digits, [](char letter) { return letter < '0'; });
  const auto micros = parse_unsigned(digits);
  if (!micros || !(ahead.take("usecs/op") || ahead.take("microsecs/op") || ahead.take("secs/op")))
    return std::nullopt;
  cursor = ahead;
  return micros;
}

bool TranscriptReader::take_row(Cursor& cursor) {
  std::optional<Label> label = take_label(cursor);
  if (!label) return false;
  // A sentence may quote a row. A real one starts a line, or follows another or a heading.
  const std::string_view before = paste_.text().substr(0, at_);
  const bool set_apart = paste_.starts_line(at_) || at_ <= last_end_ + 1 || before.ends_with(':') ||
                         before.ends_with(')');
  cursor.take(":");
  if (cursor.take("n/a")) {
    if (!set_apart) return false;
  } else {
    const std::string_view figure = cursor.take_all_of("0123456789., -");
    if (figure.empty() || !cursor.take("ops/s")) return false;
    cursor.take("ec");
    const auto micros = take_micros(cursor);
    if (!micros && !set_apart) return false;
    label->row.per_second = rate_of_row(figure, micros);
  }
  place(std::move(*label));
  return true;
}

bool TranscriptReader::take_remark(Cursor& cursor) {
  const bool begun = !transcript_.rows.empty();
  if (cursor.take("secondspertest") || cursor.take("secondpertest") ||
      cursor.take("operationspertest")) {
    if (begun) end_run();
  } else if (cursor.take("directi/oisnotsupported")) {
    transcript_.direct = false;
    transcript_.other_system = true;
  } else if (cursor.take("fnocachesupported") || cursor.take("testfsync.exe")) {
    transcript_.other_system = true;
  } else if (cursor.take("writefailed") || cursor.take("fsyncfailed") ||
             cursor.take("seekfailed") || cursor.take("couldnotopenoutputfile")) {
    transcript_.aborted = begun;
  } else if (cursor.take("ops/sec") && part_ && take_micros(cursor)) {
    refuse("a row's label is not one that pg_test_fsync prints",
           "paste the row as it was printed, or leave it out");
  } else {
    return false;
  }
  return true;
}

std::vector<Transcript> TranscriptReader::read() {
  const std::string_view text = paste_.text();
  // Every heading, row and remark starts with one of these, so skipping to them is fast.
  while ((at_ = text.find_first_of("1248cdfnostw", at_)) != std::string_view::npos) {
    std::size_t next = at_ + 1;
    for (const auto take : {&TranscriptReader::take_heading, &TranscriptReader::take_row,
                            &TranscriptReader::take_remark}) {
      Cursor cursor{text.substr(at_)};
      if (!(this->*take)(cursor)) continue;
      next = last_end_ = text.size() - cursor.rest.size();
      break;
    }
    at_ = next;
  }
  end_run();
  return std::move(runs_);
}

}  // namespace

std::vector<Transcript> read_transcripts(std::string_view bytes, const std::string& source,
                                         std::optional<Part> section) {
  return TranscriptReader(bytes, source, section).read();
}

}  // namespace walprobe::importer
