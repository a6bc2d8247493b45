// Block devices that are not sent flushes, do not take them, or cannot be seen through.
#include <fmt/core.h>

#include <algorithm>

#include "reports/advice/durability/hazards.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

// A partition has no queue, so look at its disk instead.
const Device* cached_member(const Target& target, const Device& device) {
  for (const std::string& name : device.members) {
    const Device* member = target.device_named(name);
    if (member != nullptr && member->kind == "partition" && !member->members.empty()) {
      member = target.device_named(member->members.front());
    }
    if (member != nullptr && member->gets_flushes() && !member->has_cache_off()) return member;
  }
  return nullptr;
}

// Why a device needs flushes.
std::optional<std::string> need_for_flushes(const Target& target, const Device& device) {
  if (device.drive_cache && device.drive_cache->enabled) {
    return fmt::format("the drive reports a volatile cache (through {})",
                       device.drive_cache->source);
  }
  if (device.kind == "loop") return "only a flush makes a loop device sync its file";
  if (const Device* member = cached_member(target, device)) {
    return member->name + " beneath it has a write-back cache";
  }
  return std::nullopt;
}

void add_override_hazard(const Target& target, const Device& device, Hazards& hazards) {
  const auto need = need_for_flushes(target, device);
  if (!need) return;
  const bool stale = device.drive_cache && device.drive_cache->stale;
  std::string cure = fmt::format(
      "write 'write back' to /sys/block/{}/queue/write_cache{}, and remove the udev rule or script "
      "that changed it",
      device.name, device.kind == "scsi" ? " and to the disk's cache_type" : "");
  if (stale)
    cure =
        "the drive's cache setting was read at the kernel's last device scan, so confirm it with "
        "`hdparm -W`; then " +
        cure;
  hazards.push_back(
      {raised("cache_overridden",
              fmt::format("the kernel treats {} as write through and sends it no flush, but {}",
                          device.name, *need),
              cure),
       stale ? Verdict::suspect : Verdict::unsafe,
       "the kernel skips flushes that " + device.name + " needs"});
}

void add_leaf_hazards(const Device& leaf, Hazards& hazards) {
  if (leaf.kind == "ram") {
    hazards.push_back(
        {raised("ram_backed", leaf.name + " is a disk in RAM: a reboot loses all of it",
                "choose a directory on a disk"),
         Verdict::unsafe, "the files are in RAM"});
  }
  if (leaf.flush_offered == false) {
    hazards.push_back({raised(
        "flush_not_offered",
        "the host offers " + leaf.name +
            " no flush command: the host either stores every write at once, or keeps writes in its "
            "RAM, as Firecracker does by default",
        "check the disk's cache mode on the host; Firecracker needs cache_type Writeback")});
  }
  if (leaf.transport == "usb") {
    hazards.push_back({raised(
        "usb_bridge",
        leaf.name + " is behind a USB bridge, which " +
            (leaf.gets_no_flushes()
                 ? "reports no cache, so the drive gets no flush even if it has one"
                 : "may not pass flushes on"),
        "attach the drive directly, or test it through the bridge with `walprobe powercut`")});
  }
}

std::optional<std::string> opaque_device(const Device& device) {
  const std::string transport = device.transport.value_or("");
  if (transport == "raid") return "a RAID controller (" + device.name + ")";
  if (transport == "usb") return "a USB bridge (" + device.name + ")";
  if (device.kind == "zvol") return "a ZFS volume (" + device.name + ")";
  if (device.kind == "bcache" || device.layout == "cache" || device.layout == "writecache")
    return "a caching layer (" + device.name + ")";
  if (device.kind == "network" || transport == "iscsi" || transport == "fc" || transport == "tcp" ||
      transport == "rdma") {
    return "a storage server (" + device.name + ")";
  }
  if (device.kind == "other") return "an unknown driver (" + device.name + ")";
  return std::nullopt;
}

std::optional<std::string> opaque_filesystem(const std::string& type) {
  if (type.starts_with("fuse")) return "a FUSE file system (" + type + ")";
  constexpr std::array<std::string_view, 9> kRemote{"nfs",      "nfs4", "cifs",   "smb3", "9p",
                                                    "virtiofs", "ceph", "lustre", "drvfs"};
  if (std::ranges::count(kRemote, type) > 0) return "a file server (" + type + ")";
  return std::nullopt;
}

std::optional<std::string> hypervisor_advice(const std::string& hypervisor) {
  if (hypervisor == "VirtualBox")
    return "set the disk's IgnoreFlush to 0; on IDE and SATA it is 1 by default";
  if (hypervisor == "Docker Desktop" || hypervisor == "WSL")
    return "keep data that matters on a Linux host";
  return std::nullopt;
}

}  // namespace

void add_device_hazards(const Target& target, Hazards& hazards) {
  for (const Device& device : target.devices) {
    if (device.gets_no_flushes()) add_override_hazard(target, device, hazards);
    if (device.leaf) add_leaf_hazards(device, hazards);
  }
  if (const auto cure = hypervisor_advice(target.hypervisor.value_or(""))) {
    hazards.push_back(
        {raised("desktop_hypervisor",
                *target.hypervisor + " may not pass a flush on to the physical disk", *cure)});
  }
  if (target.hidden_because) {
    hazards.push_back(
        {raised("stack_hidden", *target.hidden_because + ", so the storage beneath was not checked",
                "run walprobe on the host, on the same disk")});
  }
}

std::vector<std::string> opaque_layers(const Target& target) {
  std::vector<std::string> layers;
  for (const Filesystem* filesystem : target.filesystems()) {
    if (const auto layer = opaque_filesystem(filesystem->type)) layers.push_back(*layer);
  }
  bool virtual_disk = false;
  for (const Device& device : target.devices) {
    if (const auto layer = opaque_device(device)) layers.push_back(*layer);
    virtual_disk |=
        device.kind == "virtio" || device.kind == "xen" || device.transport == "virtual";
  }
  if (target.hypervisor && *target.hypervisor != "unnamed") {
    layers.push_back("a hypervisor (" + *target.hypervisor + ")");
  } else if (target.hypervisor || virtual_disk) {
    layers.emplace_back("a hypervisor");
  }
  return layers;
}

}  // namespace walprobe::advice
