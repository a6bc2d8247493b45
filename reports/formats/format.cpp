#include "reports/formats/format.hpp"

namespace walprobe::formats {

std::vector<std::string_view> extensions_of(Format format) {
  constexpr auto kExtensions =
      names(".txt .text .log", ".json .fact", ".md .markdown", ".html .htm", ".csv", ".xml .junit",
            ".prom", ".conf", ".sql", ".patroni.yaml .patroni.yml .patroni",
            ".cnpg.yaml .cnpg.yml .cnpg");
  static_assert(kExtensions.size() == names_of(Format{}).size());
  return words(kExtensions.at(static_cast<std::size_t>(format)));
}

}  // namespace walprobe::formats
