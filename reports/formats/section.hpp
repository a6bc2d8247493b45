// A probe's result as a table with notes, which text, Markdown and HTML each draw in their own way.
#pragma once

#include "reports/model/report.hpp"

namespace walprobe::formats {

enum class Align { left, right };

struct Column {
  std::string heading;
  Align align = Align::right;
};

// Cells are raw text: each format escapes them.
struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
};

struct Section {
  std::string title;
  std::vector<Table> tables;
  std::vector<std::string> notes;
};

// "-" for what was not measured.
std::string cell(std::optional<double> number);
std::string cell(std::optional<Micros> time);
// "2,400 ±3%"
std::string cell(const Rate& rate);

// One for each probe in the report. A probe that is not `ok` has only its reason.
std::vector<Section> sections_of(const Report& report);

}  // namespace walprobe::formats
