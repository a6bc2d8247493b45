// What drives and hosts say of themselves, on made-up trees.
#include "device/drive_answers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/made_up_system.hpp"
#include "tests/support/verdicts.hpp"

namespace walprobe::test {
namespace {

std::string page_with(std::size_t size, const std::map<std::size_t, unsigned>& bytes) {
  std::string page(size, '\0');
  for (const auto& [at, value] : bytes) page.at(at) = static_cast<char>(value);
  return page;
}

std::string ata_page(bool cache_enabled) {
  // Word 85 has the cache, word 87 its validity, and word 217 says 5,400 rpm.
  return page_with(
      572, {{1, 0x89}, {230, cache_enabled ? 0x20 : 0}, {235, 0x40}, {494, 0x18}, {495, 0x15}});
}

// With a block descriptor before the page.
std::string mode_page(bool cache_enabled) {
  return page_with(64, {{7, 8}, {16, 0x88}, {18, cache_enabled ? 4 : 0}});
}

Report judge_drive(MadeUpSystem& system, const std::string& place, const Attributes& attributes,
                   const CacheResult& cache = timed_cache(40us, 10us)) {
  system.add_device(place, "8:0", attributes);
  system.mount("/wal", "8:0", "ext4 /dev/x rw");
  return judged(device::inspect("/wal", system), cache);
}

TEST_CASE("write through is unsafe only where the drive reports a cache", "[device]") {
  using enum Verdict;
  const std::string cache_type = "device/scsi_disk/0:0:0:0/cache_type";
  const std::string with_cache = page_with(4096, {{525, 7}});
  struct Case {
    std::string drive;
    Attributes attributes;
    Attributes answers;
    Verdict verdict;
  };
  const std::vector<Case> cases{
      {"sda", {{cache_type, "write back, no read (daft)\n"}}, {}, unsafe},
      {"sda", {{cache_type, "write through\n"}}, {}, unverified},
      {"sda", {{cache_type, "write through\n"}}, {{"mode sda", mode_page(true)}}, unsafe},
      {"sda", {{"device/vpd_pg89", ata_page(true)}}, {}, suspect},
      {"sda", {{"device/vpd_pg89", ata_page(true)}}, {{"mode sda", mode_page(false)}}, unverified},
      {"sda", {{"device/vpd_pg89", ata_page(false)}}, {}, unverified},
      {"nvme0n1", {{"queue/fua", "1\n"}}, {}, unsafe},
      {"nvme0n1", {{"queue/fua", "0\n"}}, {}, unverified},
      {"nvme0n1", {}, {{"identify nvme0n1", with_cache}}, unsafe},
      {"nvme0n1", {{"queue/fua", "0\n"}}, {{"identify nvme0n1", with_cache}}, unverified},
      {"nvme0n1", {}, {{"identify nvme0n1", page_with(4096, {{525, 6}})}}, unverified},
      {"nvme0n1",
       {{"queue/fua", "1\n"}},
       {{"identify nvme0n1", with_cache}, {"feature nvme0n1", "off"}},
       unverified},
      {"vda", {{"cache_type", "write back\n"}}, {}, unsafe},
      {"vda", {{"cache_type", "write through\n"}}, {}, unverified},
  };
  for (std::size_t at = 0; at < cases.size(); ++at) {
    CAPTURE(at);
    MadeUpSystem system;
    system.answers = cases[at].answers;
    Attributes attributes = cases[at].attributes;
    attributes["queue/write_cache"] = "write through\n";
    // Slow enough for the platter that some of these are.
    const Report report =
        judge_drive(system, "pci/block/" + cases[at].drive, attributes, timed_cache(12ms, 5us));
    CHECK(report.durability.verdict == cases[at].verdict);
    CHECK(found(report, "cache_overridden") == (cases[at].verdict != unverified));
  }
}

TEST_CASE("a drive that gives its speed is held to it", "[device]") {
  MadeUpSystem system;
  Attributes drive{{"device/model", "LAPTOP 500  \n"},
                   {"device/vpd_pg80", page_with(4, {{1, 0x80}, {3, 6}}) + "  W0X1junk"}};
  SECTION("in page B1h") {
    drive["device/vpd_pgb1"] = page_with(64, {{1, 0xB1}, {4, 0x15}, {5, 0x18}});
  }
  SECTION("in ATA IDENTIFY") { drive["device/vpd_pg89"] = ata_page(true); }
  const Report report =
      judge_drive(system, "pci/ata1/host0/block/sda", drive, timed_cache(400us, 374us));
  CHECK(report.target.devices[0].rpm == 5400);
  CHECK(report.target.devices[0].model == "LAPTOP 500");
  CHECK(report.target.devices[0].serial == "W0X1");
  CHECK(report.durability.verdict == Verdict::suspect);
  CHECK(says(evidence_of(report), "battery"));
}

TEST_CASE("a virtual disk is never suspect for calling itself rotational", "[device]") {
  MadeUpSystem system;
  system.write("/sys/class/scsi_host/host2/proc_name", "virtio_scsi\n");
  const Report report = judge_drive(
      system, GENERATE("pci/virtio1/block/vda", "pci/host2/block/sda"),
      {{"queue/rotational", "1\n"}, {"device/vpd_pg89", ata_page(false)}}, timed_cache(60us, 60us));
  CHECK(report.durability.verdict == Verdict::unverified);
  CHECK(says(evidence_of(report), "hypervisor"));
  CHECK(says(evidence_of(report), "by default"));
}

TEST_CASE("bridges, hosts and cloud disks get their findings", "[device]") {
  const auto [place, file, value,
              code] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"pci/usb2/2-1/host4/block/sdc", "queue/write_cache", "write through", "usb_bridge"},
      {"pci/block/vda", "device/features", "0010001000010000", "flush_not_offered"},
      {"pci/block/vda", "device/features", "0010001001010000", ""},
      {"pci/nvme1n1", "device/model", "Amazon EC2 NVMe Instance Storage   ", "instance_storage"},
      {"pci/nvme1n1", "device/model", "Microsoft NVMe Direct Disk v2", "instance_storage"},
      {"pci/nvme0n1", "device/model", "nvme_card0", "instance_storage"},
      {"pci/nvme0n1", "device/model", "nvme_card-pd", ""},
      {"pci/nvme0n1", "device/model", "Amazon Elastic Block Store", ""},
  }));
  MadeUpSystem system;
  const Report report = judge_drive(system, place, {{file, value}}, timed_cache(40us, 2ms));
  CAPTURE(value);
  CHECK((report.findings.empty() ? "" : report.findings.front().code) == code);
  CHECK(report.durability.verdict ==
        (code == "instance_storage" ? Verdict::unverified : Verdict::consistent));
}

