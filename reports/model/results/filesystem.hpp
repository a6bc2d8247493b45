// The result of the `filesystem` probe.
#pragma once

#include "device/target.hpp"
#include "os/files/posix_file.hpp"
#include "reports/model/figure.hpp"

namespace walprobe {

// What initdb and a first few minutes take: three small databases, and two WAL segments.
constexpr std::uint64_t kNewDataBytes = 32 * kMiB;
constexpr std::uint64_t kNewSegments = 2;
constexpr std::uint64_t kNewClusterFiles = 1100;

struct FilesystemCheck {
  std::string name;
  bool passed = true;
  std::string detail;              // What went wrong.
  bool tolerated = false;          // It failed, but the server works all the same.
  bool in_data_directory = false;  // It was made under --data-dir.
  std::string cure;                // From the advice.

  bool stops_the_server() const { return !passed && !tolerated; }
};

// A report stores these with the directory's target.
struct CallFaults {
  std::vector<MissingCall> missing;
  std::vector<SyncMethod> dropped_flags;
};

struct FilesystemResult {
  Outcome outcome;
  std::optional<bool> holds_a_cluster;  // From the advice.
  std::vector<FilesystemCheck> checks;
  os::Room room;
  std::optional<os::Room> data_room;  // If --data-dir is on another file system.
  CallFaults calls;
  CallFaults data_calls;
};

// It has none to compare or check.
inline void name_figures(const FilesystemResult& /*result*/, Figures& /*figures*/) {}

}  // namespace walprobe
