// Whether a cluster can live on the volume, and what to do if it cannot.
#include <fmt/format.h>

#include "reports/advice/rules.hpp"
#include "reports/model/findings.hpp"

namespace walprobe::advice {
namespace {

constexpr const char* kUseALinuxVolume = "use a volume with ext4 or XFS";

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> some) {
  return std::ranges::count(some, text) > 0;
}

std::string cure_for_ownership(const std::string& type) {
  if (is_one_of(type, {"cifs", "smb3"}))
    return "mount it with uid= the server's user, dir_mode=0700 and file_mode=0600";
  if (is_one_of(type, {"exfat", "vfat", "ntfs", "ntfs3", "fuseblk"}))
    return "mount it with uid= the server's user and umask=077, or use ext4 or XFS";
  if (is_one_of(type, {"9p", "drvfs", "virtiofs", "vboxsf", "fakeowner", "fuse.grpcfuse"}))
    return "use a disk inside the virtual machine, not a shared folder; under WSL, mount with "
           "metadata";
  if (type.starts_with("nfs"))
    return "on the NFS server, give the directory to the server's user, and remove all_squash";
  if (type.starts_with("fuse"))
    return "mount it with allow_other, and without options that force the owner or the mode";
  return std::string("let the server's user own and chmod the directory, or ") + kUseALinuxVolume;
}

std::string cure_for_staleness(const std::string& type) {
  if (type == "fuse.glusterfs") return "turn off the volume's write-behind and stat-prefetch";
  if (is_one_of(type, {"cifs", "smb3"})) return "mount it with cache=strict and actimeo=0";
  return std::string("turn off the file system's own caching, or ") + kUseALinuxVolume;
}

std::string cure_for(const FilesystemCheck& check, const std::string& type) {
  if (check.name == "room") return "free some space, or use a larger volume";
  if (is_one_of(check.name, {"chown", "owner", "chmod", "mode", "mkdir", "creating_a_file"}))
    return cure_for_ownership(type) +
           (check.name == "chown" ? ". If the server has another user, name it with --user" : "");
  if (check.name.starts_with("new_")) return cure_for_staleness(type);
  if (check.name == "symlink")
    return "mount the WAL's volume at pg_wal, or put the data on ext4 or XFS";
  return std::string(kUseALinuxVolume) + ", and allow the call in any sandbox";
}

// If a cluster lies on the volume already, what it fills now is room for it too.
std::optional<std::uint64_t> room_for_cluster(const Report& report, const os::Room& room) {
  const bool is_there = report.run && (!report.run->live_servers.empty() ||
                                       (report.run->cluster && report.run->cluster->wal_on_target));
  return is_there ? room.size_bytes : room.free_bytes;
}

void add_wal_room_finding(const Report& report, const os::Room& room, Findings& findings) {
  const auto bytes = room_for_cluster(report, room);
  if (!report.run || !bytes || *bytes >= report.run->settings.max_wal_bytes) return;
  findings.push_back(
      raised("volume_too_small",
             fmt::format("max_wal_size lets the WAL grow to {}, but there is room for only {}",
                         format_size(report.run->settings.max_wal_bytes), format_size(*bytes)),
             "use a larger volume, or lower max_wal_size: a full WAL volume stops the server"));
}

}  // namespace

void judge_filesystem(Report& report) {
  if (if_ok(report.probes.filesystem) == nullptr) return;
  FilesystemResult& result = *report.probes.filesystem;
  result.holds_a_cluster = first_obstacle(report) == nullptr;
  for (FilesystemCheck& check : result.checks) {
    if (!check.stops_the_server() || !check.cure.empty()) continue;
    const bool of_data = check.in_data_directory && report.data_target;
    check.cure = cure_for(check, (of_data ? *report.data_target : report.target).filesystem.type);
    if (of_data) check.detail.insert(0, "--data-dir: ");
  }
}

std::optional<std::string> lack_of_room(const Report& report, const DatabaseModel& workload) {
  if (!report.run || !report.run->workload) return std::nullopt;
  const FilesystemResult& result = *report.probes.filesystem;
  const Settings& settings = report.run->settings;
  const double data = report.run->workload->data_bytes.value_or(0);
  const double wal =
      std::min(static_cast<double>(settings.max_wal_bytes),
               max_wal_bytes_for(
                   workload.wal_bytes_per_second * workload.checkpoint_interval.count(), settings));
  const auto lack = [&](const os::Room& room, double needed,
                        const char* what) -> std::optional<std::string> {
    const auto bytes = room_for_cluster(report, room);
    if (!bytes || static_cast<double>(*bytes) >= needed) return std::nullopt;
    return fmt::format("your {} would take {}, and there is room for only {}", what,
                       format_size(static_cast<std::uint64_t>(needed)), format_size(*bytes));
  };
  if (!result.data_room) return lack(result.room, data + wal, data > 0 ? "data and WAL" : "WAL");
  const auto for_data = lack(*result.data_room, data, "data");
  return for_data ? for_data : lack(result.room, wal, "WAL");
}

void add_filesystem_findings(const Report& report, Findings& findings) {
  const FilesystemResult* result = if_ok(report.probes.filesystem);
  if (result == nullptr) return;
  std::vector<std::string> tolerated;
  for (const FilesystemCheck& check : result->checks) {
    if (check.stops_the_server())
      findings.push_back(raised("cannot_hold_a_cluster", check.detail, check.cure));
    if (check.tolerated) tolerated.push_back(check.detail);
  }
  if (first_obstacle(report) != nullptr) return;
  if (!tolerated.empty())
    findings.push_back(
        raised("filesystem_quirk", join(tolerated, "; "), "nothing to do: PostgreSQL still works"));
  add_wal_room_finding(report, result->room, findings);
}

}  // namespace walprobe::advice
