#include "postgres/checkpoint_line.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace walprobe::postgres {
namespace {

std::optional<double> figure_between(std::string_view text, std::string_view before,
                                     std::string_view after) {
  const std::size_t start = text.find(before);
  if (start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(start + before.size());
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  // A figure without its unit may have been cut short.
  return text.substr(end).starts_with(after) && end <= 15 ? parse_number(text.substr(0, end))
                                                          : std::nullopt;
}

}  // namespace

std::string squeezed(std::string_view text) {
  std::string kept(text);
  std::erase_if(kept, [](char letter) {
    return letter <= ' ' || letter == '`' || letter == '>' || letter > '~';
  });
  return kept;
}

// From version 19 on, the checkpoint's flags come before "wrote".
std::optional<LoggedCheckpoint> read_completion(std::string_view text) {
  const auto pages = figure_between(text, ":wrote", "buffers");
  const auto sync = figure_between(text, ",sync=", "s");
  const auto total = figure_between(text, ",total=", "s");
  if (!pages || !sync || !total) return std::nullopt;
  LoggedCheckpoint line{.complete = true,
                        .pages = static_cast<std::uint64_t>(*pages),
                        .write = Seconds(figure_between(text, ";write=", "s").value_or(0)),
                        .sync = Seconds(*sync),
                        .total = Seconds(*total),
                        .files = figure_between(text, ";syncfiles=", ",")};
  if (const auto slowest = figure_between(text, ",longest=", "s"))
    line.slowest_file = Seconds(*slowest);
  if (const auto distance = figure_between(text, ";distance=", "kB"))
    line.distance_bytes = static_cast<std::uint64_t>(*distance) * kKiB;
  return line;
}

}  // namespace walprobe::postgres
