#include "postgres/cluster.hpp"

#include <fmt/core.h>

#include "os/clock.hpp"
#include "os/processes/programs.hpp"
#include "os/processes/users.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::postgres {
namespace {

// A socket's path may have only 107 bytes. The server and its clients all work in the data
// directory, so this names it however long its own path is.
constexpr const char* kSocketDirectory = "/proc/self/cwd";
constexpr const char* kPort = "5432";
constexpr const char* kRole = "walprobe";
constexpr const char* kConfigurationName = "walprobe.conf";
constexpr std::size_t kConfigurationBytes = 4 * kKiB;

os::PosixDirectory directory_for(const ClusterPlan& plan, const os::PosixDirectory& parent,
                                 const std::string& name) {
  os::PosixDirectory made = parent.make_directory(name);
  if (plan.user) os::hand_over(made.descriptor(), made.path(), *plan.user);
  return made;
}

std::string absolute(const os::PosixDirectory& directory) {
  return os::resolve_path(directory.path()).value_or(directory.path());
}

Configuration configuration_for(const ClusterPlan& plan) {
  constexpr unsigned kSpareConnections = 8;
  Configuration all{
      {"listen_addresses", ""},
      {"port", kPort},
      {"unix_socket_directories", kSocketDirectory},
      {"unix_socket_permissions", "0700"},
      {"cluster_name", "walprobe"},
      {"max_connections", std::to_string(plan.connections + kSpareConnections)},
      {"max_wal_senders", "0"},
      {"autovacuum", "off"},
      {"jit", "off"},
      {"plan_cache_mode", "force_generic_plan"},
      {"restart_after_crash", "off"},
      {"track_wal_io_timing", "on"},
      {"log_checkpoints", "on"},
      {"log_line_prefix", ""},
      {"log_min_error_statement", "panic"},
      {"checkpoint_warning", "0"},
      {"lc_messages", "C"},
  };
  Settings settings = plan.settings;
  settings.server_major = plan.installation.major;
  for (const std::string_view name : setting_names()) {
    const SettingValue setting{std::string(name), show_setting(settings, name)};
    if (find_setting(name)->applies_at != AppliesAt::initdb &&
        server_takes(setting, settings.server_major))
      all[setting.name] = setting.value;
  }
  // The segments that were made before the timing must stay.
  all["min_wal_size"] = all["max_wal_size"];
  return all;
}

}  // namespace

Cluster::Cluster(ClusterPlan plan, const os::PosixDirectory& wal_parent,
                 const os::PosixDirectory& data_parent)
    : plan_(std::move(plan)),
      wal_(directory_for(plan_, wal_parent, "pg_wal")),
      data_(directory_for(plan_, data_parent, "pgdata")),
      configuration_(configuration_for(plan_)) {
  initialise();
  put_file(kConfigurationName, "");
  configuration_file_ = data_.open_file(kConfigurationName, {});
  write_configuration();
  // Left to the kernel, initdb's files would be written back in the middle of the timing.
  data_.sync_filesystem();
  wal_.sync_filesystem();
  start();
}

Seconds Cluster::crash_and_restart(const std::function<void()>& meanwhile) {
  server_.reset();
  meanwhile();
  const Nanos began = os::system_clock().now();
  start();
  return os::system_clock().now() - began;
}

void Cluster::start() {
  const std::string data = absolute(data_);
  // SIGQUIT is the server's "immediate" shutdown, which still frees its shared memory.
  server_.emplace(os::Launch{{plan_.installation.program("postgres"), "-D", data, "-c",
                              fmt::format("config_file={}/{}", data, kConfigurationName)},
                             data,
                             plan_.user,
                             SIGQUIT});
  await_start();
}

void Cluster::initialise() {
  const std::string segment_mib = std::to_string(plan_.settings.wal_segment_bytes / kMiB);
  os::output_of({{plan_.installation.program("initdb"), "--pgdata", ".", "--waldir", absolute(wal_),
                  "--wal-segsize", segment_mib, "--username", kRole, "--auth-local", "trust",
                  "--auth-host", "reject", "--no-locale", "--no-sync", "--no-instructions"},
                 absolute(data_),
                 plan_.user,
                 SIGTERM},
                60s + plan_.patience);
}

// In place and at a fixed size, so that a reload puts no work on the file system's journal.
void Cluster::write_configuration() {
  std::string text;
  for (const auto& [name, value] : configuration_) text += fmt::format("{} = '{}'\n", name, value);
  text.resize(std::max(text.size(), kConfigurationBytes), '\n');
  configuration_file_->write_at(0, std::as_bytes(std::span(text)));
}

void Cluster::await_start() {
  os::Clock& clock = os::system_clock();
  const Nanos limit = clock.now() + to_nanos(30s + plan_.patience);
  while (log().find("ready to accept connections") == std::string::npos) {
    if (server_->status() || clock.now() > limit) fail("the server did not start");
    clock.wait_until(clock.now() + 10ms);
  }
}

void Cluster::reconfigure(const Configuration& changes) {
  for (const auto& [name, value] : changes) configuration_[name] = value;
  write_configuration();
  server_->signal(SIGHUP);
}

void Cluster::put_file(const std::string& name, std::string_view contents) {
  data_.remove_tree(name);
  os::PosixFile file = data_.open_file(name, {.access = os::Access::create});
  if (plan_.user) os::hand_over(file.descriptor(), file.path(), *plan_.user);
  file.write_at(0, std::as_bytes(std::span(contents)));
}

os::Launch Cluster::client(const std::string& program,
                           const std::vector<std::string>& arguments) const {
  os::Launch launch{{plan_.installation.program(program), "--host", kSocketDirectory, "--port",
                     kPort, "--username", kRole},
                    absolute(data_),
                    plan_.user};
  launch.arguments.insert(launch.arguments.end(), arguments.begin(), arguments.end());
  launch.arguments.emplace_back("postgres");
  return launch;
}

os::Launch Cluster::session(const std::vector<std::string>& statements) const {
  std::vector<std::string> arguments{"--no-psqlrc",    "--no-password", "--quiet",
                                     "--no-align",     "--tuples-only", "--set",
                                     "ON_ERROR_STOP=1"};
  for (const std::string& sql : statements) arguments.insert(arguments.end(), {"--command", sql});
  return client("psql", arguments);
}

std::string Cluster::query(const std::vector<std::string>& statements) {
  const os::Process psql(session(statements));
  finish(psql, 30s);
  return std::string(trim(psql.output()));
}

void Cluster::finish(const os::Process& client, Seconds expected) const {
  int status = 0;
  try {
    status = client.wait(expected + plan_.patience);
  } catch (const MeasureError& error) {
    fail(error.what());
  }
  if (status != 0) fail(client.describe_failure());
}

void Cluster::fail(const std::string& what) const {
  constexpr std::size_t kLogLinesShown = 8;
  throw MeasureError(
      fmt::format("{}; the server's log ends: {}", what, os::last_lines(log(), kLogLinesShown)));
}

}  // namespace walprobe::postgres
