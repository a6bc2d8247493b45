#include "device/inspect.hpp"

#include <algorithm>

#include "device/limits.hpp"
#include "os/files/file_checks.hpp"
#include "os/host.hpp"
#include "os/targets/live_cluster.hpp"

namespace walprobe::device {
namespace {

bool mentions(std::string_view text, std::string_view part) {
  return lower_case(text).find(part) != std::string::npos;
}

std::optional<std::string> find_hypervisor(const System& system) {
  const std::string kernel = system.text("/proc/sys/kernel/osrelease").value_or("");
  if (mentions(kernel, "linuxkit")) return "Docker Desktop";
  if (mentions(kernel, "microsoft")) return "WSL";
  const std::string product = system.text("/sys/class/dmi/id/product_name").value_or("");
  const std::string vendor = system.text("/sys/class/dmi/id/sys_vendor").value_or("");
  if (mentions(product, "virtualbox")) return "VirtualBox";
  if (const auto type = system.text("/sys/hypervisor/type")) return type;
  // Only x86 has the `hypervisor` CPU flag, so check the vendor and product names too.
  const bool cloud = (vendor == "Amazon EC2" && !mentions(product, "metal")) ||
                     product == "Google Compute Engine" || mentions(vendor, "alibaba cloud") ||
                     mentions(product, "openstack");
  const bool named =
      cloud || mentions(product, "virtual") || mentions(product, "kvm") ||
      mentions(vendor, "qemu") ||
      mentions(system.bytes("/sys/firmware/devicetree/base/compatible").value_or(""), "dummy-virt");
  if (!named && !mentions(system.bytes("/proc/cpuinfo").value_or(""), " hypervisor")) return {};
  return vendor.empty() ? "unnamed" : vendor;
}

// Preloaded libraries do not affect a static walprobe, but they would affect the server.
std::vector<std::string> find_stub_libraries(const System& system) {
  std::string listed = system.environment("LD_PRELOAD");
  const std::string file = system.text("/etc/ld.so.preload").value_or("");
  for (const std::string_view line : split(file, '\n')) {
    listed.append(" ").append(line.substr(0, line.find('#')));
  }
  std::ranges::replace(listed, ':', ' ');
  std::vector<std::string> stubs;
  for (const std::string_view path : words(listed)) {
    const std::string library = last_component(path);
    if (mentions(library, "eatmydata") || mentions(library, "nosync")) stubs.push_back(library);
  }
  return stubs;
}

// Uses both the UUID and the serial numbers: machines cloned from one image share a UUID, and a
// drive keeps its serial number when it is reformatted.
std::optional<std::string> identity_of(const Target& target) {
  std::vector<std::string> parts;
  if (const auto& uuid = target.storing_filesystem().uuid) parts.push_back("uuid:" + *uuid);
  for (const Device* leaf : target.leaves()) {
    if (leaf->serial) parts.push_back("serial:" + *leaf->serial);
  }
  if (parts.empty()) return std::nullopt;
  std::ranges::sort(parts);
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  return join(parts, ",");
}

}  // namespace

Target inspect(const std::string& path, const System& system) {
  Target target{.path = path,
                .hypervisor = find_hypervisor(system),
                .sync_stub_libraries = find_stub_libraries(system)};
  follow_stack(system, target);
  target.identity = identity_of(target);
  target.io_limits = find_io_limits(system, target);
  return target;
}

std::vector<std::string> live_servers_beside(const Target& target, const System& system) {
  const auto ours = system.facts(target.path);
  std::vector<std::string> found;
  for (const os::ServerDirectory& directory : os::live_server_directories()) {
    if (directory.hidden && !target.devices.empty()) found.push_back(directory.name);
    const auto facts = system.facts(directory.path);
    const bool told = std::ranges::any_of(
        found, [&](const std::string& outer) { return directory.name.starts_with(outer + "/"); });
    if (!ours || !facts || told) continue;
    Target theirs{.path = directory.path};
    const bool same_filesystem = ours->device_number == facts->device_number;
    if (!same_filesystem) follow_stack(system, theirs);
    if (same_filesystem || share_a_drive(target, theirs)) found.push_back(directory.name);
  }
  return found;
}

std::optional<std::uint64_t> bytes_dirtied(const System& system) {
  const auto pages = system.counter("/proc/vmstat", "nr_dirtied");
  return pages ? std::optional(*pages * os::memory_page_bytes()) : std::nullopt;
}

void find_stubbed_syncs(Target& target) {
  if (os::fdatasync_is_stubbed()) target.disabled_methods.push_back(SyncMethod::fdatasync);
  if (os::fsync_is_stubbed()) target.disabled_methods.push_back(SyncMethod::fsync);
}

}  // namespace walprobe::device
