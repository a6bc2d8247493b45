#include "reports/advice/diagnosis/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "reports/advice/rules.hpp"

namespace walprobe::advice {
namespace {

using Windows = std::vector<DeviceWindow>;

double operations_in(const DeviceWindow& window) {
  return window.reads_per_second + window.writes_per_second;
}
double bytes_in(const DeviceWindow& window) { return window.bytes_per_second; }
double wait_in(const DeviceWindow& window) { return window.wait.value_or(window.length).count(); }

bool is_bulk(const DeviceWindow& window) {
  return bytes_in(window) > 64 * kKiB * operations_in(window);
}
bool is_at_work(const DeviceWindow& window) { return window.busy_share >= 0.5; }
// A device that finishes nothing has no time for a request.
bool is_slow(const DeviceWindow& window) {
  return window.wait ? *window.wait > kSlowRequest : is_at_work(window);
}
// Requests wait for one another, or moving their bytes is what takes the time.
bool is_loaded(const DeviceWindow& window) {
  constexpr double kBulkRate = 10 * kMiB;
  return window.wait && (window.queue >= 1.5 * window.busy_share ||
                         window.bytes_per_second >= kBulkRate * window.busy_share);
}

Windows those(Windows windows, const auto& test) {
  std::erase_if(windows, std::not_fn(test));
  return windows;
}

double median_of(Windows windows, double (*figure)(const DeviceWindow&)) {
  std::ranges::sort(windows, {}, figure);
  return figure(windows.at(windows.size() / 2));
}

Seconds length_of(const Windows& windows) {
  Seconds length{};
  for (const DeviceWindow& window : windows) length += window.length;
  return length;
}

// A passing burst is a stall, and no state.
bool lasted(const Windows& some, const Windows& all) {
  return some.size() >= 3 && length_of(some) >= std::min<Seconds>(length_of(all) / 4, 1min);
}

// A load comes and goes. A rate that stays the same, second after second, is being held there.
std::optional<std::string> plateau_in(const Windows& saturated) {
  constexpr double kSameRate = 0.03;
  const bool large = 2 * those(saturated, is_bulk).size() > saturated.size();
  for (const auto figure :
       large ? std::array{bytes_in, operations_in} : std::array{operations_in, bytes_in}) {
    const double usual = median_of(saturated, figure);
    const Windows level = those(saturated, [&](const DeviceWindow& window) {
      return std::abs(figure(window) - usual) <= kSameRate * usual;
    });
    if (3 * level.size() < 2 * saturated.size()) continue;
    return figure == bytes_in ? format_size(static_cast<std::uint64_t>(usual)) + "/s"
                              : format_number(usual) + " IOPS";
  }
  return std::nullopt;
}

// A cgroup holds requests back before the device sees them, so the device itself looks healthy.
const IoLimit* limit_reached(const DeviceFigures& device, const std::vector<IoLimit>& limits) {
  for (const IoLimit& limit : limits) {
    const Requests done = (limit.of_writes() ? device.writes : device.reads).value_or(Requests{});
    const double used =
        (limit.of_bytes() ? done.bytes_per_second : done.per_second) / limit.per_second;
    if (used > 0.85 && used < 1.15) return &limit;
  }
  return nullptr;
}

}  // namespace

void judge_device(DeviceFigures& device, const std::vector<IoLimit>& limits) {
  const Windows& all = device.windows;
  const auto rule = [&](DeviceState state, const Windows& when, std::string summary) {
    device.state = state;
    device.summary = std::move(summary);
    if (lasted(when, all)) device.strained = length_of(when);
  };
  if (const IoLimit* limit = limit_reached(device, limits))
    return rule(DeviceState::at_cap, all, "at a cgroup's cap of " + describe_cap(*limit));
  const Windows saturated = those(all, [](const DeviceWindow& window) {
    return window.busy_share >= 0.9 && is_loaded(window) &&
           (window.wait > kSlowRequest / 2 || is_bulk(window));
  });
  if (const auto plateau = lasted(saturated, all) ? plateau_in(saturated) : std::nullopt)
    return rule(DeviceState::at_cap, saturated,
                "stuck at " + *plateau + ", which is its cap or its top speed");
  const Windows slow = those(all, is_slow);
  if (!lasted(slow, all))
    return rule(DeviceState::normal, {},
                fmt::format("{:.0f}% busy, at a normal speed", 100 * device.traffic.busy_share));
  // The quiet seconds show what the disk itself is like.
  const Windows slow_alone = those(slow, std::not_fn(is_loaded));
  if (lasted(slow_alone, all) && 3 * slow_alone.size() > slow.size())
    return rule(DeviceState::slow, those(slow, is_at_work),
                fmt::format("slow: a request takes {} even with no queue",
                            format_duration(Micros(median_of(slow_alone, wait_in)))));
  rule(DeviceState::overloaded, those(slow, is_at_work),
       fmt::format("overloaded: under this load a request takes {}",
                   format_duration(Micros(median_of(slow, wait_in)))));
}

}  // namespace walprobe::advice
