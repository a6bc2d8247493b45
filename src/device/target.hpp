// What the system claims about a directory, and which of the server's calls work there.
#pragma once

#include "base/units.hpp"
#include "os/files/sync_method.hpp"

namespace walprobe {

struct Filesystem {
  std::string type;  // "raw" for a block device used without one.
  // Those of the mount, and settings kept elsewhere that bear on a sync, such as ZFS's `sync`.
  std::vector<std::string> options;
  std::optional<std::string> mount_point;
  std::optional<std::string> source;
  std::optional<std::string> uuid;

  bool copies_on_write() const { return type == "btrfs" || type == "zfs"; }
  bool has_option(std::string_view option) const;
  // What follows "key=".
  std::optional<std::string> option_value(std::string_view key) const;
};

// What a drive says of its own volatile cache, whatever the kernel believes.
struct DriveCache {
  bool enabled = false;
  std::string source;  // Such as "NVMe Identify".
  bool stale = false;  // A copy made when the drive was last scanned.
};

struct Device {
  std::string name;
  // partition, lvm, crypt, multipath, dm, md, bcache, zvol, loop, nvme, scsi, virtio, xen, mmc,
  // pmem, network, ram or other.
  std::string kind;
  bool leaf = false;
  std::vector<std::string> members;  // The devices directly beneath.
  std::optional<std::string> model;
  std::optional<std::string> firmware;
  std::optional<std::string> serial;
  std::optional<std::string> transport;  // usb, iscsi, raid, pcie, tcp and so on.
  std::optional<std::uint64_t> size_bytes;
  std::optional<std::uint64_t> logical_block_bytes;
  std::optional<std::uint64_t> physical_block_bytes;
  std::optional<bool> rotational;          // Often only a default.
  std::optional<double> rpm;               // The drive's own figure.
  std::optional<std::string> write_cache;  // As the kernel has it: "write back" or "write through".
  std::optional<bool> fua;
  std::optional<DriveCache> drive_cache;
  std::optional<bool> flush_offered;        // By a virtio disk's host.
  std::optional<std::string> backing_file;  // Of a loop device.
  // What a layer does: raid1, raid5, thin-pool, cache, writecache and so on.
  std::optional<std::string> layout;
  // A cache's writeback or writethrough, a RAID's journal or ppl, or a zvol's `sync`.
  std::optional<std::string> mode;
  std::optional<std::string> origin;  // The member that a cache stands in front of.
  std::optional<double> full_share;   // Of a thin pool: the fuller of its data and its metadata.
  std::optional<bool> ephemeral;      // It is erased when the machine stops.

  bool gets_flushes() const { return write_cache == "write back"; }
  bool gets_no_flushes() const { return write_cache == "write through"; }
  // An NVMe drive tells anyone that it has a cache, and only root whether that is on.
  bool may_have_cache_off() const {
    return kind == "nvme" && drive_cache && drive_cache->enabled &&
           drive_cache->source != "NVMe Get Features";
  }
  // By the drive's own live answer, whatever the kernel sends it.
  bool has_cache_off() const { return drive_cache && !drive_cache->enabled && !drive_cache->stale; }
};

// A call that the server makes and that fails here as not implemented or not allowed.
struct MissingCall {
  std::string call;
  std::string error;

  // Whether the server would carry on without this call.
  bool server_tolerates() const;
};

// A cgroup's cap on this process's use of one device of the stack.
struct IoLimit {
  std::string cgroup;
  std::string device;
  std::string kind;  // As io.max names them: riops, wiops, rbps or wbps.
  double per_second = 0;

  bool of_writes() const { return kind.starts_with('w'); }
  bool of_bytes() const { return kind.ends_with("bps"); }
};

struct Target {
  std::string path;
  // Equal in two reports only for the same file system on the same drives, also across a reboot.
  // Null where the system shows neither a UUID nor a serial number.
  std::optional<std::string> identity;
  Filesystem filesystem;
  // Those that hold an overlay's upper directory or a loop device's file, from the top down.
  std::vector<Filesystem> lower_filesystems;
  // From the top of the stack down.
  std::vector<Device> devices;
  // Why the stack could not be followed to its end.
  std::optional<std::string> hidden_because;
  std::optional<std::string> hypervisor;
  // Methods shown to do nothing here: the call is stubbed out, or the open flag is dropped.
  std::vector<SyncMethod> disabled_methods;
  // Preloaded libraries whose purpose is to turn syncs off.
  std::vector<std::string> sync_stub_libraries;
  std::vector<MissingCall> missing_calls;
  std::vector<IoLimit> io_limits;

  std::vector<const Device*> leaves() const;
  const Device* device_named(const std::string& name) const;
  // `filesystem`, then the lower ones.
  std::vector<const Filesystem*> filesystems() const;
  // The one that places the data: under an overlay, the upper directory's.
  const Filesystem& storing_filesystem() const;
};

bool share_a_drive(const Target& one, const Target& other);
// The first, with the other's devices added to its own.
Target with_devices_of(Target one, const std::optional<Target>& other);

}  // namespace walprobe
