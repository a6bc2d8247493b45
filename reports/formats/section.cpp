#include "reports/formats/section.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace walprobe::formats {
namespace {

struct SectionRow {
  std::string_view probe;
  const Outcome* (*outcome)(const Probes&);
  Section (*describe)(const Report&);
};

template <auto member>
constexpr SectionRow section_row(std::string_view probe, Section (*describe)(const Report&)) {
  return {
      probe,
      [](const Probes& probes) { return probes.*member ? &(probes.*member)->outcome : nullptr; },
      describe};
}

// In the order in which they are printed.
constexpr std::array kSectionRows{
    section_row<&Probes::methods>("methods", methods_section),
    section_row<&Probes::load>("load", load_section),
    section_row<&Probes::sizes>("sizes", sizes_section),
    section_row<&Probes::alignment>("alignment", alignment_section),
    section_row<&Probes::cache>("cache", cache_section),
    section_row<&Probes::postgres>("postgres", postgres_section),
    section_row<&Probes::fio>("fio", fio_section),
    section_row<&Probes::writer>("writer", writer_section),
    section_row<&Probes::insertion>("insertion", insertion_section),
    section_row<&Probes::checkpoint>("checkpoint", checkpoint_section),
    section_row<&Probes::sustained>("sustained", sustained_section),
    section_row<&Probes::rotation>("rotation", rotation_section),
};

}  // namespace

std::string cell(std::optional<double> number) { return number ? format_number(*number) : "-"; }

std::string cell(std::optional<Micros> time) { return time ? format_duration(*time) : "-"; }

std::string cell(const Rate& rate) {
  if (!rate.ci95 || rate.per_second.value_or(0) <= 0) return cell(rate.per_second);
  const double half_width = ((*rate.ci95)[1] - (*rate.ci95)[0]) / 2;
  return fmt::format("{} ±{:.0f}%", cell(rate.per_second), 100 * half_width / *rate.per_second);
}

void drop_empty_columns(Table& table) {
  for (std::size_t at = table.columns.size(); at-- > 0;) {
    if (!std::ranges::all_of(table.rows,
                             [at](const auto& row) { return at < row.size() && row[at] == "-"; }))
      continue;
    const auto offset = static_cast<std::ptrdiff_t>(at);
    table.columns.erase(table.columns.begin() + offset);
    for (auto& row : table.rows) row.erase(row.begin() + offset);
  }
}

std::string method_label(SyncMethod method, bool direct) {
  return name(method) + (direct ? ", direct" : "");
}

std::vector<Section> sections_of(const Report& report) {
  std::vector<Section> sections;
  for (const SectionRow& row : kSectionRows) {
    const Outcome* outcome = row.outcome(report.probes);
    if (outcome == nullptr) continue;
    if (outcome->ok()) {
      sections.push_back(row.describe(report));
      std::erase_if(sections.back().tables, [](const Table& table) { return table.rows.empty(); });
      for (Table& table : sections.back().tables) drop_empty_columns(table);
    } else {
      sections.push_back({.title = fmt::format("{}: {}", row.probe, name(outcome->status)),
                          .notes = {outcome->reason.value_or("no reason was given")}});
    }
  }
  return sections;
}

}  // namespace walprobe::formats
