#include "reports/import/log_time.hpp"

#include <algorithm>

#include "base/names.hpp"

namespace walprobe::importer {
namespace {

// In `shape`, 9 is a digit and ? is anything.
bool has_shape(std::string_view text, std::string_view shape) {
  return text.size() >= shape.size() &&
         std::ranges::equal(text.substr(0, shape.size()), shape, [](char letter, char wanted) {
           return wanted == '9' ? letter >= '0' && letter <= '9'
                                : wanted == '?' || letter == wanted;
         });
}

unsigned digits_at(std::string_view text, std::size_t at, std::size_t count = 2) {
  return static_cast<unsigned>(parse_unsigned(trim(text.substr(at, count))).value_or(0));
}

// Only the gaps between times matter, so a named zone needs only its summer-time offset.
Seconds offset_of(std::string_view zone) {
  if (has_shape(zone, "+99") || has_shape(zone, "-99")) {
    const std::size_t minutes = has_shape(zone, "???:99")  ? digits_at(zone, 4)
                                : has_shape(zone, "???99") ? digits_at(zone, 3)
                                                           : 0;
    return (zone[0] == '-' ? -1.0 : 1.0) * (1h * digits_at(zone, 1) + 1min * minutes);
  }
  const std::string_view name =
      zone.substr(0, zone.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
  return name.ends_with("DT") ||
                 std::ranges::count(names("CEST", "EEST", "WEST", "MEST", "BST"), name) > 0
             ? 1h
             : 0h;
}

// `clock` starts with "10:11:12".
Seconds time_on(std::chrono::year_month_day day, std::string_view clock) {
  const std::size_t end = std::min(clock.find_first_not_of("0123456789.", 6), clock.size());
  const Seconds seconds(parse_number(clock.substr(6, end - 6)).value_or(0));
  const std::string_view zone = clock.substr(clock.substr(end).starts_with(' ') ? end + 1 : end);
  return std::chrono::sys_days(day).time_since_epoch() + 1h * digits_at(clock, 0) +
         1min * digits_at(clock, 3) + seconds - offset_of(zone);
}

std::optional<Seconds> full_time(std::string_view text) {
  if (!has_shape(text, "9999-99-99?99:99:99")) return std::nullopt;
  using namespace std::chrono;
  return time_on({year(static_cast<int>(digits_at(text, 0, 4))), month(digits_at(text, 5)),
                  day(digits_at(text, 8))},
                 text.substr(11));
}

std::optional<Seconds> syslog_time(std::string_view text) {
  constexpr std::string_view kMonths = "JanFebMarAprMayJunJulAugSepOctNovDec";
  if (!has_shape(text, "??? ?9 99:99:99") ||
      kMonths.find(text.substr(0, 3)) == std::string_view::npos)
    return std::nullopt;
  using namespace std::chrono;
  // syslog gives no year. Use a leap year, in which every date exists.
  return time_on({year(2000), month(static_cast<unsigned>(kMonths.find(text.substr(0, 3)) / 3 + 1)),
                  day(digits_at(text, 4))},
                 text.substr(7));
}

std::optional<Seconds> epoch_time(std::string_view text) {
  if (!has_shape(text, "9999999999.999")) return std::nullopt;
  return Seconds(parse_number(text.substr(0, 14)).value_or(0));
}

}  // namespace

std::optional<Seconds> time_of_line(std::string_view line) {
  for (const std::string_view key : {R"("log_time":)", R"("timestamp":)"}) {
    const std::size_t at = line.find(key);
    if (at == std::string_view::npos) continue;
    const std::string_view value = trim(line.substr(at + key.size()));
    if (const auto time = full_time(value.substr(value.empty() ? 0 : 1))) return time;
  }
  for (const auto read : {full_time, syslog_time, epoch_time}) {
    for (std::size_t at = 0; at < line.size(); ++at) {
      if (const auto time = read(line.substr(at))) return time;
    }
  }
  return std::nullopt;
}

}  // namespace walprobe::importer
