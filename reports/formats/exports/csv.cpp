#include "reports/formats/exports/exports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/json/keys.hpp"
#include "reports/model/report_lookups.hpp"

namespace walprobe::formats {
namespace {

using codec::Kind;
using codec::Slot;

std::string csv_text(std::string_view raw) {
  std::string text = printable(raw);
  // A spreadsheet would run these as formulas, quoted or not.
  if (trim(text).find_first_of("=+-@") == 0) text.insert(0, "'");
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  return "\"" + join(split(text, '"'), "\"\"") + "\"";
}

// New columns go after those of earlier releases, because scripts select columns by position.
class Sheet {
 public:
  Sheet(std::initializer_list<const char*> first_columns) {
    headings_[1].assign(first_columns.begin(), first_columns.end());
  }

  void add_row() { rows_.emplace_back(); }
  void set(const std::string& heading, std::string cell, unsigned since = 1) {
    if (std::ranges::count(headings(), heading) == 0) headings_[since].push_back(heading);
    rows_.back()[heading] = std::move(cell);
  }
  // Leaves out what no cell can hold: rounds, series, histograms and lists of objects.
  void set(const std::string& heading, Slot value, unsigned since = 1);
  template <class T>
  void set_fields(const T& object) {
    set("", codec::slot_of(const_cast<T&>(object)));
  }

  std::string text() {
    const std::vector<std::string_view> all = headings();
    std::string out = join(all, ",") + "\r\n";
    for (auto& row : rows_) {
      for (const std::string_view& heading : all)
        out += row[std::string(heading)] + (&heading == &all.back() ? "\r\n" : ",");
    }
    return out;
  }

 private:
  std::vector<std::string_view> headings() const {
    std::vector<std::string_view> all;
    for (const auto& [release, some] : headings_) all.insert(all.end(), some.begin(), some.end());
    return all;
  }

  std::map<unsigned, std::vector<std::string>> headings_;  // By release.
  std::vector<std::map<std::string, std::string>> rows_;
};

void Sheet::set(const std::string& heading, Slot value, unsigned since) {
  const codec::Shape& shape = *value.shape;
  switch (shape.kind) {
    case Kind::boolean:
      return set(heading, codec::as<bool>(value.address) ? "true" : "false", since);
    case Kind::text:
      return set(heading, csv_text(codec::as<std::string>(value.address)), since);
    case Kind::number:
      if (const double number = shape.number(value.address); std::isfinite(number))
        set(heading, fmt::format("{:.10g}", number), since);
      return;
    case Kind::count:
      return set(heading, std::to_string(shape.count(value.address)), since);
    case Kind::name:
      return set(heading, std::string(shape.names[shape.count(value.address)]), since);
    case Kind::optional:
      if (shape.size(value.address) > 0) set(heading, shape.item(value.address, 0), since);
      return;
    case Kind::list:
      if (shape.fixed_size != 2) return;
      set(heading + ".low", shape.item(value.address, 0), since);
      return set(heading + ".high", shape.item(value.address, 1), since);
    case Kind::object:
      for (const codec::Field& field : codec::fields_of(value)) {
        if (field.key != "histogram" && field.key != "series")
          set(fmt::format("{}{}{}", heading, heading.empty() ? "" : ".", field.key), field.slot,
              std::max(since, field.release));
      }
  }
}

struct ProbeRow {
  Slot slot;
  unsigned since = 1;
};

// Its `results`; or else the probe itself, and then its `depths`.
std::vector<ProbeRow> rows_of_probe(Slot probe) {
  std::vector<ProbeRow> rows;
  for (const codec::Field& field : codec::fields_of(probe)) {
    const Slot list = field.slot;
    if (field.key == "depths") rows.push_back({probe});
    if (field.key != "results" && field.key != "depths") continue;
    for (std::size_t at = 0; at < list.shape->size(list.address); ++at)
      rows.push_back({list.shape->item(list.address, at), field.release});
  }
  if (rows.empty()) rows.push_back({probe});
  return rows;
}

// The same few columns hold every row's main figure, whatever its probe calls it.
void set_main_figure(Slot row, const std::vector<Figure>& figures, Sheet& sheet) {
  constexpr unsigned kSince = 2;
  const auto found = std::ranges::find(figures, row.address, &Figure::row);
  if (found == figures.end()) return;
  Figure figure = *found;
  if (figure.bound > Bound::at_least) figure.value.reset();
  sheet.set("figure.name", csv_text(figure.name), kSince);
  sheet.set("figure.unit", figure.unit(), kSince);
  sheet.set("figure.value", codec::slot_of(figure.value), kSince);
  sheet.set("figure.ci95", codec::slot_of(figure.ci95), kSince);
}

template <class Row>
std::string sheet_of(Sheet sheet, const std::string& host, const std::string& path,
                     const std::vector<Row>& rows) {
  for (const Row& row : rows) {
    sheet.add_row();
    sheet.set("host", csv_text(host));
    sheet.set("path", csv_text(path));
    sheet.set_fields(row);
  }
  return sheet.text();
}

}  // namespace

std::string csv_of(const Report& report) {
  Sheet sheet{"host",
              "path",
              "durability",
              "probe",
              "status",
              "load",
              "method",
              "direct",
              "clients",
              "commit_bytes",
              "writes",
              "write_bytes",
              "commits_per_second",
              "ops_per_second",
              "offered_per_second",
              "achieved_per_second",
              "ci95.low",
              "ci95.high",
              "latency_us.count",
              "latency_us.mean",
              "latency_us.p50",
              "latency_us.p90",
              "latency_us.p99",
              "latency_us.p999",
              "latency_us.max",
              "reason"};
  const std::vector<Figure> figures = figures_of(report);
  for (const codec::Field& probe :
       codec::fields_of(codec::slot_of(const_cast<Probes&>(report.probes)))) {
    if (probe.slot.shape->size(probe.slot.address) == 0) continue;
    for (const auto [row, since] : rows_of_probe(probe.slot.shape->item(probe.slot.address, 0))) {
      sheet.add_row();
      sheet.set("host", csv_text(report.host.name));
      sheet.set("path", csv_text(report.target.path));
      sheet.set("durability", name(report.durability.verdict));
      sheet.set("probe", std::string(probe.key));
      sheet.set("", row, since);
      set_main_figure(row, figures, sheet);
    }
  }
  return sheet.text();
}

std::string csv_of(const Check& check) {
  return sheet_of({"host", "path", "name", "status", "measured", "allowed", "measured_value",
                   "allowed_value", "unit", "note"},
                  check.host, check.path, check.limits);
}

std::string csv_of(const Comparison& comparison) {
  return sheet_of({"host", "path"}, comparison.host, comparison.path, comparison.figures);
}

std::string csv_of(const Fleet& fleet) {
  Sheet sheet{"host",
              "path",
              "file",
              "passed",
              "durability",
              "wal_sync_method",
              "commits_per_second",
              "p99_us",
              "failures",
              "stands_out"};
  for (const UnreadFile& unread : fleet.unread) {
    sheet.add_row();
    sheet.set("file", csv_text(unread.file));
    sheet.set("passed", "false");
    sheet.set("failures", csv_text(unread.error));
  }
  for (const Member& member : fleet.hosts) {
    sheet.add_row();
    sheet.set_fields(member);
    sheet.set("failures", csv_text(join(failures_of(member.limits), "; ")));
    sheet.set("stands_out", csv_text(join(member.stands_out, "; ")));
  }
  return sheet.text();
}

}  // namespace walprobe::formats
