// What `walprobe run` says of disks whose truth is known.
#include <algorithm>

#include "tests/lab/require.hpp"
#include "tests/shims/shims.hpp"

namespace walprobe::testing {
namespace {

constexpr std::array kEachFilesystem{lab::Filesystem::ext4, lab::Filesystem::xfs,
                                     lab::Filesystem::btrfs};

Finished run_cache_probe(const Path& directory, const std::string& time, Arguments more = {},
                         const Arguments& prefix = {}) {
  more.insert(more.end(), {"--probe", "cache", "--time", time});
  return run_on(directory, more, prefix);
}

std::string summary_of(const Report& report) {
  return name(report.probes.cache.value().behaviour) + " " + name(report.durability.verdict);
}

void check_unsafe_by(const Finished& finished, std::string_view code) {
  const Report report = report_of(finished);
  CHECK(finished.status == 1);
  CHECK(name(report.durability.verdict) == "unsafe");
  CHECK(finding_of(report, code) != nullptr);
}

TEST_CASE("each kind of disk gets its verdict on ext4, XFS and btrfs", "[lab][verdicts]") {
  REQUIRE_LAB();
  const lab::Filesystem filesystem = GENERATE(from_range(kEachFilesystem));
  // A good platter is given its speed too, which must not make it suspect.
  const auto [model, options, time, expected] =
      GENERATE(table<std::string, Arguments, std::string, std::string>({
          {"platter", {}, "2.5s", "none consistent"},
          {"platter_cached", {"--rpm", "7200"}, "2s", "flushed consistent"},
          {"ssd", {}, "1s", "flushed consistent"},
          {"platter_lying", {"--rpm", "7200"}, "1s", "absorbing suspect"},
          {"ssd_protected", {}, "1s", "absorbing unverified"},
          {"ssd_lying", {}, "1s", "absorbing unverified"},
          {"network", {}, "1s", "unknown unverified"},
          {"distant_liar", {}, "1s", "unknown unverified"},
          {"slow_liar", {}, "2s", "unknown unverified"},
      }));
  // The whole matrix takes long, so XFS and btrfs usually get one honest disk and one that lies.
  if (!thorough() && filesystem != lab::Filesystem::ext4 && model != "ssd" && model != "ssd_lying")
    return;
  const lab::Disk disk{model, {.filesystem = filesystem}};
  const Finished finished = run_cache_probe(disk.path(), time, options);
  CAPTURE(model, lab::name(filesystem), finished.out);
  const Report report = report_of(finished);
  CHECK(finished.status == 0);
  CHECK(summary_of(report) == expected);
  CHECK(report.probes.cache->rpm.value_or(0) ==
        Approx(model == "platter" ? 7200 : 0).epsilon(0.03));
  CHECK(report.target.filesystem.type == lab::name(filesystem));
  CHECK(contains(join(report.durability.evidence, " "), "FUSE"));
  CHECK((finding_of(report, "power_cut_advised") == nullptr) == expected.ends_with("consistent"));
  // It must be told from a platter by the pauses, and not for lack of time.
  if (model == "slow_liar") CHECK_FALSE(report.probes.cache->paced_writes.empty());
}

TEST_CASE("a platter's speed is found to within 3%", "[lab][verdicts]") {
  REQUIRE_LAB();
  lab::Model model = lab::preset("platter");
  model.rpm = GENERATE(5400, 15000);
  const lab::Disk disk{model};
  const Report report = report_of(run_cache_probe(disk.path(), "2s"));
  CHECK(report.probes.cache->rpm.value_or(0) == Approx(model.rpm).epsilon(0.03));
}

TEST_CASE("a slow sync call is not taken for a costly flush", "[lab][verdicts]") {
  REQUIRE_LAB();
  const lab::Disk disk{"ssd_lying"};
  const Arguments slowed{"strace",
                         "-f",
                         "--seccomp-bpf",
                         "-o",
                         "/dev/null",
                         "-e",
                         "trace=fdatasync",
                         "-e",
                         "inject=fdatasync:delay_enter=2000"};
  const Report report = report_of(run_cache_probe(disk.path(), "1s", {}, slowed));
  CHECK(report.probes.cache->sync.p50 > 2ms);
  CHECK(summary_of(report) == "absorbing unverified");
}

TEST_CASE("nobarrier over an honest cache is unsafe", "[lab][verdicts]") {
  REQUIRE_LAB();
  const lab::Disk disk{"ssd",
                       {.filesystem = GENERATE(lab::Filesystem::ext4, lab::Filesystem::btrfs),
                        .mount_options = "nobarrier"}};
  check_unsafe_by(run_on(disk.path(), {"--probe", "alignment"}), "flushes_disabled");
}

TEST_CASE("a kernel told to send no flushes is unsafe", "[lab][verdicts]") {
  REQUIRE_LAB();
  const lab::Disk disk{"ssd", {.filesystem = GENERATE(from_range(kEachFilesystem))}};
  REQUIRE(disk.device().set_write_back(false));
  check_unsafe_by(run_on(disk.path(), {"--probe", "alignment"}), "cache_overridden");
}

TEST_CASE("a stub that spares pipes is found by the flush counters", "[lab][verdicts]") {
  REQUIRE_LAB();
  const lab::Disk disk{"ssd", {.filesystem = GENERATE(from_range(kEachFilesystem))}};
  check_unsafe_by(run_cache_probe(disk.path(), "1s", {}, with_shim("skip_file_syncs")),
                  "no_flush_sent");
}

TEST_CASE("a real file system on a loop device over tmpfs is unsafe", "[lab][verdicts]") {
  REQUIRE_LAB();
  const lab::Filesystem filesystem = GENERATE(from_range(kEachFilesystem));
  const lab::MountPoint memory;
  memory.mount("tmpfs", "tmpfs", "");
  const Path image = memory.path() / "image";
  write_file(image, "");
  std::filesystem::resize_file(image, 512 * kMiB);
  const lab::LoopDevice device{image, 512};
  if (filesystem == lab::Filesystem::xfs) std::filesystem::remove(image);
  lab::make_filesystem(filesystem, device);
  const lab::MountPoint top;
  top.mount(lab::name(filesystem), device.path(), "");
  check_unsafe_by(run_on(top.path(), {"--probe", "alignment"}), "ram_backed");
}

TEST_CASE("an overlay is as good as its upper disk, unless it is volatile", "[lab][verdicts]") {
  REQUIRE_LAB();
  const lab::Disk disk{"ssd", {.filesystem = GENERATE(from_range(kEachFilesystem))}};
  const bool is_volatile = GENERATE(false, true);
  std::vector<std::string> options;
  for (const std::string part : {"lowerdir", "upperdir", "workdir"}) {
    std::filesystem::create_directory(disk.path() / part);
    options.push_back(part + "=" + (disk.path() / part).string());
  }
  if (is_volatile) options.emplace_back("volatile");
  const lab::MountPoint overlay;
  overlay.mount("overlay", "overlay", join(options, ","));
  const Finished finished = run_cache_probe(overlay.path(), "1s");
  CAPTURE(finished.out);
  if (is_volatile) return check_unsafe_by(finished, "sync_ignored");
  CHECK(summary_of(report_of(finished)) == "flushed consistent");
}

TEST_CASE("with /sys hidden, btrfs's dear syncs do not pass for flushes", "[lab][verdicts]") {
  REQUIRE_LAB();
  const lab::Disk disk{"ssd_lying", {.filesystem = lab::Filesystem::btrfs}};
  const Arguments hidden{
      "unshare", "--mount", "sh", "-c", "mount -t tmpfs none /sys && exec \"$@\"", "sh"};
  const Report report = report_of(run_cache_probe(disk.path(), "1s", {}, hidden));
  CHECK(summary_of(report) == "unknown unverified");
  CHECK(finding_of(report, "stack_hidden") != nullptr);
}

TEST_CASE("a file system keeps its identity across a power cut, and shares it with none",
          "[lab][verdicts]") {
  REQUIRE_LAB();
  const lab::Format format{.filesystem = lab::Filesystem::btrfs};
  const auto identity = [](const lab::Disk& disk) {
    return report_of(run_on(disk.path(), {"--probe", "alignment"})).target.identity;
  };
  lab::Disk disk{"instant", format};
  const auto before = identity(disk);
  REQUIRE(before);
  disk.power_cut();
  REQUIRE(disk.power_on());
  CHECK(identity(disk) == before);
  CHECK(identity(lab::Disk{"instant", format}) != before);
}

}  // namespace
}  // namespace walprobe::testing
