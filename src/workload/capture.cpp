#include "workload/capture.hpp"

#include <algorithm>

#include "wal/setting_table.hpp"

namespace walprobe {

std::optional<std::string> Capture::server_setting(std::string_view name) const {
  const auto found = std::ranges::find(server_settings, name, &SettingValue::name);
  return found == server_settings.end() ? std::nullopt : std::optional(found->value);
}

Settings Capture::given_settings() const {
  Settings settings;
  for (const auto& [name, value] : server_settings) {
    const SettingRow* row = find_setting(name);
    if (row == nullptr || row->is_settable()) apply_setting(settings, name, value);
  }
  return settings;
}

}  // namespace walprobe
