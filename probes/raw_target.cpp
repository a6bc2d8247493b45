#include "probes/raw_target.hpp"

#include <algorithm>

namespace walprobe::probes {
namespace {

// Those that use nothing of their workspace but `files()`.
constexpr auto kRawProbes = names("sizes", "alignment", "cache", "rotation");
// All that the largest of them needs.
constexpr std::uint64_t kLargestRegionBytes = 64 * kMiB;

}  // namespace

bool runs_on_raw_device(std::string_view probe) {
  return std::ranges::count(kRawProbes, probe) > 0;
}

std::shared_ptr<const os::RawDevice> claim_raw_target(RunRecord& run) {
  const RunOptions& options = run.options;
  const std::string& path = options.directory;
  if (!os::is_block_device(path)) {
    if (!options.erase) return nullptr;
    throw UsageError("--erase is for raw devices, and " + path + " is not a block device",
                     "leave it out to measure a directory");
  }
  if (!options.erase) {
    throw UsageError(
        path + " is a block device, and measuring it destroys data on it",
        "name a directory on it; or, if it holds nothing, name it again after --erase");
  }
  if (options.data_directory)
    throw UsageError("--data-dir has no use with a raw device", "leave it out");
  for (const std::string& probe : options.probes) {
    if (runs_on_raw_device(probe)) continue;
    throw UsageError("the " + probe + " probe needs a file system",
                     "on a raw device choose from " + join(kRawProbes, ", "));
  }
  auto device = std::make_shared<const os::RawDevice>(
      path, *options.erase, std::min(options.max_size_bytes, kLargestRegionBytes));
  run.erased = {device->region().offset, device->region().bytes};
  return device;
}

}  // namespace walprobe::probes
