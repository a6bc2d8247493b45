#include "reports/import/log_time.hpp"

#include <algorithm>
#include <tuple>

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

// CST, IST and others are left out because they name more than one zone.
constexpr auto kZoneHours = std::to_array<std::pair<std::string_view, int>>(
    {{"Z", 0},    {"UTC", 0},  {"GMT", 0},  {"WET", 0},   {"WEST", 1},  {"BST", 1},   {"CET", 1},
     {"MET", 1},  {"CEST", 2}, {"MEST", 2}, {"EET", 2},   {"SAST", 2},  {"EEST", 3},  {"MSK", 3},
     {"HKT", 8},  {"JST", 9},  {"KST", 9},  {"AEST", 10}, {"AEDT", 11}, {"NZST", 12}, {"NZDT", 13},
     {"EDT", -4}, {"EST", -5}, {"MDT", -6}, {"MST", -7},  {"PDT", -7},  {"PST", -8}});

std::pair<LogTime::Zone, Seconds> offset_of(std::string_view zone) {
  using enum LogTime::Zone;
  if (has_shape(zone, "+99") || has_shape(zone, "-99")) {
    const std::size_t minutes = has_shape(zone, "???:99")  ? digits_at(zone, 4)
                                : has_shape(zone, "???99") ? digits_at(zone, 3)
                                                           : 0;
    return {known, (zone[0] == '-' ? -1.0 : 1.0) * (1h * digits_at(zone, 1) + 1min * minutes)};
  }
  const std::string_view name =
      zone.substr(0, zone.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
  for (const auto& [listed, hours] : kZoneHours) {
    if (name == listed) return {known, 1h * hours};
  }
  // Gaps stay true as long as summer time is taken off.
  return {name.ends_with('T') ? ambiguous : absent, name.ends_with("DT") ? 1h : 0h};
}

// `clock` starts with "10:11:12".
LogTime time_on(std::chrono::year_month_day day, std::string_view clock) {
  const std::size_t end = std::min(clock.find_first_not_of("0123456789.", 6), clock.size());
  const Seconds shown = std::chrono::sys_days(day).time_since_epoch() + 1h * digits_at(clock, 0) +
                        1min * digits_at(clock, 3) +
                        Seconds(std::min(parse_number(clock.substr(6, end - 6)).value_or(0), 61.0));
  const auto [zone, offset] =
      offset_of(clock.substr(clock.substr(end).starts_with(' ') ? end + 1 : end));
  return {shown - offset, shown, zone};
}

std::optional<LogTime> full_time(std::string_view text) {
  if (!has_shape(text, "9999-99-99?99:99:99")) return std::nullopt;
  using namespace std::chrono;
  return time_on({year(static_cast<int>(digits_at(text, 0, 4))), month(digits_at(text, 5)),
                  day(digits_at(text, 8))},
                 text.substr(11));
}

std::optional<LogTime> syslog_time(std::string_view text) {
  constexpr std::string_view kMonths = "JanFebMarAprMayJunJulAugSepOctNovDec";
  if (!has_shape(text, "??? ?9 99:99:99") ||
      kMonths.find(text.substr(0, 3)) == std::string_view::npos)
    return std::nullopt;
  using namespace std::chrono;
  // syslog gives no year. Use a leap year, in which every date exists.
  LogTime time =
      time_on({year(2000), month(static_cast<unsigned>(kMonths.find(text.substr(0, 3)) / 3 + 1)),
               day(digits_at(text, 4))},
              text.substr(7));
  time.has_year = false;
  return time;
}

std::optional<LogTime> epoch_time(std::string_view text) {
  if (!has_shape(text, "9999999999.999")) return std::nullopt;
  const Seconds time(parse_number(text.substr(0, 14)).value_or(0));
  return LogTime{time, time, LogTime::Zone::known};
}

std::chrono::year_month_day day_of(const LogTime& time) {
  return std::chrono::sys_days(std::chrono::floor<std::chrono::days>(time.clock));
}

}  // namespace

std::optional<LogTime> time_in(std::string_view text) {
  // Windows saves a no-break space as this one byte.
  std::string plain(text);
  std::ranges::replace(plain, '\xA0', ' ');
  std::optional<LogTime> first;
  for (const auto read : {full_time, syslog_time, epoch_time}) {
    for (std::size_t at = 0; at < plain.size(); ++at) {
      const auto time = read(std::string_view(plain).substr(at));
      if (time && time->zone != LogTime::Zone::absent) return time;
      if (!first) first = time;
    }
    if (first) break;
  }
  return first;
}

void MissingYear::note(const LogTime& time) {
  if (time.has_year) return;
  const std::chrono::year_month_day day = day_of(time);
  months_.set(unsigned(day.month()) - 1);
  has_leap_day_ |= day.month() / day.day() == std::chrono::February / 29;
}

std::chrono::month MissingYear::first_month() const {
  unsigned first = 0;
  unsigned longest = 0;
  for (unsigned month = 0; month < months_.size(); ++month) {
    unsigned lacking = 0;
    while (months_[month] && !months_[(month + 11 - lacking) % 12]) ++lacking;
    if (lacking > longest) std::tie(first, longest) = std::pair(month, lacking);
  }
  return std::chrono::month(first + 1);
}

LogTime MissingYear::placed(const LogTime& time) const {
  using namespace std::chrono;
  if (time.has_year) return time;
  const year_month_day day = day_of(time);
  const month first = first_month();
  const year start(!has_leap_day_ ? 2001 : first > February ? 2003 : 2004);
  const year own = day.month() < first ? start + years(1) : start;
  return time.before(sys_days(day) - sys_days(own / day.month() / day.day()));
}

}  // namespace walprobe::importer
