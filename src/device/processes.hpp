// Who does I/O on this machine, as far as /proc shows it to this user.
#pragma once

#include <map>

#include "base/units.hpp"
#include "device/activity.hpp"

namespace walprobe {

// All the processes of one name, or the one among them that did most of their I/O. It may be on any
// disk.
struct ProcessIo {
  std::string name;
  std::uint64_t pid = 0;  // Of the heaviest.
  double bytes_per_second = 0;
  std::uint64_t count = 1;
};

// "pid 812". An anonymous report has 0 for each pid.
std::string describe_pid(std::uint64_t pid);
// "fio (pid 812, 40 MiB/s) and postgres (8 processes, 3 MiB/s)"
std::string describe(const std::vector<ProcessIo>& processes);

namespace device {

// Bytes read from storage, and dirtied for it.
struct ThreadIo {
  std::uint64_t pid = 0;
  std::uint64_t read = 0;
  std::uint64_t written = 0;
};
// By thread, because a process's own totals take in those of each child that it has reaped.
using ProcessTotals = std::map<std::uint64_t, ThreadIo>;
// Of all processes but this one.
ProcessTotals read_process_totals(const System& system);
// Of a process and all its children, those that have ended among them. `written` is
// what they gave to write calls. Null if it is gone, or is
// another user's.
std::optional<ThreadIo> read_family_io(const System& system, std::uint64_t pid);
std::optional<std::uint64_t> parent_process(const System& system, const std::string& pid);
// Of a process's first thread.
std::optional<std::uint64_t> bytes_moved_by(const System& system, std::uint64_t pid);

// At most three, the heaviest first. Together they are credited with no more reads, and no more
// writes, than the disk did in a second of `disk_time`.
std::vector<ProcessIo> heaviest_processes(const System& system, const ProcessTotals& before,
                                          const ProcessTotals& after, Seconds time,
                                          const Activity& disk, Seconds disk_time);

// Of this process, and of the children that it has waited for.
struct OwnIo {
  std::uint64_t bytes_read = 0;  // From storage.
  std::uint64_t bytes_written = 0;
  std::uint64_t write_calls = 0;
};
std::optional<OwnIo> read_own_io(const System& system);

}  // namespace device

}  // namespace walprobe
