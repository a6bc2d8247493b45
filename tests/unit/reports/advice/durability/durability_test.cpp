// The verdict and its findings, from made-up measurements.
#include "tests/support/catch.hpp"
#include "tests/support/verdicts.hpp"

namespace walprobe::test {
namespace {

Target mounted(const std::string& type, const std::string& option = "rw",
               const std::string& write_cache = "write back") {
  Target target{.path = "/wal", .filesystem = {type, {option}}};
  if (!write_cache.empty())
    target.devices = {{.name = "sda", .kind = "scsi", .leaf = true, .write_cache = write_cache}};
  return target;
}

MethodRow lone_client(SyncMethod method, double per_second, bool direct = false) {
  return {.method = method, .direct = direct, .commits = {per_second}};
}

TEST_CASE("timings give the cache's behaviour", "[durability]") {
  using enum CacheBehaviour;
  CHECK(timed_cache(30us, 1600us).behaviour == flushed);
  CHECK(timed_cache(30us, 500us).behaviour == flushed);
  CHECK(timed_cache(30us, 499us).behaviour == absorbing);
  CHECK(timed_cache(400us, 700us).behaviour == unknown);
  CHECK(timed_cache(1ms, 20us).behaviour == unknown);
  CHECK(timed_cache(1ms, 5ms).behaviour == unknown);

  CacheResult cache = timed_cache(3us, 2ms);
  SECTION("writes that stay in the page cache") { cache.writes_reach_device = false; }
  SECTION("a flush whose cost is hidden") { cache.flush_cost.reset(); }
  SECTION("too few samples") { cache.write_cost.reset(); }
  advice::classify(cache);
  CHECK(cache.behaviour == unknown);
  CHECK(judged(mounted("ext4"), cache).durability.verdict == Verdict::unverified);
}

TEST_CASE("only a platter hides a short pause and rounds up a long one", "[durability]") {
  const auto [what, after_short, after_long, platter] =
      GENERATE(table<std::string, double, double, bool>({
          {"a platter", 1.0, 2.0, true},
          {"a fixed delay", 1.4, 2.4, false},
          {"a limit on operations a second", 1.0, 1.41, false},
      }));
  CAPTURE(what);
  const Micros turn = 8333us;
  CacheResult cache = timed_cache(turn, 10us);
  cache.paced_writes = {
      {0us, turn}, {0.4 * turn, after_short * turn}, {1.4 * turn, after_long * turn}};
  advice::classify(cache);
  CHECK(cache.rpm == (platter ? std::optional(7200.0) : std::nullopt));
  CHECK(judged(mounted("xfs"), cache).durability.verdict ==
        (platter ? Verdict::consistent : Verdict::unverified));
}

TEST_CASE("scheduler ticks do not pass for a platter at 15,000 rpm", "[durability]") {
  const Micros sync = GENERATE(20us, 3900us);
  CacheResult cache = timed_cache(3950us, sync);
  cache.paced_writes = {{0us, 3990us}, {1580us, 4010us}, {5530us, 8020us}};
  advice::classify(cache);
  CHECK(cache.behaviour == (sync < 1ms ? CacheBehaviour::none : CacheBehaviour::unknown));
}

TEST_CASE("ticks of a millisecond do not pass for a platter at 10,000 rpm", "[durability]") {
  CacheResult cache = timed_cache(5950us, 1ms);
  cache.paced_writes = {{0us, 5990us}, {2400us, 6010us}, {8400us, 12020us}};
  advice::classify(cache);
  CHECK(cache.behaviour == CacheBehaviour::unknown);
}

TEST_CASE("one leaf's platter does not speak for another leaf", "[durability]") {
  CacheResult cache = timed_cache(8333us, 10us);
  cache.paced_writes = {{0us, 8333us}, {3333us, 8333us}, {11666us, 16666us}};
  cache.quickest_leaf_write = GENERATE(30us, 8000us);
  advice::classify(cache);
  CHECK((cache.behaviour == CacheBehaviour::none) == (cache.quickest_leaf_write > 1ms));
}

TEST_CASE("instance storage is critical only if the data goes with it", "[durability]") {
  const auto [layout, mode, critical] =
      GENERATE(table<std::string, std::string, bool>({{"raid1", "", false},
                                                      {"raid0", "", true},
                                                      {"cache", "writethrough", false},
                                                      {"cache", "writeback", true}}));
  Target target = mounted("ext4");
  target.devices = {{.name = "top",
                     .kind = "lvm",
                     .members = {"local", "volume"},
                     .layout = layout,
                     .mode = mode,
                     .origin = "volume"},
                    {.name = "local", .kind = "nvme", .leaf = true, .ephemeral = true},
                    {.name = "volume", .kind = "nvme", .leaf = true}};
  const Report report = judged(target);
  CHECK(found(report, "instance_storage"));
  CHECK((report.findings.front().severity == Severity::critical) == critical);
}

TEST_CASE("DRBD and Ceph are named, with their risk", "[durability]") {
  Target target = mounted("ext4");
  target.devices = {{.name = GENERATE("drbd0", "rbd0"), .kind = "network", .leaf = true}};
  CHECK(found(judged(target), "replicated_storage"));
}

TEST_CASE("a mount's type and options limit the verdict", "[durability]") {
  using enum Verdict;
  const auto [type, option, write_cache, verdict, code] =
      GENERATE(table<std::string, std::string, std::string, Verdict, std::string>({
          {"ext4", "data=writeback", "write back", consistent, ""},
          {"ext4", "nobarrier", "write back", unsafe, "flushes_disabled"},
          {"ext3", "barrier=0", "write back", unsafe, "flushes_disabled"},
          {"f2fs", "fsync_mode=nobarrier", "write back", unsafe, "flushes_disabled"},
          {"btrfs", "nobarrier", "", suspect, "flushes_disabled"},
          {"ext4", "nobarrier", "write through", consistent, "needless_nobarrier"},
          {"ramfs", "rw", "", unsafe, "ram_backed"},
          {"vboxsf", "rw", "", unsafe, "sync_ignored"},
          {"overlay", "volatile", "", unsafe, "sync_ignored"},
          {"overlay", "fsync=volatile", "", unsafe, "sync_ignored"},
          {"cifs", "nostrictsync", "", unsafe, "sync_ignored"},
          {"cifs", "soft", "", unverified, "cifs_soft"},
          {"cifs", "hard", "", unverified, "server_may_not_sync"},
          {"ceph", "rw", "", consistent, "replicated_storage"},
          {"nfs4", "hard", "", unverified, "server_may_not_sync"},
          {"nfs", "soft", "", suspect, "nfs_soft"},
      }));
  CAPTURE(type, option, write_cache);
  const Report report = judged(mounted(type, option, write_cache));
  CHECK(report.durability.verdict == verdict);
  CHECK((report.findings.empty() ? "" : report.findings.front().code) == code);
  CHECK(report.durability.evidence.at(0).size() <= 60);
}

TEST_CASE("stubbed calls are unsafe, and dropped flags are not", "[durability]") {
  Target target = mounted("ext4");
  const SyncMethod method = GENERATE(from_range(all_values<SyncMethod>()));
  target.disabled_methods = {method};
  const Report report = judged(target);
  CHECK(report.durability.verdict ==
        (syncs_by_flag(method) ? Verdict::consistent : Verdict::unsafe));
  CHECK(found(report, syncs_by_flag(method) ? "sync_flags_dropped" : "sync_stubbed"));
}

TEST_CASE("syncs that send a write-back device no flush are unsafe", "[durability]") {
  CacheResult cache = timed_cache(30us, 0us);
  cache.flushes_per_sync = 0;
  CHECK(found(judged(mounted("xfs"), cache), "no_flush_sent"));
  CHECK(judged(mounted("xfs"), cache).durability.verdict == Verdict::unsafe);
  CHECK(judged(mounted("xfs", "rw", "write through"), cache).durability.verdict ==
        Verdict::unverified);
}

TEST_CASE("the worse of the two targets decides", "[durability]") {
  Report report = judged(mounted("ext4"));
  report.data_target = mounted("tmpfs", "rw", "");
  advice::judge_report(report);
  CHECK(report.durability.verdict == Verdict::unsafe);
  CHECK(report.durability.evidence.at(0) == "--data-dir: the files are in RAM");

  report.target = *report.data_target;
  advice::judge_report(report);
  CHECK(std::ranges::count(report.findings, "ram_backed", &Finding::code) == 1);
}

TEST_CASE("nothing is consistent without a finished cache probe in a sound run", "[durability]") {
  Report report = judged(mounted("ext4"));
  REQUIRE(report.durability.verdict == Verdict::consistent);
  SECTION("not asked for") { report.probes.cache.reset(); }
  SECTION("failed") { report.probes.cache->outcome = failed("EIO"); }
  SECTION("a later sync failed") { report.run->error = "fdatasync: EIO"; }
  advice::judge_report(report);
  CHECK(report.durability.verdict == Verdict::unverified);
}

TEST_CASE("an absorbing cache gets the power-cut commands", "[durability]") {
  Target target = mounted("ext4");
  CHECK(says(judged(target, timed_cache(20us, 5us)).findings.at(0).hint, "powercut write /wal >"));
  target.path = "/wal; $(reboot)";
  CHECK(says(judged(target, timed_cache(20us, 5us)).findings.at(0).hint, "powercut write DIR >"));
}

TEST_CASE("an import is unverified at best, and suspect if it outruns its platter",
          "[durability]") {
  const double rate = GENERATE(118.0, 1292.0);
  Report report{.recommendation = {.basis = Basis::imported}};
  report.probes.methods = MethodsResult{.results = {lone_client(SyncMethod::fdatasync, rate)}};
  advice::judge_report(report);
  CHECK(report.durability.verdict == Verdict::unverified);
  report.target.devices = {{.name = "imported", .leaf = true, .rpm = 7200}};
  advice::judge_report(report);
  CHECK(report.durability.verdict == (rate > 120 ? Verdict::suspect : Verdict::unverified));
}

TEST_CASE("group commit and dropped flags do not make a platter suspect", "[durability]") {
  Report report = judged(mounted("ext4"));
  report.run->options.rpm = 7200;
  report.target.disabled_methods = {SyncMethod::open_sync};
  MethodRow group = lone_client(SyncMethod::fdatasync, 480);
  group.workload.clients = 8;
  report.probes.methods =
      MethodsResult{.results = {group, lone_client(SyncMethod::open_sync, 90'000)}};
  advice::judge_report(report);
  CHECK(report.durability.verdict == Verdict::consistent);
}

TEST_CASE("a file system that moves each sync may beat a whole turn", "[durability]") {
  const std::string type = GENERATE("ext4", "zfs");
  Report report = judged(mounted(type), timed_cache(50us, 4ms));
  report.run->options.rpm = 7200;
  advice::judge_report(report);
  CHECK(found(report, "faster_than_platter") == (type == "ext4"));
}

TEST_CASE("the rotation probe's calibration is evidence, and a speed to be held to",
          "[durability]") {
  const bool absorbing = GENERATE(false, true);
  Report report = judged(mounted("ext4"), timed_cache(50us, absorbing ? 20us : 11ms));
  report.probes.rotation = RotationResult{.rpm = 5400};
  advice::judge_report(report);
  CHECK(says(evidence_of(report), "platter at 5,400 rpm"));
  CHECK(report.durability.verdict == (absorbing ? Verdict::suspect : Verdict::consistent));
}

TEST_CASE("a slow FUA path is named, and fdatasync kept", "[durability]") {
  Report report = judged(mounted("ext4"));
  const bool native = GENERATE(true, false);
  report.target.devices[0].fua = native;
  report.probes.methods =
      MethodsResult{.results = {lone_client(SyncMethod::fdatasync, 625),
                                lone_client(SyncMethod::open_datasync, 250, true)}};
  advice::judge_report(report);
  CHECK(found(report, "slow_fua") == native);
  CHECK(report.recommendation.wal_sync_method == SyncMethod::fdatasync);
}

TEST_CASE("a short run on a virtual disk says what it cannot see", "[durability]") {
  Report report = judged(mounted("ext4"));
  report.probes.methods = MethodsResult{.results = {lone_client(SyncMethod::fdatasync, 900)}};
  const auto warns = [&] {
    advice::judge_report(report);
    return found(report, "short_run");
  };
  CHECK_FALSE(warns());
  report.target.hypervisor = "Amazon EC2";
  CHECK(warns());
  report.run->duration = 1h;
  CHECK_FALSE(warns());
}

}  // namespace
}  // namespace walprobe::test
