// The formats that results are printed and saved in.
#pragma once

#include <stdexcept>

#include "base/names.hpp"

namespace walprobe::formats {

enum class Format {
  text,
  json,
  markdown,
  html,
  csv,
  junit,
  prometheus,
  conf,
  sql,
  patroni,
  cnpg,
  summary
};
constexpr auto names_of(Format) {
  return names("text", "json", "markdown", "html", "csv", "junit", "prometheus", "conf", "sql",
               "patroni", "cnpg", "summary");
}

struct Style {
  bool colour = false;
};

// A config format has no setting to print. The message says why.
class NothingToPrint : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace walprobe::formats
