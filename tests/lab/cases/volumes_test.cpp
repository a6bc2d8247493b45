// The `filesystem` probe against initdb and a real server, on volumes that can and cannot hold one.
#include <sys/stat.h>

#include <thread>

#include "os/processes/users.hpp"
#include "tests/lab/cases/machine.hpp"
#include "tests/lab/require.hpp"
#include "tests/support/server.hpp"

namespace walprobe::testing {
namespace {

struct VolumeKind {
  const char* name;
  // A shell command that mounts it on $M, and may stay in the foreground. $B is an empty directory
  // that anyone may write, $L a loop device of `mib` MiB, and $U the server's user.
  const char* mount;
  const char* failed_check = "";  // As the server's user.
  std::uint64_t mib = 320;
  bool is_planted = false;  // A server may well get through a short load.
};

constexpr auto kVolumeKinds = std::to_array<VolumeKind>({
    {"ext4", "mkfs.ext4 -q $L && mount $L $M && chmod 777 $M"},
    {"xfs", "mkfs.xfs -q $L && mount $L $M && chmod 777 $M"},
    {"btrfs", "mkfs.btrfs -q $L && mount $L $M && chmod 777 $M"},
    {"overlay",
     "mkdir -m 777 $B/l $B/u $B/w && mount -t overlay -o lowerdir=$B/l,upperdir=$B/u,workdir=$B/w "
     "none $M"},
    {"ext2", "mkfs.ext2 -q $L && mount $L $M && chmod 777 $M"},
    {"ext4 of 100 MB", "mkfs.ext4 -q $L && mount $L $M && chmod 777 $M", "", 100},
    {"ext4 of 40 MB", "mkfs.ext4 -q $L && mount $L $M && chmod 777 $M", "room", 40},
    {"ext4 of 8 MB", "mkfs.ext4 -q $L && mount $L $M && chmod 777 $M", "room", 8},
    {"ext4 with few inodes", "mkfs.ext4 -q -N 64 $L && mount $L $M && chmod 777 $M", "room"},
    {"exfat", "mkfs.exfat $L && exec mount.exfat-fuse -d $L $M", "owner"},
    {"exfat of the user's", "mkfs.exfat $L && exec mount.exfat-fuse -d -o uid=$U $L $M", "mode"},
    {"private exfat", "mkfs.exfat $L && exec mount.exfat-fuse -d -o uid=$U,umask=077 $L $M"},
    {"bindfs", "exec bindfs -f $B $M"},
    {"owner forced to root", "exec bindfs -f -u root -p a+rwX $B $M", "owner"},
    {"closed to its maker", "exec bindfs -f -u root $B $M", "owner"},
    {"owner forced to the user", "exec bindfs -f -u $U $B $M"},
    {"mode forced to 0777", "exec bindfs -f --perms=0777 $B $M", "mode"},
    {"mode forced to 0750", "exec bindfs -f -u $U --perms=0750 $B $M"},
    {"chmod denied", "exec bindfs -f --chmod-deny $B $M", "chmod"},
    {"chmod ignored", "exec bindfs -f --chmod-ignore $B $M"},
    {"chown denied", "exec bindfs -f --chown-deny $B $M"},
    {"rename denied", "exec bindfs -f --rename-deny $B $M", "rename"},
    {"no links and no fallocate", "exec $F none $B $M"},
    {"stale sizes", "exec $F stale_size $B $M", "truncate new_size", 320, true},
    {"stale bytes", "exec $F stale_bytes $B $M", "new_bytes", 320, true},
    {"late names", "exec $F late_name $B $M", "new_name", 320, true},
    {"no rename while open", "exec $F busy_rename $B $M", "rename_while_open", 320, true},
    {"no unlink while open", "exec $F busy_unlink $B $M", "unlink_while_open", 320, true},
    {"truncate does nothing", "exec $F idle_truncate $B $M", "truncate", 320, true},
});

std::string server_user_id() { return std::to_string(os::find_user("postgres").value().uid); }

Arguments as_server_user(Arguments command) {
  command.insert(command.begin(),
                 {"setpriv", "--reuid", "postgres", "--regid", "postgres", "--clear-groups"});
  return command;
}

class Volume {
 public:
  explicit Volume(const VolumeKind& kind) {
    write_file(files_ / "image", "");
    std::filesystem::resize_file(files_ / "image", kind.mib * kMiB);
    loop_.emplace(files_ / "image", 512);
    std::filesystem::create_directory(files_ / "backing");
    std::filesystem::permissions(files_ / "backing", std::filesystem::perms::all);
    const dev_t unmounted = device_of(path());
    mounter_.emplace(Arguments{"env", "M=" + path(), "B=" + files_ / "backing",
                               "L=" + loop_->path().string(), "U=" + server_user_id(),
                               "F=" + built_program("faulty_volume"), "sh", "-c",
                               std::string("exec >/dev/null 2>&1; ") + kind.mount});
    if (!contains(kind.mount, "exec ")) REQUIRE(mounter_->wait().status == 0);
    for (int tries = 0; device_of(path()) == unmounted; ++tries) {
      REQUIRE(tries < 2000);
      std::this_thread::sleep_for(10ms);
    }
  }
  explicit Volume(std::string_view name)
      : Volume(*std::ranges::find(kVolumeKinds, name, &VolumeKind::name)) {}

