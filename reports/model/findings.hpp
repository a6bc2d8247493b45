// The one table of findings. docs/findings.md is made from it.
#pragma once

#include <algorithm>

#include "reports/model/report.hpp"

namespace walprobe {

enum class Topic { run, load, durability, disk, server, workload, diagnosis, comparison, imports };
constexpr auto names_of(Topic) {
  return names("The run", "Methods and load", "Durability", "Traits of the disk",
               "The real server, existing settings and fio", "Workloads", "Diagnosing a server",
               "Comparing and summarizing", "Imports");
}

struct FindingKind {
  std::string_view code;
  Severity severity;  // The usual one.
  Topic topic;
  // In Markdown.
  std::string_view meaning;
  std::string_view cure;
};

inline constexpr auto kFindingKinds = [] {
  using enum Severity;
  return std::to_array<FindingKind>({
      {"run_failed", critical, Topic::run,
       "An I/O error, a failed sync or a full disk ended the run",
       "Check free space, the kernel log and the drive's health"},
      {"probe_failed", warning, Topic::run,
       "A probe needed more time, space or writes than the run allowed, or could not run under its "
       "settings",
       "The message names the option to change"},
      {"paused", warning, Topic::run,
       "walprobe itself was not running: stopped, frozen, or in a paused virtual machine. The disk "
       "is not blamed",
       "If you did not stop it, look for snapshots or live migration"},
      {"other_io", warning, Topic::run,
       "[Other programs kept the disk busy](qualify.md#a-run-that-is-not-alone), or a RAID was "
       "rebuilding. Only a note in a watch",
       "Run again when the disk is quiet"},
      {"live_server", warning, Topic::run, "A running PostgreSQL server uses the same drives",
       "Use [`walprobe watch`](watch.md), which adds almost no load"},
      {"unknown_value", info, Topic::run,
       "A saved report has a value that only a newer release knows. Critical if the value is a "
       "verdict, severity or method",
       "Read it with that release"},
      {"interrupted", warning, Topic::run, "A signal ended the run early",
       "Let the run finish; a lower `--time` shortens it"},
      {"raw_device", info, Topic::run,
       "The target was a [raw device](raw-devices.md); the message gives the region that was "
       "overwritten",
       "Run again on a directory once it has a file system"},
      {"fsync_off", critical, Topic::run, "The given settings have `fsync = off`",
       "Set `fsync = on` and reload"},
      {"method_skips_flush", warning, Topic::load,
       "A method is fast because it does not reach the disk",
       "Do not use it; look for a preloaded library or a sandbox"},
      {"method_relies_on_fua", warning, Topic::load,
       "The recommended method sends no flush and relies on the drive's forced unit access (FUA)",
       "Test that method with `walprobe powercut` before using it"},
      {"methods_unresolved", info, Topic::load, "Noise hid whether another method is 5% faster",
       "Keep `fdatasync`, or raise `--time`"},
      {"noisy_figures", info, Topic::load,
       "A rate's interval is wider than ±50%, or a p99's spans a factor of ten",
       "Run again on a quiet host, or raise `--time`"},
      {"cannot_keep_up", warning, Topic::load,
       "The disk completed under 90% of the commits requested, and stalls do not explain the "
       "backlog. Only a note with `--workload`",
       "Set `--rate` to the real peak; if it still lags, use a faster disk"},
      {"commit_stall", warning, Topic::load,
       "A synced write took at least 100 ms and four times its usual time, in any probe; or a "
       "commit at a fixed rate waited 100 ms. `watch` gives one finding for each cause",
       "Give the WAL a disk of its own; look for throttling"},
      {"slow_disk", warning, Topic::load,
       "In a watch, the disk was steadily slow, overloaded or pinned at a cap, or most commits "
       "took "
       "over 20 ms",
       "`walprobe diagnose` says what the server asks of it"},
      {"too_few_samples", info, Topic::load, "A row has too few commits for a p99",
       "Raise `--time` or `--rate`"},
      {"load_not_measured", warning, Topic::load, "One kind of load could not be run",
       "Fix the reason given and run again"},
      {"small_checkpoint", info, Topic::load, "The checkpoint was under half its planned size",
       "Raise `--time` and `--max-size`"},
      {"slowdown", warning, Topic::load,
       "Under `sustained` the commit rate fell by a third or more and stayed down",
       "Plan for the lower rate; look for burst credits, an SSD cache or throttling"},
      {"write_limit_reached", info, Topic::load, "`sustained` stopped at its cap on bytes written",
       "Raise `--max-write`"},
      {"ram_backed", critical, Topic::durability,
       "tmpfs, ramfs, zram, a RAM disk, or a loop device over one. Best verdict: `unsafe`",
       "Choose a directory on a disk"},
      {"sync_stubbed", critical, Topic::durability,
       "eatmydata, nosync or a seccomp filter answers `fsync` or `fdatasync`. Best verdict: "
       "`unsafe`",
       "Remove the library or the filter, for the server too"},
      {"sync_ignored", critical, Topic::durability,
       "A volatile overlay, a ZFS dataset or volume with `sync=disabled`, CIFS `nostrictsync` or a "
       "VirtualBox shared folder. Best verdict: `unsafe`",
       "Remove the option, or use a real volume"},
      {"flushes_disabled", critical, Topic::durability,
       "`nobarrier` or ZFS `nocacheflush` over a write-back cache. Best verdict: `unsafe`; "
       "`suspect` if the disk cannot be seen, or an NVMe drive's cache setting cannot be read",
       "Remove the option"},
      {"cache_overridden", critical, Topic::durability,
       "The kernel was told `write through` for a device that needs flushes. Best verdict: "
       "`unsafe`; `suspect` if the drive's cache setting dates from the last device scan",
       "Write `write back` to `queue/write_cache`, and remove what changed it"},
      {"no_flush_sent", critical, Topic::durability,
       "Syncs were timed, and a write-back device counted no flush. Best verdict: `unsafe`",
       "Look for a library, sandbox, option or layer that drops them"},
      {"call_missing", critical, Topic::durability,
       "A system call that PostgreSQL makes is not implemented or not allowed. PostgreSQL "
       "tolerates ENOSYS from `sync_file_range`, and EINVAL or EBADF from a directory's `fsync`. "
       "Those cases are only warnings. Best verdict: `unsafe` for a file's sync; unaffected by "
       "`sync_file_range`; otherwise `unverified`",
       "Use a local Linux file system, or allow the call"},
      {"faster_than_platter", critical, Topic::durability,
       "One block is synced more often than the platter turns. Best verdict: `suspect`",
       "Check the controller's battery, or turn the drive's cache off; then run the power-cut "
       "test"},
      {"nfs_soft", critical, Topic::durability,
       "NFS is mounted `soft` or `softerr`. Best verdict: `suspect`", "Mount it `hard`"},
      {"instance_storage", critical, Topic::durability,
       "A cloud machine's local disk, erased when the machine stops. Only a warning if it is one "
       "side of a mirror or a write-through cache. Best verdict: `unverified`",
       "Use a persistent volume, or a synchronous standby"},
      {"server_may_not_sync", warning, Topic::durability,
       "NFS or CIFS: a client cannot see an `async` export or `strict sync = no`. Best verdict: "
       "`unverified`",
       "Check the setting on the server"},
      {"power_cut_advised", warning, Topic::durability,
       "Timing could not show whether commits survive a power cut",
       "Run the [power-cut test](powercut.md), several times"},
      {"sync_flags_dropped", warning, Topic::durability,
       "`O_DSYNC` or `O_SYNC` is lost when a file is opened, so those methods cannot win",
       "Use `fdatasync`; look in `LD_PRELOAD`"},
      {"flush_not_offered", warning, Topic::durability,
       "A virtio disk's host takes no flushes, which is Firecracker's unsafe default",
       "Check the disk's cache mode on the host"},
      {"desktop_hypervisor", warning, Topic::durability,
       "VirtualBox, Docker Desktop or WSL may drop flushes",
       "Set `IgnoreFlush` to 0, or use a Linux host"},
      {"usb_bridge", warning, Topic::durability, "A USB bridge may hide the drive's cache",
       "Attach the drive directly, or run the power-cut test"},
      {"cache_layer", warning, Topic::durability,
       "dm-cache, dm-writecache or bcache holds commits on the cache's drive. Only a note if the "
       "cache is write-through",
       "Mirror that drive, or use writethrough mode"},
      {"raid_write_hole", warning, Topic::durability,
       "RAID 4, 5 or 6 with no journal: a power cut and then a lost drive can corrupt old data",
       "Use RAID 1 or 10, or add a write journal"},
      {"thin_pool", info, Topic::durability,
       "Writes stall and then fail when the pool fills. Only root sees how full it is. A warning "
       "from 80% full",
       "Watch `lvs`, and extend the pool in time"},
      {"replicated_storage", info, Topic::durability,
       "DRBD or Ceph, whose settings decide what a sync means",
       "Check for protocol C and disk flushes, or `min_size` 2"},
      {"cifs_soft", warning, Topic::durability,
       "CIFS is mounted `soft`, so a slow server turns into failed writes", "Mount it `hard`"},
      {"needless_nobarrier", warning, Topic::durability,
       "`nobarrier` over a disk that asks for no flushes", "Remove the option: it gains nothing"},
      {"no_journal", warning, Topic::durability, "ext4 without a journal", "`tune2fs -j`"},
      {"zfs_sync_unknown", warning, Topic::durability, "`zfs get sync` could not be run",
       "Run it on the host"},
      {"overlay_storage", warning, Topic::durability,
       "The directory is on an overlay, as a container's own files are",
       "Measure the volume that will hold the WAL"},
      {"stack_hidden", info, Topic::durability,
       "sysfs, a backing file or an upper directory is out of reach; or few flushes get through a "
       "layer that walprobe does not know",
       "Run walprobe on the host"},
      {"direct_io_refused", info, Topic::disk, "The file system refuses `O_DIRECT`",
       "None needed: the server's WAL is buffered by default"},
      {"direct_io_buffered", info, Topic::disk, "`O_DIRECT` is accepted and has no effect",
       "None needed"},
      {"direct_io_coarse", info, Topic::disk,
       "Direct writes need more alignment than a WAL page has", "Keep the WAL buffered"},
      {"io_limit", warning, Topic::disk,
       "A cgroup caps walprobe's reads or writes on a device of the stack",
       "If the server will not run under that cap, measure outside it"},
      {"slow_fua", info, Topic::disk,
       "Direct `O_DSYNC` writes take 1.5 times as long as `fdatasync`, or more",
       "Keep `fdatasync`"},
      {"short_run", info, Topic::disk, "A virtual or network disk may have run on burst credits",
       "`--probe sustained --time 1h`"},
      {"server_cpu_bound", info, Topic::server,
       "Syncs are so fast that PostgreSQL's own work is the limit; walprobe's own figure is the "
       "most that the disk allows",
       "Plan with the server's figure"},
      {"engine_server_differ", info, Topic::server,
       "walprobe's own figure and the real server's differ by more than 10%, beyond noise",
       "Plan with the server's figure; run again on a quiet host"},
      {"server_overrules_engine", info, Topic::server,
       "Without the real server, walprobe would have recommended another method",
       "Follow the server; raise `--time` to narrow the noise"},
      {"wal_elsewhere", warning, Topic::server,
       "The WAL of the `--settings-from` cluster is on another device",
       "Measure a directory on the WAL's file system"},
      {"fio_disagrees", warning, Topic::server,
       "fio timed the same calls differently, beyond noise",
       "Run again on a quiet disk; trust neither until they agree"},
      {"no_whole_checkpoint", warning, Topic::workload,
       "The capture saw no checkpoint from start to end, so WAL and page writes may be far off",
       "Capture for two checkpoint intervals"},
      {"capture_gaps", warning, Topic::workload,
       "Samples were missed, or the server restarted or reset its statistics",
       "Capture again if the peak fell in a gap"},
      {"log_unread", warning, Topic::workload,
       "The log is translated, has checkpoint lines that could not be read, or has more than a "
       "year's worth of them",
       "Set `lc_messages = 'C'`; give the files as the server wrote them"},
      {"aurora", warning, Topic::workload,
       "The server is Amazon Aurora, which counts no WAL and no page writes",
       "Add `wal_bytes_per_second` to the file, or capture the same load on PostgreSQL"},
      {"rate_unknown", warning, Topic::workload,
       "The commit rate or the WAL rate could not be determined",
       "Give `--rate`, more of the log, or a busier time"},
      {"reads_may_be_cached", warning, Topic::workload,
       "From another host, reads that reach the disk cannot be told from hits in the kernel's "
       "cache",
       "Capture on the server's host"},
      {"bursts_may_merge", warning, Topic::workload,
       "From another host, the pages that vacuum and bulk loads write cannot be seen to be "
       "neighbours",
       "Capture on the server's host"},
      {"commits_uncertain", warning, Topic::workload,
       "There were many more transaction ids than the WAL's syncs can explain",
       "Set `commits_per_second` if you know it"},
      {"work_unreported", info, Topic::workload,
       "A long statement had not yet reported its work, so its page writes are an estimate",
       "Capture without it, if it is no part of the peak"},
      {"poor_fit", warning, Topic::workload,
       "The played database's page writes are over a quarter off the captured ones",
       "Capture a steady peak, for two checkpoint intervals"},
      {"late_writeback", warning, Topic::workload,
       "This kernel keeps pages dirty for longer than usual, so the workload's bursts are larger",
       "Set `vm.dirty_expire_centisecs` to 3000"},
      {"not_confirmed", warning, Topic::workload,
       "No long step confirmed the capacity, so the disk is not called enough",
       "Leave out `--time` and `--max-write`"},
      {"asynchronous_commits", warning, Topic::workload,
       "The server has `synchronous_commit` off, but each replayed commit waits for the disk",
       "Read the capacity as that of durable commits"},
      {"no_page_images", warning, Topic::workload,
       "The server has `full_page_writes` off, so it wrote less WAL than most disks need",
       "Capture again with it on"},
      {"long_checkpoint_sync", warning, Topic::workload,
       "A checkpoint's sync phase took a second or more",
       "Keep `checkpoint_flush_after` above 0; lower `vm.dirty_background_bytes`"},
      {"growth_not_replayed", warning, Topic::workload,
       "The workload does not show how fast its tables grow. If it is mostly inserts, the capacity "
       "may be much too high",
       "Capture with `--dbname`, or give `new_pages_per_second`"},
      {"reads_not_replayed", warning, Topic::workload,
       "The workload is from a log, which shows no reads. No disk is called enough for it",
       "Capture with `--dbname`, or give `page_reads_per_second`"},
      {"locks_would_miss", warning, Topic::workload,
       "The sync is so slow that a commit that waits for a row lock misses the target. Such a disk "
       "gets no yes",
       "Use a disk with a quicker sync, or raise `--target-p99`"},
      {"long_restart", warning, Topic::workload,
       "A restart after a crash may outlast pg_ctl's 60 s. A supervisor that gives up on it starts "
       "it again for ever",
       "Raise the supervisor's start timeout, or use `--max-recovery` for settings that shorten "
       "it"},
      {"restart_over_limit", warning, Topic::workload,
       "No checkpoint settings keep a restart surely within `--max-recovery`",
       "Use a faster disk, or fail over to a standby"},
      {"restart_assumed", info, Topic::workload,
       "The restart rests on an assumed speed of replay, or number of files",
       "Give `redo_bytes_per_cpu_second` and `data_files` in the workload"},
      {"workload_simplified", info, Topic::workload,
       "A replay has no row locks, query time or replication", "Leave headroom for them"},
      {"sessions_hidden", warning, Topic::diagnosis,
       "The role may not see what other roles' sessions wait for", "`GRANT pg_monitor`"},
      {"cached_reads", info, Topic::diagnosis,
       "The kernel's cache answered the reads, so their time counts as CPU", "None needed"},
      {"damage", critical, Topic::diagnosis,
       "The log tells of an invalid page, a short file or a missing checkpoint record",
       "Copy the directory before anything else"},
      {"io_error", critical, Topic::diagnosis,
       "The log tells of an I/O error, or of a file system that became read-only",
       "Copy the directory; then check the kernel log and the drive"},
      {"disk_full", critical, Topic::diagnosis, "The log tells of a full disk or quota",
       "Free space, but never delete files in `pg_wal`"},
      {"panic", critical, Topic::diagnosis, "The log has a PANIC", "Fix what it names"},
      {"crash_recovery", warning, Topic::diagnosis, "The server recovered from a crash",
       "Find why it stopped; see that no start-up timeout is shorter than the recovery"},
      {"checkpoint_overran", warning, Topic::diagnosis,
       "A checkpoint took longer than `checkpoint_timeout`",
       "See with `walprobe watch` what else uses the disk"},
      {"checkpoints_forced", warning, Topic::diagnosis, "The size of the WAL forced checkpoints",
       "Raise `max_wal_size`"},
      {"syncs_slow_daily", warning, Topic::diagnosis,
       "70% of the time in long sync phases fell in the same two hours, on three days or more",
       "Look for a job at that hour"},
      {"syncs_growing", warning, Topic::diagnosis,
       "The median sync phase has doubled from the log's first third to its last, and is over a "
       "second",
       "Look for a growing load, an ageing disk or spent credits"},
      {"syncs_may_be_off", warning, Topic::diagnosis,
       "Most checkpoints of 1,000 pages or more synced in 0.000 s, or synced no file",
       "Check that `fsync = on`; test the disk with `walprobe run`"},
      {"write_is_pacing", info, Topic::diagnosis,
       "A long `write=` is the checkpoint spreading its writes out", "None needed"},
      {"durability_worse", critical, Topic::comparison,
       "The new report's durability verdict is worse than the old one's. Only a warning if it is "
       "now `unverified`",
       "Read the new report's evidence"},
      {"incomplete_report", critical, Topic::comparison,
       "The new report is incomplete. Only a warning if the old one is too", "Run it again"},
      {"sudden_speedup", warning, Topic::comparison,
       "Syncs became at least 1.8 times as fast, as they do when a layer stops passing flushes on",
       "Check cache modes and mount options, and run the power-cut test"},
      {"slower_but_safer", info, Topic::comparison, "The disk got slower as its verdict improved",
       "Keep the new report as the baseline"},
      {"busy_host", warning, Topic::comparison,
       "Other programs used over 40% of the CPU during the run, or were using the CPU during the "
       "slower of two compared runs",
       "Measure again on a quiet machine"},
      {"unlike_workloads", warning, Topic::comparison,
       "The reports ran different workloads, so some figures were not compared",
       "Give every run the same options"},
      {"advice_differs", warning, Topic::comparison,
       "The reports give no one exact value for a setting, so `summarize` leaves it out",
       "Set it on each host, from that host's report"},
      {"unlike_settings", warning, Topic::comparison,
       "A PostgreSQL setting differs between the runs", "Give both the same settings"},
      {"import_sync_is_free", critical, Topic::imports,
       "A sync took under 5 µs, or added almost nothing to a write",
       "`walprobe run` on that directory can tell why"},
      {"import_descriptor_ignored", critical, Topic::imports,
       "`fsync` was far faster through a file descriptor that had not done the write",
       "Run the power-cut test on that file system"},
      {"import_other_system", warning, Topic::imports, "The output is from macOS or Windows",
       "Do not choose a Linux server's settings from it"},
      {"import_unstable", warning, Topic::imports, "Rows that should agree do not",
       "Trust no single row; use `walprobe run`"},
      {"import_incomplete", warning, Topic::imports, "The output is cut short, or the tool died",
       "Paste all of it, or use `walprobe run`"},
      {"import_sections_missing", info, Topic::imports, "Some of the five sections are absent",
       "Paste all of it"},
      {"import_no_sync_latency", warning, Topic::imports,
       "fio's times lack the sync or the p99, or do not account for its rate",
       "Use fio 3.5 or later with `--ioengine=sync`"},
      {"import_times_added", info, Topic::imports,
       "The p99 is the sum of the write's and the sync's", "Use `--direct=0` for an exact one"},
      {"import_several_clients", info, Topic::imports, "fio had several writes in flight at once",
       "Use `--numjobs=1 --iodepth=1`"},
      {"import_unlike_server", info, Topic::imports,
       "The `open_*` rows were not written as the server writes",
       "Rank the methods with `walprobe run`"},
      {"import_means_only", info, Topic::imports,
       "Averages cannot show noise, tail latency or durability", "Use `walprobe run`"},
  });
}();

// A code that is not in the table does not compile.
struct FindingCode {
  consteval FindingCode(const char* code)
      : kind(*std::ranges::find(kFindingKinds, std::string_view(code), &FindingKind::code)) {}
  FindingKind kind;
};

inline Finding raised(FindingCode code, std::string message, std::string hint) {
  return {std::string(code.kind.code), code.kind.severity, std::move(message), std::move(hint)};
}

}  // namespace walprobe
