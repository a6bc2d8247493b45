#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/running/monitor.hpp"
#include "cli/running/plan.hpp"
#include "cli/running/run_options.hpp"
#include "device/inspect.hpp"
#include "os/host.hpp"
#include "os/pause_watch.hpp"
#include "os/processes/programs.hpp"
#include "os/processes/signals.hpp"
#include "os/terminal/console.hpp"
#include "recovery/powercut_files.hpp"
#include "recovery/powercut_writer.hpp"
#include "reports/json/json.hpp"

namespace walprobe::cli {
namespace {

struct WriteRequest {
  std::string directory;
  std::optional<SyncMethod> method;
  Settings settings;
  unsigned clients = 4;
  std::optional<Nanos> time;
  std::uint64_t max_size_bytes = 256 * kMiB;
  bool allow_live = false;
  Seconds stall_timeout = RunOptions{}.stall_timeout;
};

std::uint64_t powercut_space(const WriteRequest& request, const os::PosixDirectory& parent) {
  const std::string least = format_size(recovery::kLeastPowercutBytes);
  if (request.max_size_bytes < recovery::kLeastPowercutBytes) {
    throw UsageError("--max-size is too small", "allow " + least + " or more");
  }
  const std::uint64_t free = parent.room().free_bytes.value_or(UINT64_MAX);
  if (free / 2 < recovery::kLeastPowercutBytes) {
    throw UsageError(
        fmt::format("{} has {} free, but the test needs {} and may use only half of what is free",
                    parent.path(), format_size(free), least),
        "free some space");
  }
  return std::min(request.max_size_bytes, free / 2);
}

PowercutRun describe_run(const WriteRequest& request) {
  if (!request.settings.fsync) {
    throw UsageError("-c fsync=off gives no durability, so there is nothing to test",
                     "leave it out");
  }
  PowercutRun run{.started_at = os::utc_timestamp(os::wall_time()),
                  .host = Host{os::host_name(), os::kernel_release(), os::usable_cpus()},
                  .boot_id = os::boot_id(),
                  .target = device::inspect(request.directory),
                  .method = request.method.value_or(request.settings.wal_sync_method),
                  .clients = request.clients,
                  .settings = request.settings};
  run.settings.wal_sync_method = run.method;
  return run;
}

bool prints_to_disk_of(const Target& target) {
  const std::string output = "/proc/self/fd/1";
  const auto file = os::facts_of(output);
  const auto tested = os::facts_of(target.path);
  if (!file || !tested || file->kind != os::PathKind::file) return false;
  if (file->device_number == tested->device_number) return true;
  const auto path = os::resolve_path(output);
  if (!path) return false;
  return share_a_drive(target, device::inspect(device::parent_of(*path)));
}

Exit write_until_cut(const WriteRequest& request) {
  check_directory(request.directory, request.allow_live);
  os::PosixDirectory parent(request.directory);
  const PowercutRun run = describe_run(request);
  const std::uint64_t space = powercut_space(request, parent);
  if (prints_to_disk_of(run.target)) {
    os::warn(
        "warning: the acknowledgements are going to the disk under test, where a power cut can "
        "erase them along with the commits and hide the loss; run this through ssh and keep them "
        "on another machine");
  } else if (os::is_terminal(os::Stream::out)) {
    os::warn(
        "warning: the acknowledgements are going to a terminal; `powercut verify` needs them in a "
        "file");
  }

  os::catch_interrupts();
  os::sharpen_timers();
  os::PauseWatch clock;
  // The files stay, and what was acknowledged can still be verified.
  const Monitor monitor(clock, nullptr, request.stall_timeout, [](const std::string& why) {
    os::warn(why);
    std::_Exit(static_cast<int>(Exit::could_not_measure));
  });
  os::KeptDirectory files = recovery::create_powercut_files(parent);
  std::optional<recovery::PowercutWriter> writer;
  try {
    writer.emplace(files.directory(), os::system_clock(), run, os::fresh_seed(), space);
  } catch (...) {
    // No commit was acknowledged yet, so the files are not needed as evidence.
    recovery::remove_powercut_files(parent, files);
    throw;
  }
  os::warn(fmt::format(
      "committing with {} in {}, using at most {}; cut the power after a minute or more",
      name(run.method), files.directory().path(), format_size(space)));
  writer->run(request.time, os::print, codec::kLogHeader);
  os::warn(
      fmt::format("time ran out after {} commits, with no power cut; `walprobe powercut clean` "
                  "removes the files",
                  writer->acknowledged()));
  return Exit::ok;
}

constexpr auto kWriteOptions = std::to_array<Option<WriteRequest>>({
    {"--method", "NAME", "The wal_sync_method to test (default: fdatasync)",
     [](WriteRequest& to, Given given) {
       to.method = parse_name<SyncMethod>(given.text, given.flag);
     }},
    {"--clients", "N", "The number of concurrent clients (default: 4)",
     [](WriteRequest& to, Given given) {
       to.clients = static_cast<unsigned>(
           parse_count(given.text, given.flag, 1, recovery::kMostPowercutClients));
     }},
    {"--time", "DURATION", "Stop after this long if the power has not been cut (default: never)",
     [](WriteRequest& to, Given given) { to.time = parse_duration(given.text, given.flag); }},
    {"--max-size", "SIZE", "The most disk space to use (default: 256MB)",
     [](WriteRequest& to, Given given) { to.max_size_bytes = parse_size(given.text, given.flag); }},
    {"--stall-timeout", "DURATION", "Give up on an I/O call that blocks this long (default: 60s)",
     [](WriteRequest& to, Given given) { to.stall_timeout = time_within(given); }},
    {"-c", "NAME=VALUE", "A PostgreSQL setting, such as debug_io_direct=wal; repeatable",
     [](WriteRequest& to, Given given) { apply_assignment(to.settings, given.text); }, Count::many},
    {"--allow-live", nullptr, "Allow DIR to be inside a running server's directories",
     [](WriteRequest& to, Given) { to.allow_live = true; }},
});

}  // namespace

Action define_powercut_write(Parser& parser) {
  const auto request = std::make_shared<WriteRequest>();
  parser.argument("DIR", "A directory on the disk to test",
                  [request](const std::string& path) { request->directory = path; });
  parser.options(kWriteOptions, *request);
  parser.examples(
      "  ssh db1 walprobe powercut write /srv/pg/wal --method open_datasync > acks.log");
  return [request] { return write_until_cut(*request); };
}

}  // namespace walprobe::cli