  std::string path() const { return point_.path(); }

 private:
  static dev_t device_of(const std::string& path) {
    struct stat status{};
    REQUIRE(::stat(path.c_str(), &status) == 0);
    return status.st_dev;
  }

  TempDirectory files_;
  std::optional<lab::LoopDevice> loop_;
  std::optional<Running> mounter_;
  lab::MountPoint point_;
};

class Prober {
 public:
  Finished run(Who who, const std::string& path, const Arguments& more) const {
    Arguments command{walprobe_, "run", path, "--quiet"};
    command.insert(command.end(), more.begin(), more.end());
    return run_program(who == Who::root ? command : as_server_user(command));
  }
  Finished try_volume(Who who, const std::string& path) const {
    return run(who, path, {"--probe", "filesystem", "--format", "json"});
  }

 private:
  TempDirectory home_;
  std::string walprobe_ = public_copy_of_walprobe(home_);
};

std::vector<std::string> obstacles_in(const Report& report) {
  std::vector<std::string> names;
  for (const FilesystemCheck& check : report.probes.filesystem.value().checks) {
    if (check.stops_the_server()) names.push_back(check.name);
  }
  return names;
}

Finished try_server(const Arguments& directories) {
  Arguments command{"timeout", "120", "bash", "-s", test_installation().bindir};
  command.insert(command.end(), directories.begin(), directories.end());
  return run_program(as_server_user(command),
                     read_file(source_directory() / "tests/lab/try_server"));
}

TEST_CASE("a volume is refused for its own fault, as root or not", "[volumes][untimed]") {
  REQUIRE_LAB();
  const Prober prober;
  for (const VolumeKind& kind : kVolumeKinds) {
    const Volume volume(kind);
    for (const Who who : {Who::user, Who::root}) {
      const Finished run = prober.try_volume(who, volume.path());
      const std::vector<std::string> obstacles = obstacles_in(report_of(run));
      INFO(kind.name << (who == Who::root ? " as root: " : ": ") << join(obstacles, " ")
                     << run.err);
      CHECK(run.status == (*kind.failed_check != '\0' ? 1 : 0));
      for (const std::string_view check : words(who == Who::user ? kind.failed_check : ""))
        CHECK(std::ranges::count(obstacles, check) == 1);
      CHECK_FALSE(contains(run.err, "failed"));
      for (const auto& entry : std::filesystem::directory_iterator(volume.path()))
        CHECK(entry.path().filename() == "lost+found");
    }
  }
}

TEST_CASE("the volumes that are refused are those on which a server fails",
          "[volumes][untimed][thorough]") {
  REQUIRE_LAB();
  for (const VolumeKind& kind : kVolumeKinds) {
    if (kind.is_planted) continue;
    const Volume volume(kind);
    const Finished server = try_server({volume.path()});
    INFO(kind.name << ": " << server.err);
    CHECK((server.status == 0) == (*kind.failed_check == '\0'));
  }
}

TEST_CASE("a usual file system is never refused", "[volumes][untimed]") {
  REQUIRE_LAB();
  const Prober prober;
  for (const char* name : {"ext4", "xfs", "btrfs", "overlay"}) {
    const Volume volume(name);
    for (int runs = 0; runs < (thorough() ? 200 : 2); ++runs) {
      const Finished run = prober.try_volume(runs % 2 == 0 ? Who::root : Who::user, volume.path());
      INFO(name << run.out << run.err);
      REQUIRE(run.status == 0);
      CHECK(finding_of(report_of(run), "filesystem_quirk") == nullptr);
    }
  }
}

TEST_CASE("a refusal comes first, with its cure, and without speeds or settings",
          "[volumes][untimed]") {
  REQUIRE_LAB();
  const Prober prober;
  const Volume volume("chmod denied");
  for (const Arguments& options : {Arguments{}, {"--policy", "default"}, {"--probe", "postgres"}}) {
    const Finished run = prober.run(Who::user, volume.path(), options);
    INFO(run.out << run.err);
    CHECK(run.status == 1);
    CHECK(split(run.out, '\n').at(2).starts_with("  Works?       No: chmod fails here"));
    CHECK(contains(run.out, "without options that force the owner or the mode"));
    for (const char* absent : {"commits/s", "wal_sync_method", "drive's health", "Sync"})
      CHECK_FALSE(contains(run.out, absent));
  }
  const Finished config = prober.run(Who::user, volume.path(), {"--format", "conf"});
  CHECK((config.status == 1 && config.out.empty()));
}

TEST_CASE("root is refused a directory that it can give to no one", "[volumes][untimed]") {
  REQUIRE_LAB();
  const Volume volume("chown denied");
  std::filesystem::permissions(volume.path(), std::filesystem::perms(0755));
  CHECK(obstacles_in(report_of(Prober().try_volume(Who::root, volume.path()))) ==
        std::vector<std::string>{"chown"});
}

TEST_CASE("mode and owner bind only where the data directory will lie", "[volumes][untimed]") {
  REQUIRE_LAB();
  const Prober prober;
  const Volume open("mode forced to 0777");
  const Volume usual("ext4");
  const auto run = [&](const Volume& wal, const Volume& data) {
    return prober.run(Who::user, wal.path(),
                      {"--probe", "filesystem", "--data-dir", data.path(), "-v"});
  };
  CHECK(run(open, usual).status == 0);
  CHECK(contains(run(usual, usual).out, "[volume_too_small]"));
  CHECK(run(usual, open).status == 1);
  CHECK(contains(run(usual, open).out, "No: --data-dir: a directory keeps the mode 0777"));
  if (thorough()) CHECK(try_server({usual.path(), open.path()}).status == 0);
}

TEST_CASE("on 9p and NFS, too, the answer is the server's",
          "[machine][volumes][untimed][thorough]") {
  REQUIRE_MACHINE();
  const std::vector<std::string> shares{"nfs_server", "nfs_root_squash_server",
                                        "nfs_all_squash_server", "9p_server", "vfat_server"};
  const Machine machine(shares);
  for (const std::string& share : shares) {
    for (const Who who : {Who::root, Who::user}) {
      const Report report = machine.report(share, who);
      INFO(share << ": " << join(obstacles_in(report), " "));
      CHECK(report.probes.filesystem.value().holds_a_cluster == machine.ran_a_server(share));
    }
  }
  CHECK(machine.ran_a_server("nfs_server"));
  CHECK_FALSE(machine.ran_a_server("nfs_all_squash_server"));
}

}  // namespace

}  // namespace walprobe::testing
