#include <algorithm>
#include <set>

#include "reports/advice/gate/check.hpp"
#include "reports/advice/gate/compare.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::advice {
namespace {

using Facts = std::vector<std::pair<std::string, std::string>>;

void add_target_facts(const std::string& prefix, const Target& target, Facts& facts) {
  const auto& options = target.filesystem.options;
  std::vector<std::string> devices;
  std::set<std::string> drive_caches;
  std::set<std::string> fua;
  for (const Device& device : target.devices) {
    devices.push_back(device.name + (device.kind.empty() ? "" : " (" + device.kind + ")"));
    if (device.drive_cache) drive_caches.insert(device.drive_cache->enabled ? "on" : "off");
    if (device.leaf && device.fua) fua.insert(*device.fua ? "yes" : "no");
  }
  const Facts found{{"path", target.path},
                    {"file system", target.filesystem.type},
                    {"mount options", join(std::set(options.begin(), options.end()), ", ")},
                    {"devices", join(devices, ", ")},
                    {"model", leaf_values(target, &Device::model)},
                    {"serial", leaf_values(target, &Device::serial)},
                    {"firmware", leaf_values(target, &Device::firmware)},
                    {"cache mode", leaf_values(target, &Device::write_cache)},
                    {"drive's own cache", join(drive_caches, ", ")},
                    {"FUA", join(fua, ", ")},
                    {"hypervisor", target.hypervisor.value_or("")}};
  for (const auto& [what, value] : found) facts.emplace_back(prefix + what, value);
}

// The same facts in the same order for every report, with empty values for unknown ones.
Facts stack_facts(const Report& report) {
  const auto& method = report.recommendation.wal_sync_method;
  const CacheResult* cache = if_ok(report.probes.cache);
  const PostgresResult* server = if_ok(report.probes.postgres);
  Facts facts{{"host", report.host.name},
              {"kernel", report.host.kernel},
              {"CPUs", report.host.cpus ? std::to_string(*report.host.cpus) : ""}};
  add_target_facts("", report.target, facts);
  add_target_facts("data directory: ", report.data_target.value_or(Target{}), facts);
  facts.insert(facts.end(),
               {{"cache behaviour", cache != nullptr ? name(cache->behaviour) : ""},
                {"durability", name(report.durability.verdict)},
                {"recommended method", method ? name(*method) : ""},
                {"PostgreSQL", server != nullptr ? server->server_version.value_or("") : ""},
                {"walprobe", report.tool.version}});
  return facts;
}

}  // namespace

std::vector<StackChange> stack_changes(const Report& before, const Report& after) {
  const Facts old_facts = stack_facts(before);
  const Facts new_facts = stack_facts(after);
  std::vector<StackChange> changes;
  for (std::size_t at = 0; at < old_facts.size(); ++at) {
    if (old_facts[at] != new_facts[at])
      changes.push_back({old_facts[at].first, old_facts[at].second, new_facts[at].second});
  }
  return changes;
}

std::vector<StackChange> setting_changes(const Report& before, const Report& after) {
  std::vector<StackChange> changes;
  if (!before.run || !after.run) return changes;
  for (const std::string_view setting : tested_setting_names()) {
    StackChange change{std::string(setting), show_setting(before.run->settings, setting),
                       show_setting(after.run->settings, setting)};
    if (change.before != change.after) changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace walprobe::advice