TEST_CASE("a disk's place on its bus shows a storage network, or Azure's temporary disk",
          "[device]") {
  MadeUpSystem system;
  SECTION("Fibre Channel") {
    CHECK(says(
        evidence_of(judge_drive(system, "pci/host7/rport-7:0-0/target7:0:0/7:0:0:1/block/sda", {})),
        "a storage server"));
  }
  SECTION("Azure") {
    system.write("/sys/class/dmi/id/chassis_asset_tag", "7783-7084-3265-9085-8269-3286-77\n");
    const std::string lun = GENERATE("0", "1");
    const Report report = judge_drive(
        system,
        "vmbus/f8b3781a-1e82-4818-a1c3-63d806ec15bb/host0/target0:0:0/0:0:0:" + lun + "/block/sda",
        {});
    CHECK(found(report, "instance_storage") == (lun == "1"));
  }
}

TEST_CASE("a ZFS volume with sync=disabled is unsafe", "[device]") {
  MadeUpSystem system;
  system.write("/dev/zd0", "");
  system.link("/dev/zvol/tank/vm/wal", "/dev/zd0");
  const std::string sync = GENERATE("disabled", "standard", "");
  system.answers["zfs get -H -o value sync tank/vm/wal"] = sync + "\n";
  const Report report = judge_drive(system, "virtual/block/zd0", {});
  CHECK((report.durability.verdict == Verdict::unsafe) == (sync == "disabled"));
  CHECK(found(report, "zfs_sync_unknown") == sync.empty());
}

TEST_CASE("an opaque layer is named, and does not lower the verdict", "[device]") {
  const auto [file, value, layer] = GENERATE(table<std::string, std::string, std::string>({
      {"/sys/class/scsi_host/host0/proc_name", "megaraid_sas", "a RAID controller (sda)"},
      {"/sys/class/scsi_host/host0/proc_name", "iscsi_tcp", "a storage server (sda)"},
      {"/sys/class/dmi/id/product_name", "VirtualBox", "(VirtualBox)"},
      {"/sys/class/dmi/id/sys_vendor", "QEMU", "(QEMU)"},
      {"/sys/class/dmi/id/sys_vendor", "Amazon EC2", "(Amazon EC2)"},
      {"/proc/sys/kernel/osrelease", "6.6.12-linuxkit", "(Docker Desktop)"},
      {"/proc/sys/kernel/osrelease", "4.4.0-19041-Microsoft", "(WSL)"},
      {"/proc/cpuinfo", "flags : fpu hypervisor sse", "a hypervisor"},
  }));
  MadeUpSystem system;
  system.write(file, value);
  const Report report = judge_drive(system, "pci/host0/block/sda", {}, timed_cache(40us, 2ms));
  CHECK(says(evidence_of(report), layer));
  CHECK(report.durability.verdict == Verdict::consistent);
  CHECK(found(report, "desktop_hypervisor") ==
        (layer.starts_with('(') && layer != "(QEMU)" && layer != "(Amazon EC2)"));
}

TEST_CASE("a library that would stub the server's syncs counts, even if it misses ours",
          "[device]") {
  MadeUpSystem system;
  system.write("/etc/ld.so.preload", "# libnosync.so\n/usr/lib/libharmless.so\n");
  CHECK(device::inspect("/wal", system).sync_stub_libraries.empty());
  SECTION("in the file") { system.write("/etc/ld.so.preload", "/usr/lib/nosync/nosync.so\n"); }
  SECTION("in the environment") { system.answers["$LD_PRELOAD"] = "liba.so:libeatmydata.so"; }
  CHECK(judged(device::inspect("/wal", system)).durability.verdict == Verdict::unsafe);
}

TEST_CASE("a drive's answer that is cut short or invalid says nothing", "[device]") {
  for (std::size_t length = 0; length < 19; ++length) {
    CHECK_FALSE(device::cache_in_mode_page(mode_page(true).substr(0, length)));
  }
  CHECK_FALSE(device::cache_in_mode_page(page_with(64, {{6, 0xFF}})));
  CHECK_FALSE(device::cache_in_mode_page(page_with(64, {{8, 0x0A}, {10, 4}})));
  CHECK_FALSE(device::read_ata_identity(ata_page(true).substr(0, 571)).rpm);
  CHECK_FALSE(device::read_ata_identity(page_with(572, {{1, 0x89}, {230, 0x20}})).cache_enabled);
  CHECK_FALSE(device::rpm_in_vpd(page_with(64, {{1, 0xB1}, {5, 1}})));
  CHECK_FALSE(device::serial_in_vpd(page_with(12, {{1, 0x80}, {3, 200}})));
  CHECK_FALSE(device::cache_in_nvme_identify(page_with(525, {})));
}

}  // namespace
}  // namespace walprobe::test
