#include "device/processes.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace walprobe::device {

ProcessTotals read_process_totals(const System& system) {
  const std::string self = last_component(system.resolve("/proc/self").value_or(""));
  ProcessTotals totals;
  for (const std::string& entry : system.list("/proc")) {
    const auto pid = parse_unsigned(entry);
    const auto lines = pid && entry != self ? system.text("/proc/" + entry + "/io") : std::nullopt;
    if (lines)
      totals[*pid] = counter_in(*lines, "read_bytes:").value_or(0) +
                     counter_in(*lines, "write_bytes:").value_or(0);
  }
  return totals;
}

std::vector<ProcessIo> heaviest_processes(const System& system, const ProcessTotals& before,
                                          const ProcessTotals& after, Seconds time) {
  constexpr std::size_t kMostNamed = 3;
  std::multimap<std::uint64_t, std::uint64_t, std::greater<>> by_bytes;
  for (const auto& [pid, bytes] : after) {
    const std::uint64_t earlier = before.contains(pid) ? before.at(pid) : 0;
    if (bytes > earlier) by_bytes.emplace(bytes - earlier, pid);
  }
  std::vector<ProcessIo> named;
  for (const auto& [bytes, pid] : by_bytes) {
    const std::string directory = "/proc/" + std::to_string(pid);
    const auto name = system.text(directory + "/comm");
    // The kernel's threads have no command line, and do their I/O for others, us among them.
    if (!name || !system.text(directory + "/cmdline")) continue;
    auto alike = std::ranges::find(named, *name, &ProcessIo::name);
    if (alike == named.end()) alike = named.insert(alike, {*name, pid});
    alike->bytes_per_second += static_cast<double>(bytes) / std::max(time.count(), 1e-3);
  }
  std::ranges::sort(named, std::greater{}, &ProcessIo::bytes_per_second);
  while (named.size() > kMostNamed ||
         (named.size() > 1 && 20 * named.back().bytes_per_second < named.front().bytes_per_second))
    named.pop_back();
  return named;
}

std::optional<OwnIo> read_own_io(const System& system) {
  const auto lines = system.text("/proc/self/io");
  if (!lines) return std::nullopt;
  const auto count = [&](const char* name) { return counter_in(*lines, name).value_or(0); };
  return OwnIo{count("read_bytes:"), count("wchar:"), count("syscw:")};
}

}  // namespace walprobe::device
