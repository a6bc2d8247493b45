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
  std::string drawings;  // Markup, which only the HTML report sets and shows.
};

// "-" for what was not measured.
std::string cell(std::optional<double> number);
std::string cell(std::optional<Micros> time);
// "2,400 ±3%"
std::string cell(const Rate& rate);

// Removes the columns that hold nothing but "-". `sections_of` does that to every table.
void drop_empty_columns(Table& table);

// One file under sections/ defines each, and section.cpp lists them. Each is called only if its
// probe is `ok`, but with a saved report, in which anything optional may be missing.
Section methods_section(const Report& report);
Section sizes_section(const Report& report);
Section alignment_section(const Report& report);
Section cache_section(const Report& report);
Section load_section(const Report& report);
Section postgres_section(const Report& report);
Section fio_section(const Report& report);
Section writer_section(const Report& report);
Section insertion_section(const Report& report);
Section checkpoint_section(const Report& report);
Section sustained_section(const Report& report);
Section rotation_section(const Report& report);

// Tables that more than one probe has. Rows that are not `ok` add a note.
void add_method_table(const std::vector<MethodRow>& rows, Section& section);
void add_load_table(const std::vector<LoadRow>& rows, Section& section);
void add_sweep_table(const std::vector<Sweep>& sweeps, Section& section);
// "open_sync" or "open_sync, direct"
std::string method_label(SyncMethod method, bool direct);

// One for each probe in the report. A probe that is not `ok` has only its reason.
std::vector<Section> sections_of(const Report& report);

}  // namespace walprobe::formats
