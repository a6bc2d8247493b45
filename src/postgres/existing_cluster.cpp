#include "postgres/existing_cluster.hpp"

#include <fmt/core.h>

#include "os/files/user_files.hpp"
#include "os/processes/process.hpp"
#include "os/processes/programs.hpp"
#include "postgres/installation.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::postgres {
namespace {

constexpr Seconds kAnswerPatience = 30s;

// The server lets root do this only when -C comes first.
std::string ask_setting(const Installation& installation, const std::string& configuration,
                        std::string_view name) {
  const os::Process server({.arguments = {installation.program("postgres"), "-C", std::string(name),
                                          "-D", configuration}});
  if (server.wait(kAnswerPatience) == 0) return std::string(trim(server.output()));
  throw UsageError(
      fmt::format("--settings-from: PostgreSQL {} does not accept the settings in {}: {}",
                  installation.version, configuration, os::last_lines(server.errors(), 3)),
      "correct them, or name that cluster's own version with --pg-bindir");
}

// A server that was built without a method refuses its name.
std::vector<std::string> compression_methods(const Installation& installation,
                                             const std::string& configuration) {
  std::vector<std::string> methods;
  for (const std::string method : {"pglz", "lz4", "zstd"}) {
    const os::Process server(
        {.arguments = {installation.program("postgres"), "-C", "wal_compression", "-D",
                       configuration, "-c", "wal_compression=" + method}});
    if (server.wait(kAnswerPatience) == 0) methods.push_back(method);
  }
  return methods;
}

std::optional<unsigned> major_of_cluster(const std::string& data) {
  const auto text = os::read_if_readable(data + "/PG_VERSION");
  const auto version = parse_number(trim(text.value_or("")));
  if (!version || *version < 1 || *version > 1000) return std::nullopt;
  return static_cast<unsigned>(*version);
}

// Debian keeps the file apart from the data. The last start's command line says where; a cluster
// that was never started has it in the place that its name implies.
std::string configuration_directory(const std::string& given) {
  std::vector<std::string> places{given};
  const std::string command = os::read_if_readable(given + "/postmaster.opts").value_or("");
  constexpr std::string_view kOption = "config_file=";
  for (const std::string_view argument : split(command, '"')) {
    if (!argument.starts_with(kOption) || !argument.ends_with("/postgresql.conf")) continue;
    places.emplace_back(argument.substr(kOption.size(), argument.rfind('/') - kOption.size()));
  }
  constexpr std::string_view kDebianData = "/var/lib/postgresql/";
  if (given.starts_with(kDebianData)) {
    places.push_back("/etc/postgresql/" + given.substr(kDebianData.size()));
  }
  for (const std::string& place : places) {
    if (os::read_if_readable(place + "/postgresql.conf")) return place;
  }
  throw UsageError("--settings-from: there is no readable postgresql.conf in " + given,
                   "name the directory that holds it, and run as the cluster's owner");
}

// Which version the cluster has is not known until its data directory is, so any may have to tell.
std::string data_directory_of(const std::string& configuration,
                              const std::optional<std::string>& bindir) {
  std::vector<Installation> all = find_installations(bindir, {"postgres"});
  for (; all.size() > 1; all.pop_back()) {
    try {
      return ask_setting(all.back(), configuration, "data_directory");
    } catch (const UsageError&) {
      continue;
    }
  }
  return ask_setting(all.front(), configuration, "data_directory");
}

// For those that initdb fixes, `postgres -C` would write a lock file, or fail beside a running
// server.
std::optional<std::string> ask_control_file(const Installation& installation,
                                            const std::string& data, std::string_view name) {
  const std::string program = installation.program("pg_controldata");
  if (!os::is_program(program)) return std::nullopt;
  const os::Process control({.arguments = {program, "-D", data}});
  if (control.wait(kAnswerPatience) != 0) return std::nullopt;
  const std::string listing = control.output();
  // Another version's control file is printed as garbage, under a warning.
  if ((listing + control.errors()).find("untrustworthy") != std::string::npos) return std::nullopt;
  for (const std::string_view line : split(listing, '\n')) {
    if (name == "wal_segment_size" && line.starts_with("Bytes per WAL segment:"))
      return std::string(words(line).back());
    if (name == "data_checksums" && line.starts_with("Data page checksum version:"))
      return words(line).back() == "0" ? "off" : "on";
  }
  return std::nullopt;
}

}  // namespace

ExistingCluster read_existing_cluster(const std::string& directory,
                                      const std::optional<std::string>& bindir,
                                      const std::string& target) {
  const auto given = os::resolve_path(directory);
  if (!given) {
    throw UsageError("--settings-from: cannot find " + directory,
                     "name a cluster's data directory, and run as its owner");
  }
  const std::string configuration = configuration_directory(*given);
  const std::string data = data_directory_of(configuration, bindir);
  ExistingCluster cluster{.data_directory = data};
  cluster.settings.server_major = major_of_cluster(data);
  // The server skips a postgresql.auto.conf that it cannot read, and would give us wrong values.
  if (!cluster.settings.server_major) {
    throw UsageError("--settings-from: cannot read " + data + "/PG_VERSION",
                     "name a cluster's data directory, and run as its owner");
  }
  const Installation installation =
      find_installation(bindir, cluster.settings.server_major, {"postgres"});
  cluster.read_by_version = installation.version;
  for (const SettingRow& row : setting_table()) {
    if (!row.is_settable() || !row.exists_in(installation.major)) continue;
    const auto value = row.applies_at == AppliesAt::initdb
                           ? ask_control_file(installation, data, row.name)
                           : ask_setting(installation, configuration, row.name);
    if (value) apply_setting(cluster.settings, row.name, *value);
  }
  cluster.wal_compression_methods = compression_methods(installation, configuration);
  cluster.wal_directory = os::resolve_path(data + "/pg_wal");
  cluster.wal_on_target = os::on_same_filesystem(data + "/pg_wal", target);
  return cluster;
}

}  // namespace walprobe::postgres
