// Verdicts on the kernel's real drivers.
#include <algorithm>
#include <cstdlib>

#include "tests/lab/cases/machine.hpp"

namespace walprobe::testing {
namespace {

struct Stack {
  const char* name;
  const char* kinds;  // Of its devices, from the top down.
  Verdict verdict;
  const char* finding = "";
};

std::vector<Stack> stacks_to_try() {
  using enum Verdict;
  std::vector<Stack> stacks{
      {"nvme", "nvme", unverified},
      {"nvme_cache_off", "nvme", unverified},
      {"nvme_overridden", "nvme", unsafe, "cache_overridden"},
      {"nvme_4kn", "nvme", unverified},
      {"nvme_multipath", "nvme", unverified},
      {"nvme_cache_off_nobarrier", "nvme", unverified, "needless_nobarrier"},
      {"sata", "scsi", unverified},
      {"sata_cache_off", "scsi", unverified},
      {"sata_overridden", "scsi", unsafe, "cache_overridden"},
      {"scsi", "scsi", unverified},
      {"scsi_cache_off", "scsi", unverified},
      {"scsi_overridden", "scsi", unsafe, "cache_overridden"},
      {"usb", "scsi", unverified, "usb_bridge"},
      {"usb_cache_off", "scsi", unverified, "usb_bridge"},
      {"usb_overridden", "scsi", unsafe, "cache_overridden"},
      {"virtio", "virtio", unverified},
      {"virtio_cache_off", "virtio", unverified},
      {"virtio_overridden", "virtio", unsafe, "cache_overridden"},
      {"honest", "virtio", consistent},
      {"nobarrier", "virtio", unsafe, "flushes_disabled"},
      {"partition", "partition virtio", unverified},
      {"lvm", "lvm virtio", unverified},
      {"lvm_overridden", "lvm virtio", unsafe, "cache_overridden"},
      {"lvm_thin", "lvm virtio", unverified, "thin_pool"},
      {"lvm_thin_nearly_full", "lvm virtio", unverified, "thin_pool"},
      {"dm_cache", "lvm virtio", unverified, "cache_layer"},
      {"dm_writecache", "lvm virtio", unverified, "cache_layer"},
      {"raid1", "md virtio", unverified},
      {"raid5", "md virtio", unverified, "raid_write_hole"},
      {"raid1_rebuilding", "md virtio", unverified, "other_io"},
      {"crypt", "crypt virtio", unverified},
      {"multipath", "multipath scsi", unverified},
      {"linear_on_multipath", "dm multipath scsi", unverified},
      {"external_journal", "virtio", unverified},
      {"external_journal_overridden", "virtio", unsafe, "cache_overridden"},
      {"cgroup", "virtio", unverified, "io_limit"},
      {"nfs_hard", "", unverified, "server_may_not_sync"},
      {"nfs_soft", "", suspect, "nfs_soft"},
      {"bcache", "bcache virtio", unverified, "cache_layer"},
  };
  const char* named = std::getenv("WALPROBE_STACKS");
  std::erase_if(stacks, [&](const Stack& stack) {
    return named != nullptr && std::ranges::count(words(named), stack.name) == 0;
  });
  return stacks;
}

std::string kinds_in(const Target& target) {
  std::vector<std::string> kinds;
  for (const Device& device : target.devices) {
    if (std::ranges::count(kinds, device.kind) == 0) kinds.push_back(device.kind);
  }
  return join(kinds, " ");
}

void check_stack(const Stack& stack, const Report& report) {
  const Verdict verdict = report.durability.verdict;
  INFO(join(report.durability.evidence, "; "));
  // Emulation may blur an honest disk's timings until they show nothing.
  if (stack.verdict != Verdict::consistent || verdict != Verdict::unverified)
    CHECK(name(verdict) == name(stack.verdict));
  CHECK(kinds_in(report.target) == stack.kinds);
  CHECK(report.complete);
  if (*stack.finding != '\0') CHECK(finding_of(report, stack.finding) != nullptr);
}

// Only root may ask a drive or the device mapper.
void check_answers_to_root(const std::string& stack, const Report& report) {
  const auto leaves = report.target.leaves();
  if (stack.starts_with("nvme") || stack.starts_with("sata") || stack.starts_with("scsi")) {
    const DriveCache& cache = leaves.at(0)->drive_cache.value();
    CHECK(cache.source == (stack.starts_with("nvme") ? "NVMe Get Features" : "SCSI MODE SENSE"));
    CHECK(cache.enabled == !contains(stack, "cache_off"));
  }
  if (const Finding* pool = finding_of(report, "thin_pool"))
    CHECK((pool->severity == Severity::warning) == contains(stack, "full"));
  if (contains(stack, "multipath")) CHECK(report.probes.cache.value().flushes_per_sync >= 0.9);
}

TEST_CASE("no stack of real drivers is falsely unsafe or falsely consistent",
          "[machine][untimed][thorough]") {
  REQUIRE_MACHINE();
  const std::vector<Stack> stacks = stacks_to_try();
  std::vector<std::string> names(stacks.size());
  std::ranges::transform(stacks, names.begin(), &Stack::name);
  const Machine machine(names);
  for (const Stack& stack : stacks) {
    INFO(stack.name);
    check_stack(stack, machine.report(stack.name, Who::root));
    check_answers_to_root(stack.name, machine.report(stack.name, Who::root));
    INFO("as an ordinary user");
    // Only root can ask an NVMe drive whether its cache is on.
    const bool cannot_know = std::string_view(stack.name) == "nvme_cache_off_nobarrier";
    check_stack(
        cannot_know ? Stack{stack.name, stack.kinds, Verdict::suspect, "flushes_disabled"} : stack,
        machine.report(stack.name, Who::user));
  }
}

}  // namespace

}  // namespace walprobe::testing
