#include "device/processes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace walprobe {

std::string describe_pid(std::uint64_t pid) {
  return pid == 0 ? "pid hidden" : fmt::format("pid {}", pid);
}

std::string describe(const std::vector<ProcessIo>& processes) {
  std::vector<std::string> parts;
  parts.reserve(processes.size());
  for (const ProcessIo& process : processes)
    parts.push_back(fmt::format(
        "{} ({}, {}/s)", process.name,
        process.count > 1 ? fmt::format("{} processes", process.count) : describe_pid(process.pid),
        format_size(static_cast<std::uint64_t>(std::max(process.bytes_per_second, 0.0)))));
  return join(parts, " and ");
}

}  // namespace walprobe

namespace walprobe::device {

namespace {

std::string directory_of(std::uint64_t pid) { return "/proc/" + std::to_string(pid); }

std::optional<ThreadIo> read_thread(const System& system, std::uint64_t pid,
                                    const std::string& thread) {
  const auto lines = system.text(directory_of(pid) + "/task/" + thread + "/io");
  if (!lines) return std::nullopt;
  return ThreadIo{pid, counter_in(*lines, "read_bytes:").value_or(0),
                  counter_in(*lines, "write_bytes:").value_or(0)};
}

// `write_bytes` would count all of a large folio for each page that is changed in it.
std::optional<ThreadIo> read_process(const System& system, std::uint64_t pid) {
  const auto lines = system.text(directory_of(pid) + "/io");
  if (!lines) return std::nullopt;
  return ThreadIo{pid, counter_in(*lines, "read_bytes:").value_or(0),
                  counter_in(*lines, "wchar:").value_or(0)};
}

// Bytes a second, by pid.
std::map<std::uint64_t, double> credit_processes(const ProcessTotals& before,
                                                 const ProcessTotals& after, Seconds time,
                                                 const Activity& disk, Seconds disk_time) {
  std::map<std::uint64_t, double> credited;
  for (const auto& [kind, sectors] : {std::pair{&ThreadIo::read, disk.sectors_read},
                                      {&ThreadIo::written, disk.sectors_written}}) {
    std::map<std::uint64_t, double> rates;
    double all = 0;
    for (const auto& [thread, now] : after) {
      const std::uint64_t earlier = before.contains(thread) ? before.at(thread).*kind : 0;
      if (now.*kind <= earlier || sectors == 0) continue;
      const double rate = static_cast<double>(now.*kind - earlier) / std::max(time.count(), 1e-3);
      rates[now.pid] += rate;
      all += rate;
    }
    const double most = 512 * static_cast<double>(sectors) / std::max(disk_time.count(), 1e-3);
    for (const auto& [pid, rate] : rates) credited[pid] += rate * std::min(most / all, 1.0);
  }
  return credited;
}

}  // namespace

ProcessTotals read_process_totals(const System& system) {
  const std::string self = last_component(system.resolve("/proc/self").value_or(""));
  ProcessTotals totals;
  for (const std::string& entry : system.list("/proc")) {
    const auto pid = parse_unsigned(entry);
    if (!pid || entry == self) continue;
    for (const std::string& thread : system.list(directory_of(*pid) + "/task")) {
      const auto io = read_thread(system, *pid, thread);
      if (!io) break;  // It has ended, or is another user's.
      totals[parse_unsigned(thread).value_or(0)] = *io;
    }
  }
  return totals;
}

std::optional<std::uint64_t> parent_process(const System& system, const std::string& pid) {
  const std::string statistics = system.text("/proc/" + pid + "/stat").value_or("");
  // The name before it may hold anything.
  const auto columns = words(split(statistics, ')').back());
  return columns.size() > 1 ? parse_unsigned(columns[1]) : std::nullopt;
}

std::optional<ThreadIo> read_family_io(const System& system, std::uint64_t pid) {
  constexpr int kTries = 3;
  std::vector<std::uint64_t> children;
  for (const std::string& entry : system.list("/proc")) {
    const auto child = parse_unsigned(entry);
    if (child && parent_process(system, entry) == pid) children.push_back(*child);
  }
  // A child that is reaped meanwhile would be missed, and then come back as a leap.
  for (int tries = 1;; ++tries) {
    const std::optional<ThreadIo> before = read_process(system, pid);
    if (!before) return std::nullopt;
    ThreadIo sum = *before;
    for (const std::uint64_t child : children) {
      const ThreadIo io = read_process(system, child).value_or(ThreadIo{});
      sum.read += io.read;
      sum.written += io.written;
    }
    const ThreadIo after = read_process(system, pid).value_or(*before);
    if (tries == kTries || (after.read == before->read && after.written == before->written))
      return sum;
  }
}

std::optional<std::uint64_t> bytes_moved_by(const System& system, std::uint64_t pid) {
  const auto io = read_thread(system, pid, std::to_string(pid));
  return io ? std::optional(io->read + io->written) : std::nullopt;
}

std::vector<ProcessIo> heaviest_processes(const System& system, const ProcessTotals& before,
                                          const ProcessTotals& after, Seconds time,
                                          const Activity& disk, Seconds disk_time) {
  constexpr std::size_t kMostNamed = 3;
  std::map<std::string, std::vector<ProcessIo>> by_name;
  for (const auto& [pid, rate] : credit_processes(before, after, time, disk, disk_time)) {
    const auto name = system.text(directory_of(pid) + "/comm");
    // The kernel's threads have no command line, and do their I/O for others, us among them.
    if (name && system.text(directory_of(pid) + "/cmdline"))
      by_name[*name].push_back({*name, pid, rate});
  }
  std::vector<ProcessIo> named;
  for (const auto& [name, alike] : by_name) {
    const ProcessIo heaviest = std::ranges::max(alike, {}, &ProcessIo::bytes_per_second);
    ProcessIo all{name, heaviest.pid, 0, alike.size()};
    for (const ProcessIo& process : alike) all.bytes_per_second += process.bytes_per_second;
    named.push_back(3 * heaviest.bytes_per_second > 2 * all.bytes_per_second ? heaviest : all);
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
