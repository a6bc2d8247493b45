// Who does I/O on this machine, as far as /proc shows it to this user.
#pragma once

#include <map>

#include "base/units.hpp"
#include "device/system.hpp"

namespace walprobe {

// All the processes of one name. Their I/O may be on any disk.
struct ProcessIo {
  std::string name;
  std::uint64_t pid = 0;  // Of the heaviest.
  double bytes_per_second = 0;
};

namespace device {

// Bytes read from and written to storage, for each process but this one.
using ProcessTotals = std::map<std::uint64_t, std::uint64_t>;
ProcessTotals read_process_totals(const System& system);
// At most three, the heaviest first.
std::vector<ProcessIo> heaviest_processes(const System& system, const ProcessTotals& before,
                                          const ProcessTotals& after, Seconds time);

// Of this process, and of the children that it has waited for.
struct OwnIo {
  std::uint64_t bytes_read = 0;  // From storage.
  std::uint64_t bytes_written = 0;
  std::uint64_t write_calls = 0;
};
std::optional<OwnIo> read_own_io(const System& system);

}  // namespace device

}  // namespace walprobe
