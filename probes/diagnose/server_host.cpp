#include "probes/diagnose/server_host.hpp"

#include <algorithm>

#include "device/inspect.hpp"
#include "device/limits.hpp"

namespace walprobe::probes {
namespace {

// The process that serves our connection has the server's number for it, and began when the server
// says.
bool is_our_backend(const device::System& system, const std::string& process,
                    const postgres::ServerPlace& place) {
  constexpr std::size_t kStartColumn = 19;  // After the name.
  constexpr Nanos kUserTick = 10ms;
  const std::string directory = "/proc/" + process;
  const auto name = system.text(directory + "/comm");
  if (name != "postgres" && name != "postmaster") return false;
  const std::string status = system.text(directory + "/status").value_or("");
  std::string_view own_number = process;
  for (const std::string_view line : split(status, '\n')) {
    if (line.starts_with("NSpid:")) own_number = words(line).back();
  }
  if (parse_unsigned(own_number) != place.backend_pid) return false;
  const std::string statistics = system.text(directory + "/stat").value_or("");
  const auto columns = words(split(statistics, ')').back());
  const auto boot = system.counter("/proc/stat", "btime");
  return boot && columns.size() > kStartColumn &&
         std::chrono::abs(Seconds(*boot) +
                          kUserTick * parse_number(columns[kStartColumn]).value_or(0) -
                          place.backend_started) < 3s;
}

}  // namespace

ServerHost::ServerHost(const device::System& system, os::Clock& clock,
                       const postgres::ServerPlace& place)
    : system_(system), clock_(clock) {
  const std::vector<std::string> processes = system.list("/proc");
  const auto process = std::ranges::find_if(
      processes, [&](const std::string& entry) { return is_our_backend(system, entry, place); });
  if (process == processes.end()) return;
  same_pids_ = parse_unsigned(*process) == place.backend_pid;
  postmaster_ = device::parent_process(system, *process);
  // Only root and the server's own user may go this way, or look into the directory.
  const std::string data = "/proc/" + *process + "/cwd";
  has_all_devices_ = system.facts(data + "/pg_wal").has_value();
  if (!has_all_devices_) {
    if (same_pids_ && !place.data_directory.empty()) add(place.data_directory, "data", *process);
    return;
  }
  add(data, "data", *process);
  add(data + "/pg_wal", "wal", *process);
  const std::string spaces = data + "/pg_tblspc/";
  for (const std::string& space : system.list(spaces)) add(spaces + space, "tablespace", *process);
}

void ServerHost::add(const std::string& path, const std::string& holds,
                     const std::string& process) {
  Target target = system_.facts(path) ? device::inspect(path, system_) : Target{};
  if (device::DeviceCounters(system_, target).read().empty()) {
    has_all_devices_ = false;
    return;
  }
  std::vector<std::string> leaves;
  for (const Device* leaf : target.leaves()) leaves.push_back(leaf->name);
  const std::string name = join(leaves, " and ");
  auto known =
      std::ranges::find(watched_, name, [](const Watched& one) { return one.device.name; });
  if (known == watched_.end()) {
    known = watched_.emplace(known);
    known->device = {.name = name, .io_limits = device::find_io_limits(system_, target, process)};
    known->target = std::move(target);
    known->sampler.emplace(system_, known->target, clock_);
  }
  if (std::ranges::count(known->device.holds, holds) == 0) known->device.holds.push_back(holds);
}

void ServerHost::look(ServerActivity& activity) {
  for (Watched& watched : watched_) {
    watched.sampler->look();
    watched.sampler->keep_up();
  }
  for (Backend& backend : activity.backends) {
    if (backend.job && same_pids_ && !watched_.empty())
      backend.bytes_moved = device::bytes_moved_by(system_, backend.pid);
  }
}

void ServerHost::add_device_counts(ServerSample& sample) const {
  constexpr double kSectorBytes = 512;
  const auto own = has_all_devices_ && postmaster_ ? device::read_family_io(system_, *postmaster_)
                                                   : std::nullopt;
  if (!own) return;
  ServerSample counted = sample;
  counted.own_bytes_read = static_cast<double>(own->read);
  counted.own_bytes_written = static_cast<double>(own->written);
  counted.device_has_wal = false;
  const auto add_to = [](std::optional<double>& sum, std::uint64_t count, double each) {
    sum = sum.value_or(0) + each * static_cast<double>(count);
  };
  for (const Watched& watched : watched_) {
    const std::vector<std::string>& holds = watched.device.holds;
    const bool has_wal = std::ranges::count(holds, "wal") > 0;
    if (has_wal && holds.size() == 1) continue;
    const device::LeafActivity leaves = device::DeviceCounters(system_, watched.target).read();
    if (leaves.empty()) return;
    const double share = 1 / device::copies_in(watched.target);
    for (const device::Activity& leaf : leaves) {
      add_to(counted.device_reads, leaf.reads, 1);
      add_to(counted.device_bytes_read, leaf.sectors_read, kSectorBytes);
      // The kernel counts a flush as a write too.
      add_to(counted.device_writes, leaf.writes - std::min(leaf.flushes, leaf.writes), share);
      add_to(counted.device_bytes_written, leaf.sectors_written, share * kSectorBytes);
    }
    counted.device_has_wal |= has_wal;
  }
  sample = counted;
}

std::vector<ServerDevice> ServerHost::devices() const {
  std::vector<ServerDevice> devices;
  for (const Watched& watched : watched_) {
    const auto figures = watched.sampler->device_figures();
    if (figures) devices.emplace_back(watched.device).figures = *figures;
  }
  return devices;
}

}  // namespace walprobe::probes
