#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/section.hpp"

namespace walprobe::formats {
namespace {

// The position of `value`, which is added if it is new.
std::size_t position_among(std::vector<std::string>& seen, const std::string& value) {
  const auto at = static_cast<std::size_t>(std::ranges::find(seen, value) - seen.begin());
  if (at == seen.size()) seen.push_back(value);
  return at;
}

}  // namespace

Section sizes_section(const Report& report) {
  constexpr std::size_t kMostShapes = 64;
  Section section{"sizes: operations a second, each of so many writes and their sync"};
  std::vector<std::string> methods;
  std::vector<std::string> shapes;
  Table table{{{"writes", Align::left}}};
  for (const SizeRow& row : report.probes.sizes->results) {
    if (shapes.size() > kMostShapes) break;
    const std::string shape = fmt::format("{} x {}", row.writes, format_size(row.write_bytes));
    const std::size_t line = position_among(shapes, shape);
    const std::size_t column = position_among(methods, method_label(row.method, row.direct)) + 1;
    if (line == table.rows.size()) table.rows.push_back({shape});
    auto& cells = table.rows[line];
    cells.resize(std::max(cells.size(), column + 1), "-");
    cells[column] = row.outcome.ok() ? cell(row.operations) : "n/a";
    if (!row.outcome.ok() && section.notes.size() < kMostShapes) {
      position_among(section.notes, "n/a: " + row.outcome.reason.value_or("not measured"));
    }
  }
  for (const std::string& method : methods) table.columns.push_back({method});
  for (auto& cells : table.rows) cells.resize(table.columns.size(), "-");
  section.tables.push_back(std::move(table));
  return section;
}

}  // namespace walprobe::formats
