// From a path down to its leaves, on made-up trees.
#include "device/activity.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/made_up_system.hpp"
#include "tests/support/verdicts.hpp"

namespace walprobe::test {
namespace {

std::string counters(unsigned flushes) {
  return "  10 0 80 3  20 0 640 9  0 12 12  0 0 0 0  " + std::to_string(flushes) + " 7\n";
}

Attributes cached_disk(unsigned flushes = 5) {
  return {{"queue/write_cache", "write back\n"}, {"mq/0", ""}, {"stat", counters(flushes)}};
}

std::string stack_of(const Target& target) {
  std::vector<std::string> parts;
  parts.reserve(target.devices.size());
  for (const Device& device : target.devices)
    parts.push_back(device.name + ":" + device.kind + (device.leaf ? "*" : ""));
  return join(parts, " ");
}

// LVM on dm-crypt on a mirror of two partitions.
void add_deep_stack(MadeUpSystem& system) {
  const Attributes stacked{{"queue/write_cache", "write back\n"}, {"stat", counters(0)}};
  system.add_device("pci/block/sda", "8:0", cached_disk(5));
  system.add_device("pci/block/sdb", "8:16", cached_disk(6));
  const auto sda2 = system.add_device("pci/block/sda/sda2", "8:2", {{"partition", "2\n"}});
  const auto sdb2 = system.add_device("pci/block/sdb/sdb2", "8:18", {{"partition", "2\n"}});
  const auto mirror = system.add_device("virtual/block/md0", "9:0", stacked, {sda2, sdb2});
  const auto crypt = system.add_device("virtual/block/dm-0", "253:0", stacked, {mirror});
  const auto volume = system.add_device("virtual/block/dm-1", "253:1", stacked, {crypt});
  system.write(crypt + "/dm/uuid", "CRYPT-LUKS2-01ab\n");
  system.write(volume + "/dm/uuid", "LVM-Qx7\n");
  system.mount("/wal", "253:1", "xfs /dev/mapper/vg-wal rw,inode64");
}

TEST_CASE("a stack is followed through LVM, dm-crypt, md and partitions", "[device]") {
  MadeUpSystem system;
  add_deep_stack(system);
  const Target target = device::inspect("/wal", system);
  CHECK(stack_of(target) ==
        "dm-1:lvm dm-0:crypt md0:md sda2:partition sda:scsi* sdb2:partition sdb:scsi*");
  CHECK(target.devices[2].members == std::vector<std::string>{"sda2", "sdb2"});
  CHECK(target.filesystem.options == std::vector<std::string>{"rw", "noatime", "inode64"});
  CHECK(device::flush_count(target, system) == 11);
  CHECK(judged(target).durability.verdict == Verdict::consistent);
}

TEST_CASE("a layer told to send no flushes to cached members is unsafe", "[device]") {
  MadeUpSystem system;
  add_deep_stack(system);
  system.write("/sys/block/" + GENERATE(as<std::string>{}, "md0", "dm-1") + "/queue/write_cache",
               "write through\n");
  const Report report = judged(device::inspect("/wal", system));
  CHECK(report.durability.verdict == Verdict::unsafe);
  CHECK(found(report, "cache_overridden"));
}

TEST_CASE("flushes are not counted unless every leaf counts them", "[device]") {
  MadeUpSystem system;
  add_deep_stack(system);
  SECTION("a kernel before 5.5") {
    system.write("/sys/block/sdb/stat", "1 2 3 4 5 6 7 8 9 10 11\n");
  }
  SECTION("statistics turned off") { system.write("/sys/block/sda/queue/iostats", "0\n"); }
  CHECK_FALSE(device::flush_count(device::inspect("/wal", system), system));
}

TEST_CASE("a multipath NVMe disk is counted on its hidden paths", "[device]") {
  MadeUpSystem system;
  system.add_device("virtual/nvme-subsys1/nvme1n1", "259:0",
                    {{"stat", counters(0)}, {"device/nvme3/transport", "tcp\n"}});
  system.add_device("fabrics/nvme3/nvme1c3n1", "0:1", cached_disk(20));
  system.add_device("fabrics/nvme4/nvme1c4n1", "0:2", cached_disk(30));
  system.add_device("fabrics/nvme4/nvme1c4n11", "0:3", cached_disk(400));
  system.mount("/wal", "259:0", "ext4 /dev/nvme1n1 rw");
  const Target target = device::inspect("/wal", system);
  CHECK(device::flush_count(target, system) == 50);
  CHECK(says(evidence_of(judged(target)), "a storage server (nvme1n1)"));
}

TEST_CASE("a block device is a target of its own", "[device]") {
  MadeUpSystem system;
  add_deep_stack(system);
  const Target target = device::inspect("/dev/sdb2", system);
  CHECK(target.filesystem.type == "raw");
  CHECK(stack_of(target) == "sdb2:partition sdb:scsi*");
}

TEST_CASE("the mount is found by its id, or else by its place", "[device]") {
  MadeUpSystem system;
  system.write("/proc/self/mountinfo",
               "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
               "not a mount line\n"
               "21 20 0:40 / /my\\040wal rw - tmpfs  rw\n"
               "22 21 0:41 / /my\\040wal rw master:1 - nfs4 filer:/a\\040b rw,note=x\\054y\n"
               "23 20 0:42 / /my rw - ramfs none rw\n");
  os::PathFacts& facts =
      system.paths["/my wal/pg"] = {.kind = os::PathKind::directory, .device_number = "0:77"};
  const Filesystem last = device::inspect("/my wal/pg", system).filesystem;
  CHECK(last.source == "filer:/a b");
  CHECK(last.option_value("note") == "x,y");
  facts.mount_id = 21;
  CHECK(device::inspect("/my wal/pg", system).filesystem.type == "tmpfs");
}

TEST_CASE("btrfs and an external XFS log bring in their other devices", "[device]") {
  MadeUpSystem system;
  const auto disk = system.add_device("pci/block/sda", "8:0", cached_disk());
  const auto ram = system.add_device("virtual/block/zram0", "252:0", {});
  SECTION("btrfs") {
    system.mount("/wal", "0:50", "btrfs /dev/sda rw");
    system.answers["uuid /wal"] = "0123456789:;<=>\xff";
    system.link("/sys/fs/btrfs/30313233-3435-3637-3839-3a3b3c3d3eff/devices/sda", disk);
    system.link("/sys/fs/btrfs/30313233-3435-3637-3839-3a3b3c3d3eff/devices/zram0", ram);
  }
  SECTION("XFS") { system.mount("/wal", "8:0", "xfs /dev/sda rw,logdev=/dev/zram0"); }
  const Target target = device::inspect("/wal", system);
  CHECK(stack_of(target) == "sda:scsi* zram0:ram*");
  CHECK(found(judged(target), "ram_backed"));
}

TEST_CASE("a loop device is followed to its file", "[device]") {
  const auto [backing, verdict, hidden] = GENERATE(table<std::string, Verdict, bool>({
      {"/shm/image", Verdict::unsafe, false},
      {"/shm/image (deleted)", Verdict::unsafe, false},
      {"/memfd:image (deleted)", Verdict::unsafe, false},
      {"/in/another/namespace", Verdict::consistent, true},
      {"/shm/too-small-to-be-it", Verdict::consistent, true},
      {"/wal/itself", Verdict::consistent, false},
  }));
  CAPTURE(backing);
  MadeUpSystem system;
  system.add_device("virtual/block/loop3", "7:3",
                    {{"loop/backing_file", backing + "\n"}, {"size", "8\n"}});
  system.mount("/wal", "7:3", "ext4 /dev/loop3 rw");
  system.mount("/shm", "0:30", "tmpfs shm rw");
  system.paths["/shm/image"] = {os::PathKind::file, "0:30", {}, 4096};
  system.paths["/shm/too-small-to-be-it"] = {os::PathKind::file, "0:30", {}, 100};
  system.paths["/wal/itself"] = {os::PathKind::file, "7:3", {}, 4096};
  const Report report = judged(device::inspect("/wal", system));
  CHECK(report.durability.verdict == verdict);
  CHECK(found(report, "stack_hidden") == hidden);
  CHECK(stack_of(report.target) == "loop3:loop*");
}

TEST_CASE("an overlay is followed only to its real upper directory", "[device]") {
  MadeUpSystem system;
  system.mount("/layers", "0:30", "tmpfs tmpfs rw");
  system.mount("/wal", "0:31", "overlay overlay rw,lowerdir=/l,upperdir=/layers,workdir=/w");
  CHECK(device::inspect("/wal", system).storing_filesystem().type == "tmpfs");
  system.paths["/layers"].filesystem_bytes = kGiB;
  const Report report = judged(device::inspect("/wal", system));
  CHECK(found(report, "stack_hidden"));
  CHECK(found(report, "overlay_storage"));
  CHECK_FALSE(found(report, "ram_backed"));
}

TEST_CASE("a container with /sys or /proc hidden is not called unsafe", "[device]") {
  MadeUpSystem system;
  system.mount("/wal", "8:1", "ext4 /dev/sda1 rw");
  if (GENERATE(false, true)) system.write("/proc/self/mountinfo", "");
  const Report report = judged(device::inspect("/wal", system), timed_cache(30us, 20us));
  CHECK(report.durability.verdict == Verdict::unverified);
  CHECK(found(report, "stack_hidden"));
  CHECK_FALSE(device::flush_count(report.target, system));
  CHECK_FALSE(report.target.identity);
}

TEST_CASE("ext4's defaults count as its options do", "[device]") {
  MadeUpSystem system;
  system.add_device("pci/block/sda", "8:0", cached_disk());
  system.mount("/wal", "8:0", "ext4 /dev/sda rw");
  system.write("/proc/fs/ext4/sda/options", "rw\nbsddf\nnobarrier\n");
  system.write("/sys/fs/ext4/sda/journal_task", "<none>\n");
  const Report report = judged(device::inspect("/wal", system));
  CHECK(report.durability.verdict == Verdict::unsafe);
  CHECK(found(report, "no_journal"));
}

TEST_CASE("ZFS is asked what mountinfo does not show", "[device]") {
  MadeUpSystem system;
  system.add_device("pci/block/sda", "8:0", cached_disk());
  system.add_device("pci/block/sdb", "8:16", cached_disk());
  system.add_device("virtual/block/ram0", "1:0", {});
  system.mount("/wal", "0:60", "zfs tank/pg rw,xattr");
  const auto report = [&] { return judged(device::inspect("/wal", system)); };
  CHECK(found(report(), "zfs_sync_unknown"));

  std::string& sync = system.answers["zfs get -H -o value sync tank/pg"] = "standard\n";
  system.answers["zpool list -vHPL tank"] =
      "tank\t2T\t1T\n\t/dev/sda\t2T\t1T\nlogs  -  -\n\t/dev/sdb\t8G\t1M\ncache  -  "
      "-\n\t/dev/ram0\t1G\t1M\n";
  CHECK(stack_of(report().target) == "sda:scsi* sdb:scsi*");
  CHECK(report().findings.empty());

  SECTION("sync=disabled") { sync = "disabled\n"; }
  SECTION("no cache flushes") {
    system.write("/sys/module/zfs/parameters/zil_nocacheflush", "1\n");
  }
  CHECK(report().durability.verdict == Verdict::unsafe);
}

TEST_CASE("a target's identity is its file system and its drives", "[device]") {
  MadeUpSystem system;
  system.add_device("pci/block/vdb", "254:16", {{"serial", "vol-17"}});
  system.mount("/wal", "254:16", "ext4 /dev/vdb rw");
  CHECK(device::inspect("/wal", system).identity == "serial:vol-17");
  system.write("/dev/vdb", "");
  system.link("/dev/disk/by-uuid/5e1f-07", "/dev/vdb");
  CHECK(device::inspect("/wal", system).identity == "serial:vol-17,uuid:5e1f-07");
}

}  // namespace
}  // namespace walprobe::test
