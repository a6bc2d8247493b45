#include "reports/advice/fleet/common_settings.hpp"

#include <algorithm>
#include <set>

#include "reports/advice/reads/scan_settings.hpp"
#include "reports/model/findings.hpp"
#include "reports/model/report_lookups.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::advice {
namespace {

std::optional<std::string> advised_value(const Member& member, std::string_view name) {
  const auto found = std::ranges::find(member.settings, name, &AdvisedSetting::name);
  return found == member.settings.end() ? std::nullopt : std::optional(found->value);
}

// Hosts also agree if none is advised this setting.
bool hosts_agree_on(const std::vector<Member>& hosts, std::string_view name) {
  return std::ranges::all_of(hosts, [&](const Member& member) {
    return advised_value(member, name) == advised_value(hosts.front(), name);
  });
}

// Without the server's present value, max_wal_size is advised as "this or more", and a config file
// could lower a larger one. Beside checkpoint_timeout it is exact, since it then bounds a restart.
bool is_only_a_minimum(const Member& member, std::string_view name) {
  const auto found = std::ranges::find(member.settings, name, &AdvisedSetting::name);
  return name == "max_wal_size" && found != member.settings.end() && !found->current &&
         !advised_value(member, "checkpoint_timeout");
}

// A host's settings were tried under its own method, and together with their partners.
bool suits_every_host(const Fleet& fleet, const std::string& name) {
  const auto has_the_method = [&](const Member& member) {
    return member.method == fleet.recommendation.wal_sync_method;
  };
  const auto lacks_partner = [&](const Member& member) {
    return is_only_a_minimum(member, find_setting(name)->partner);
  };
  const std::optional<unsigned> major = fleet.recommendation.server_major;
  const auto takes_the_value = [&](const Member& member) {
    return server_takes({name, advised_value(member, name).value_or("")}, major);
  };
  return may_advise(name, major) && std::ranges::all_of(fleet.hosts, takes_the_value) &&
         std::ranges::all_of(fleet.hosts, has_the_method) &&
         std::ranges::none_of(fleet.hosts, lacks_partner) && hosts_agree_on(fleet.hosts, name) &&
         hosts_agree_on(fleet.hosts, find_setting(name)->partner);
}

std::optional<unsigned> common_major(const std::vector<Member>& hosts) {
  const auto is_alike = [&](const Member& member) {
    return member.server_major == hosts.front().server_major;
  };
  return std::ranges::all_of(hosts, is_alike) ? hosts.front().server_major : std::nullopt;
}

// These come from the hosts' own curves, since the best depth of each may well differ.
void add_scan_settings(Fleet& fleet, std::vector<std::string>& left_out) {
  std::vector<ScanHost> hosts;
  std::set<std::string> wanted;  // What some host would change if it were alone.
  for (const Member& member : fleet.hosts) {
    if (!member.scans) continue;
    hosts.push_back(*member.scans);
    for (const AdvisedSetting& setting :
         advise_on_scans({*member.scans}, member.server_major).settings) {
      if (!setting.kept) wanted.insert(setting.name);
    }
  }
  FleetAdvice& advice = fleet.recommendation;
  const ScanAdvice scans = hosts.size() == fleet.hosts.size()
                               ? advise_on_scans(hosts, advice.server_major)
                               : ScanAdvice{};
  advice.with_version = scans.with_version;
  for (AdvisedSetting setting : scans.settings) {
    if (!may_advise(setting.name, advice.server_major) ||
        (setting.kept && wanted.contains(setting.name)))
      continue;
    if (!setting.kept && hosts.size() > 1) {
      setting.reason = "it suits every host. Where it gains most, " + setting.reason;
      setting.brief = "suits every host";
    }
    wanted.erase(setting.name);
    advice.settings.push_back(std::move(setting));
  }
  left_out.insert(left_out.end(), wanted.begin(), wanted.end());
}

}  // namespace

std::vector<AdvisedSetting> settings_of_member(const Report& report) {
  std::vector<AdvisedSetting> settings;
  for (const AdvisedSetting& setting : report.recommendation.settings) {
    const SettingRow* row = find_setting(setting.name);
    if (setting.name != "wal_sync_method" &&
        (row == nullptr ||
         (row->exists_in(advised_major(report)) && !row->is(SettingRow::kOfScans))))
      settings.push_back(
          {.name = setting.name, .value = setting.value, .current = setting.current});
  }
  return settings;
}

void advise_common_settings(Fleet& fleet) {
  if (!fleet.recommendation.wal_sync_method) return;
  fleet.recommendation.server_major = common_major(fleet.hosts);
  std::set<std::string> advised;
  for (const Member& member : fleet.hosts) {
    for (const AdvisedSetting& setting : member.settings) advised.insert(setting.name);
  }
  std::vector<std::string> left_out;
  for (const std::string& name : advised) {
    if (std::ranges::any_of(
            fleet.hosts, [&](const Member& member) { return is_only_a_minimum(member, name); })) {
      fleet.findings.push_back(raised(
          "advice_differs",
          name + " is left out, because a report gives only a minimum and a host may have more",
          "raise it by hand on any host that has less than its report advises"));
    } else if (suits_every_host(fleet, name)) {
      fleet.recommendation.settings.push_back(
          {name, *advised_value(fleet.hosts.front(), name), "every host's report recommends it"});
    } else {
      left_out.push_back(name);
    }
  }
  add_scan_settings(fleet, left_out);
  if (left_out.empty()) return;
  fleet.findings.push_back(raised(
      "advice_differs", "left out, because no one value suits every host: " + join(left_out, ", "),
      "give each host its own settings, with `walprobe render REPORT --format conf`"));
}

}  // namespace walprobe::advice
