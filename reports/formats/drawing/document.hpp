// A result laid out for people: the answer, then tables, then findings. All text in it is raw.
#pragma once

#include "reports/formats/drawing/section.hpp"
#include "reports/formats/format.hpp"

namespace walprobe::formats {

enum class Tone { plain, good, warning, bad };

// "Enough?   Yes: 2.4 times your peak"
struct Headline {
  std::string label;
  std::string value;
  std::string note;
  Tone tone = Tone::plain;

  std::string sentence() const { return note.empty() ? value : value + ": " + note; }
};

constexpr const char* kNextLabel = "Next";

struct Document {
  std::string title;
  std::string subtitle;
  std::vector<Headline> answer;
  std::vector<Section> sections;
  std::vector<Finding> findings;
  std::string footer;
  // HTML opens with these, in this order. Elsewhere the first and the last frame the answer.
  std::optional<Headline> verdict;
  std::optional<Headline> second_verdict;  // Only for HTML.
  std::string proof;                       // Charts, as markup.
  std::vector<std::string> next;
};

Tone tone_of(Verdict verdict);
Tone tone_of(Severity severity);

// With a capital letter.
std::string as_sentence(std::string text);

// For HTML and XML alike, in content and in attributes.
std::string markup_text(std::string_view raw);

// Wraps at 100 columns, but never splits a word.
std::string draw_text(const Document& document, Style style);
// The answers and the problems, without the sections.
std::string draw_summary(const Document& document, Style style);
std::string draw_markdown(const Document& document);
std::string draw_html(const Document& document);
// Markdown, HTML or a summary if `format` says so, or else text.
std::string draw(Document document, Format format, Style style);

}  // namespace walprobe::formats
