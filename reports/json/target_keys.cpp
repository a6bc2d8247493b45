#include "reports/json/keys.hpp"

namespace walprobe::codec {

void list_keys(Filesystem& filesystem, FieldList& field) {
  field("type", filesystem.type);
  field("options", filesystem.options);
  field("mount_point", filesystem.mount_point);
  field("source", filesystem.source);
  field("uuid", filesystem.uuid);
}

void list_keys(DriveCache& cache, FieldList& field) {
  field.required("enabled", cache.enabled);
  field("source", cache.source);
  field("stale", cache.stale);
}

void list_keys(Device& device, FieldList& field) {
  field("name", device.name);
  field("kind", device.kind);
  field("leaf", device.leaf);
  field("members", device.members);
  field("model", device.model);
  field("firmware", device.firmware);
  field("serial", device.serial);
  field("transport", device.transport);
  field("size_bytes", device.size_bytes);
  field("logical_block_bytes", device.logical_block_bytes);
  field("physical_block_bytes", device.physical_block_bytes);
  field("rotational", device.rotational);
  field("rpm", device.rpm);
  field("write_cache", device.write_cache);
  field("fua", device.fua);
  field("drive_cache", device.drive_cache);
  field.if_present("flush_offered", device.flush_offered);
  field.if_present("backing_file", device.backing_file);
  field.if_present("layout", device.layout);
  field.if_present("mode", device.mode);
  field.if_present("origin", device.origin);
  field.if_present("full_fraction", device.full_share);
  field.if_present("ephemeral", device.ephemeral);
}

void list_keys(MissingCall& call, FieldList& field) {
  field.required("call", call.call);
  field("error", call.error);
}

void list_keys(IoLimit& limit, FieldList& field) {
  field("cgroup", limit.cgroup);
  field("device", limit.device);
  field("kind", limit.kind);
  field("limit_per_second", limit.per_second);
}

void list_keys(Target& target, FieldList& field) {
  field.required("path", target.path);
  field("identity", target.identity);
  field("filesystem", target.filesystem);
  field("lower_filesystems", target.lower_filesystems);
  field("devices", target.devices);
  field("hidden_because", target.hidden_because);
  field("hypervisor", target.hypervisor);
  field("disabled_methods", target.disabled_methods);
  field("sync_stub_libraries", target.sync_stub_libraries);
  field("missing_calls", target.missing_calls);
  field.added("io_limits", target.io_limits);
}

}  // namespace walprobe::codec
