#include "reports/json/keys.hpp"

namespace walprobe::codec {

void list_keys(Filesystem& filesystem, FieldList& field) {
  field.shared_name = "mount";
  field("type", filesystem.type, "`raw` for a block device that is used without a file system");
  field("options", filesystem.options,
        "The mount options, and other settings that affect a sync, such as ZFS's `sync`");
  field("mount_point", filesystem.mount_point);
  field("source", filesystem.source, "What is mounted");
  field("uuid", filesystem.uuid);
}

void list_keys(DriveCache& cache, FieldList& field) {
  field.required("enabled", cache.enabled, "Whether the drive's volatile write cache is on");
  field("source", cache.source, "Where the answer came from, such as `NVMe Identify`");
  field("stale", cache.stale, "True if the answer is a copy, made when the drive was last scanned");
}

void list_keys(Device& device, FieldList& field) {
  field("name", device.name);
  field("kind", device.kind,
        "Such as `partition`, `lvm`, `crypt`, `md`, `loop`, `nvme`, `scsi` or `virtio`");
  field("leaf", device.leaf, "Whether it is at the bottom of the stack");
  field("members", device.members, "The devices directly beneath it");
  field("model", device.model);
  field("firmware", device.firmware);
  field("serial", device.serial);
  field("transport", device.transport, "Such as `pcie`, `usb` or `iscsi`");
  field("size_bytes", device.size_bytes);
  field("logical_block_bytes", device.logical_block_bytes);
  field("physical_block_bytes", device.physical_block_bytes);
  field("rotational", device.rotational, "The kernel's flag, which is often only a default");
  field("rpm", device.rpm, "The drive's own figure");
  field("write_cache", device.write_cache, "`write back` or `write through`, as the kernel has it");
  field("fua", device.fua, "Whether it supports forced unit access");
  field("drive_cache", device.drive_cache, "What the drive itself says about its cache");
  field.if_present("flush_offered", device.flush_offered,
                   "Whether a virtio disk's host offers flushes");
  field.if_present("backing_file", device.backing_file, "The file behind a loop device");
  field.if_present("layout", device.layout, "What the layer does, such as `raid5` or `cache`");
  field.if_present("mode", device.mode, "How it does that, such as `writeback`");
  field.if_present("origin", device.origin, "The member that a cache stands in front of");
  field.if_present("full_fraction", device.full_share, "How full a thin pool is");
  field.if_present("ephemeral", device.ephemeral,
                   "Whether the drive is erased when the machine stops");
}

void list_keys(MissingCall& call, FieldList& field) {
  field.required("call", call.call);
  field("error", call.error);
}

void list_keys(IoLimit& limit, FieldList& field) {
  field.shared_name = "io limit";
  field("cgroup", limit.cgroup, "The cgroup that sets the cap");
  field("device", limit.device, "The device that it applies to");
  field("kind", limit.kind, "`riops`, `wiops`, `rbps` or `wbps`, as in io.max");
  field("limit_per_second", limit.per_second, "In operations or bytes, according to `kind`");
}

void list_keys(Target& target, FieldList& field) {
  field.required("path", target.path,
                 "The directory or device. For an import, the file that was read");
  field("identity", target.identity,
        "Equal in two reports only for the same file system on the same drives. Null with neither "
        "a UUID nor a serial number");
  field("filesystem", target.filesystem);
  field("lower_filesystems", target.lower_filesystems,
        "Those beneath an overlay or a loop device, from the top down");
  field("devices", target.devices, "The stack of block devices, from the top down");
  field("hidden_because", target.hidden_because, "Why the stack could not be followed to its end");
  field("hypervisor", target.hypervisor, "The kind of virtual machine");
  field("disabled_methods", target.disabled_methods, "Methods that were shown to do nothing here");
  field("sync_stub_libraries", target.sync_stub_libraries,
        "Preloaded libraries that turn syncs off");
  field("missing_calls", target.missing_calls,
        "System calls that the server makes and that failed here");
  field.since(2, "io_limits", target.io_limits, "The caps that cgroups set on the devices");
}

}  // namespace walprobe::codec
