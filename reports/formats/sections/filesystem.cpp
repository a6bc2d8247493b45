#include <fmt/core.h>

#include "reports/formats/drawing/section.hpp"

namespace walprobe::formats {

Section section_of(const FilesystemResult& result, const Report& /*report*/) {
  Section section{fmt::format("filesystem: {} of {} checks passed",
                              std::ranges::count(result.checks, true, &FilesystemCheck::passed),
                              result.checks.size())};
  for (const FilesystemCheck& check : result.checks) {
    if (!check.passed)
      section.notes.push_back(fmt::format("{}: {}{}", check.name, check.detail,
                                          check.tolerated ? ". PostgreSQL still works" : ""));
  }
  return section;
}

}  // namespace walprobe::formats
