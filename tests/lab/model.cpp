#include "tests/lab/model.hpp"

#include <array>
#include <stdexcept>
#include <string>

namespace lab {
namespace {

using namespace std::chrono_literals;

constexpr std::array preset_table{
    Preset{"platter", "7,200 rpm, cache off", {.latency = 20us, .rpm = 7200}},
    Preset{"platter_cached",
           "7,200 rpm, honest cache",
           {.cache = Cache::honest, .latency = 20us, .rpm = 7200}},
    Preset{"platter_lying",
           "7,200 rpm, ignores flushes",
           {.cache = Cache::lying, .latency = 20us, .rpm = 7200}},
    Preset{"ssd", "an honest flush of 2 ms", {.cache = Cache::honest, .flush_cost = 2ms}},
    Preset{"ssd_protected", "a cache that survives a cut", {.cache = Cache::battery_backed}},
    Preset{"ssd_lying", "ignores flushes", {.cache = Cache::lying}},
    Preset{"network",
           "1 ms a read or write, 125 MiB/s",
           {.latency = 1ms, .bytes_per_second = 125 * mib}},
    Preset{"network_burst",
           "as network for 32 MiB of credits, then 1 MiB/s",
           {.latency = 1ms,
            .bytes_per_second = 125 * mib,
            .burst_bytes = 32 * mib,
            .baseline_bytes_per_second = 1 * mib}},
    Preset{"network_600",
           "1 ms a read or write, 600 of them a second",
           {.latency = 1ms, .operations_per_second = 600, .burst_operations = 600}},
    Preset{"network_3000",
           "1 ms a read or write, 3,000 of them a second",
           {.latency = 1ms, .operations_per_second = 3000, .burst_operations = 3000}},
    Preset{"network_narrow",
           "as network, capped at 16 MiB/s",
           {.latency = 1ms,
            .bytes_per_second = 125 * mib,
            .burst_bytes = 16 * mib,
            .baseline_bytes_per_second = 16 * mib}},
    Preset{"distant_liar", "ignores flushes, behind 1 ms", {.cache = Cache::lying, .latency = 1ms}},
    Preset{"slow_liar",
           "ignores flushes, behind a fixed 8.3 ms",
           {.cache = Cache::lying, .latency = 8333us}},
    Preset{"patient_liar",
           "ignores flushes, but takes 1 ms over each",
           {.cache = Cache::lying, .flush_latency = 1ms}},
    Preset{"stalling",
           "as ssd_protected, but stops for 200 ms of every second",
           {.cache = Cache::battery_backed, .stall_period = 1s, .stall = 200ms}},
    Preset{"hiccuping",
           "as ssd, but every 400th flush takes 3 s",
           {.cache = Cache::honest, .flush_cost = 2ms, .stall = 3s, .stall_every_flushes = 400}},
    Preset{"failing",
           "as ssd, but every flush after the 200th fails",
           {.cache = Cache::honest, .flush_cost = 2ms, .good_flushes = 200}},
    Preset{"instant", "no cache and no delay", {.bytes_per_second = 1'000'000 * mib}},
};

}  // namespace

std::span<const Preset> presets() { return preset_table; }

Model preset(std::string_view name) {
  std::string names;
  for (const Preset& known : preset_table) {
    if (known.name == name) return known.model;
    names.append(" ").append(known.name);
  }
  throw std::invalid_argument{"no model named '" + std::string{name} + "'; there are:" + names};
}

}  // namespace lab
