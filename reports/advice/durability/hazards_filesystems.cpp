// File systems, and options of theirs, under which a sync is not what it seems.
#include <fmt/core.h>

#include <algorithm>

#include "reports/advice/durability/hazards.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

std::string place_of(const Filesystem& filesystem) {
  return filesystem.type + (filesystem.mount_point ? " at " + *filesystem.mount_point : "");
}

std::optional<std::string> first_option(const Filesystem& filesystem,
                                        std::initializer_list<const char*> options) {
  for (const char* option : options) {
    if (filesystem.has_option(option)) return option;
  }
  return std::nullopt;
}

Hazard ignored_syncs(const std::string& where, const std::string& cure) {
  return {raised("sync_ignored", where + " answers a sync without storing anything", cure),
          Verdict::unsafe, "the file system ignores syncs"};
}

void add_ignored_sync_hazard(const Filesystem& filesystem, Hazards& hazards) {
  const std::string& type = filesystem.type;
  const std::string place = place_of(filesystem);
  if (type == "tmpfs" || type == "ramfs" || type == "devtmpfs" || type == "rootfs") {
    hazards.push_back(
        {raised("ram_backed", "the data is on " + place + ", in RAM: a reboot loses all of it",
                "choose a directory on a disk"),
         Verdict::unsafe, "the files are in RAM"});
  } else if (type == "overlay" && first_option(filesystem, {"volatile", "fsync=volatile"})) {
    hazards.push_back(ignored_syncs("the volatile " + place,
                                    "put the WAL on a volume or bind mount, outside the overlay"));
  } else if (type == "zfs" && filesystem.has_option("sync=disabled")) {
    hazards.push_back(
        ignored_syncs("with sync=disabled, " + place,
                      "zfs set sync=standard " + filesystem.source.value_or("DATASET")));
  } else if ((type == "cifs" || type == "smb3") && filesystem.has_option("nostrictsync")) {
    hazards.push_back(
        ignored_syncs("with nostrictsync, " + place, "mount it without nostrictsync"));
  } else if (type == "vboxsf") {
    hazards.push_back(ignored_syncs(place, "use a virtual disk and not a shared folder"));
  }
}

void add_barrier_hazard(const Target& target, const Filesystem& filesystem, Hazards& hazards) {
  const auto option = first_option(filesystem, {"nobarrier", "barrier=0", "fsync_mode=nobarrier",
                                                "zil_nocacheflush", "zfs_nocacheflush"});
  if (!option) return;
  const std::string cause =
      fmt::format("{} has {}, so a sync sends no flush", place_of(filesystem), *option);
  const std::string cure = filesystem.type == "zfs"
                               ? "set that module parameter to 0"
                               : "remount without that option, and take it out of /etc/fstab";
  // dm and md claim a cache whatever is beneath them. A loop device has one: its file's page cache.
  const bool above_loops = &filesystem == &target.storing_filesystem();
  const auto cached = std::ranges::find_if(target.devices, [&](const Device& device) {
    return device.gets_flushes() && !device.has_cache_off() &&
           (device.leaf || (above_loops && device.kind == "loop"));
  });
  const auto leaves = target.leaves();
  if (cached != target.devices.end() && cached->leaf &&
      std::ranges::all_of(leaves, &Device::may_have_cache_off)) {
    hazards.push_back({raised("flushes_disabled",
                              fmt::format("{}, and {} has a volatile cache. Such a cache is nearly "
                                          "always on, but only root can check",
                                          cause, cached->name),
                              cure),
                       Verdict::suspect, *option + " over a cache that is probably on"});
  } else if (cached != target.devices.end()) {
    hazards.push_back(
        {raised("flushes_disabled",
                fmt::format("{}, and {} has a write-back cache", cause, cached->name), cure),
         Verdict::unsafe, *option + " over a write-back cache"});
  } else if (leaves.empty() || !std::ranges::all_of(leaves, [](const Device* leaf) {
               return leaf->gets_no_flushes() || leaf->has_cache_off();
             })) {
    hazards.push_back(
        {raised("flushes_disabled",
                cause + ", and walprobe cannot see whether the disk needs flushes", cure),
         Verdict::suspect, *option + " over a disk that cannot be seen"});
  } else {
    hazards.push_back({raised("needless_nobarrier",
                              cause + "; this disk needs no flushes, so the option gains nothing, "
                                      "and it would risk data on a disk that does",
                              cure)});
  }
}

void add_remote_hazards(const Filesystem& filesystem, Hazards& hazards) {
  const bool nfs = filesystem.type == "nfs" || filesystem.type == "nfs4";
  if (const auto option = nfs ? first_option(filesystem, {"soft", "softerr"}) : std::nullopt) {
    hazards.push_back(
        {raised("nfs_soft",
                fmt::format("{} is mounted {}: a slow server turns into failed writes, and "
                            "PostgreSQL stops with a PANIC",
                            place_of(filesystem), *option),
                "mount it with `hard`"),
         Verdict::suspect, "a soft NFS mount can give up on writes"});
  }
  if ((filesystem.type == "cifs" || filesystem.type == "smb3") && filesystem.has_option("soft")) {
    hazards.push_back(
        {raised("cifs_soft",
                place_of(filesystem) + " is mounted soft, as it is by default: a slow server turns "
                                       "into failed writes, and PostgreSQL stops with a PANIC",
                "mount it with `hard`")});
  }
  if (filesystem.type == "ceph") hazards.push_back(ceph_hazard(place_of(filesystem)));
  if (nfs || filesystem.type == "cifs" || filesystem.type == "smb3") {
    const std::string setting = nfs ? "an `async` export" : "Samba's `strict sync = no`";
    hazards.push_back(
        {raised(
             "server_may_not_sync",
             setting + " answers syncs before it stores anything, and cannot be seen from a client",
             nfs ? "on the server, check that `exportfs -v` says sync"
                 : "on the server, check that `testparm -v` says strict sync = Yes"),
         Verdict::unverified, "the file server decides what a sync does"});
  }
}

}  // namespace

void add_filesystem_hazards(const Target& target, Hazards& hazards) {
  for (const Filesystem* filesystem : target.filesystems()) {
    add_ignored_sync_hazard(*filesystem, hazards);
    add_barrier_hazard(target, *filesystem, hazards);
    add_remote_hazards(*filesystem, hazards);
    if (filesystem->type == "zfs" && !filesystem->option_value("sync")) {
      hazards.push_back(
          {raised("zfs_sync_unknown",
                  "`zfs get sync` could not tell whether this dataset has sync=disabled",
                  "on the host, check that `zfs get sync DATASET` does not say disabled")});
    }
    if (filesystem->has_option("journal=none")) {
      hazards.push_back(
          {raised("no_journal",
                  place_of(*filesystem) +
                      " has no journal: after a crash, new and renamed files depend on fsck",
                  "add one with `tune2fs -j` while it is not mounted, or use another volume")});
    }
  }
  if (target.filesystem.type == "overlay") {
    hazards.push_back({raised("overlay_storage",
                              "this directory is on an overlay file system; in a container, its "
                              "files are deleted with the container",
                              "measure the volume or bind mount that will hold the WAL")});
  }
}

}  // namespace walprobe::advice
