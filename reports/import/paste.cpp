#include "reports/import/paste.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace walprobe::importer {
namespace {

bool is_among(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

// The length of a tag, an entity or a terminal's colour code at the start of `text`, or else 0.
std::size_t decoration_length(std::string_view text) {
  const auto up_to = [text](std::size_t end, std::string_view closers) -> std::size_t {
    return end < text.size() && is_among(text[end], closers) ? end + 1 : 0;
  };
  constexpr std::string_view kNameLetters = "abcdefghijklmnopqrstuvwxyz0123456789#";
  if (text.starts_with("\x1b[")) return up_to(text.find_first_not_of("0123456789;?", 2), "mkhlj");
  if (text.starts_with('&')) return up_to(text.find_first_not_of(kNameLetters, 1), ";");
  if (text.size() > 2 && text[0] == '<' && (text[1] == '/' || (text[1] >= 'a' && text[1] <= 'z'))) {
    return up_to(text.find_first_of("<>\n", 1), ">");
  }
  return 0;
}

// Mail's "=20" and "=3D" stand for nothing that is kept. Elsewhere, "=" and digits are left alone.
std::size_t mail_escape_length(std::string_view text) {
  for (const std::string_view escape : {"=20", "=09", "=3d", "=c2", "=a0", "=0d", "=e2=80=99"}) {
    if (text.starts_with(escape)) return escape.size();
  }
  return 0;
}

}  // namespace

Paste::Paste(std::string_view bytes, std::string_view more) {
  const std::string whole = lower_case(to_utf8(bytes));
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  // Quoted-printable mail turns every "=" into "=3D". If the program prints "=" itself and there is
  // no "=3D", then "=20" is the program's own text and not an escape.
  const bool mail_escapes = !is_among('=', more) || whole.find("=3d") != std::string::npos;
  bool gap = false;
  bool new_word = true;
  bool soft_break = false;  // Mail's "=" at the end of a line, which may fall within a number.
  for (std::size_t at = 0; at < whole.size(); ++at) {
    const char letter = whole[at];
    const std::string_view rest = std::string_view(whole).substr(at, 200);
    const bool plain = is_digit(letter) || (letter >= 'a' && letter <= 'z');
    const bool escaped =
        mail_escapes && letter == '=' && !(is_among('=', more) && rest.starts_with("=3d"));
    if (plain || is_among(letter, ".,/():") || (is_among(letter, more) && !escaped)) {
      if (gap && is_digit(letter) && !text_.empty() && is_digit(text_.back())) text_ += ' ';
      text_ += letter;
      word_starts_.resize(text_.size());
      word_starts_.back() = new_word;
      new_word = !plain;
      gap = soft_break = false;
      if (letter == '=' && mail_escapes) at += 2;
    } else if (letter == '\n' || (letter == '\r' && !rest.starts_with("\r\n"))) {
      line_starts_.push_back(static_cast<std::uint32_t>(text_.size()));
      gap |= !soft_break;
      new_word |= !soft_break;
    } else if (rest.starts_with("=\n") || rest.starts_with("=\r")) {
      soft_break = true;
    } else if (letter == '-' && rest.size() > 1 && is_digit(rest[1])) {
      text_ += letter;  // A sign must not vanish from a figure.
    } else if (rest.starts_with("\\n") || rest.starts_with("\\t") || rest.starts_with("\\r")) {
      gap = new_word = true;  // As inside a JSON string, such as Ansible prints.
      ++at;
    } else if (letter != '\r') {
      gap = true;
      new_word |= letter != '_' && !rest.starts_with("\\_");
      at += std::max<std::size_t>(
                letter == '=' ? mail_escape_length(rest) : decoration_length(rest), 1) -
            1;
    }
  }
  word_starts_.resize(text_.size());
}

std::size_t Paste::line_of(std::size_t position) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(line_starts_, position) -
                                  line_starts_.begin());
}

bool Paste::starts_line(std::size_t position) const {
  return std::ranges::binary_search(line_starts_, position);
}

}  // namespace walprobe::importer
