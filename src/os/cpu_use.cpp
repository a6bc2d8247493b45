#include "os/cpu_use.hpp"

#include <sys/times.h>

#include <algorithm>

#include "base/text.hpp"
#include "os/user_files.hpp"

namespace walprobe::os {

CpuWatch::CpuWatch() : start_(read_ticks()) {}

std::optional<CpuWatch::Ticks> CpuWatch::read_ticks() {
  // The first line: cpu user nice system idle iowait irq softirq steal ...
  constexpr std::size_t kUser = 1;
  constexpr std::size_t kNice = 2;
  constexpr std::size_t kSteal = 8;
  const std::string text = read_if_readable("/proc/stat").value_or("");
  const auto columns = words(split(text, '\n').front());
  tms own{};
  if (columns.size() <= kSteal || ::times(&own) == static_cast<clock_t>(-1)) return std::nullopt;
  Ticks ticks{.of_others = -static_cast<double>(own.tms_utime + own.tms_cutime)};
  for (std::size_t at = kUser; at <= kSteal; ++at) {
    const double count = parse_number(columns[at]).value_or(0);
    ticks.all += count;
    if (at == kUser || at == kNice || at == kSteal) ticks.of_others += count;
  }
  return ticks;
}

std::optional<double> CpuWatch::share_of_others() const {
  const auto now = read_ticks();
  if (!start_ || !now || now->all <= start_->all) return std::nullopt;
  return std::clamp((now->of_others - start_->of_others) / (now->all - start_->all), 0.0, 1.0);
}

}  // namespace walprobe::os
