#include "reports/model/commands/workload_file.hpp"

#include <algorithm>

#include "wal/setting_table.hpp"

namespace walprobe {

std::uint64_t WorkloadFile::advised_max_wal_bytes() const {
  const auto advised = std::ranges::find(settings, "max_wal_size", &AdvisedSetting::name);
  if (advised == settings.end()) return 0;
  Settings parsed;
  apply_setting(parsed, advised->name, advised->value);
  return parsed.max_wal_bytes;
}

}  // namespace walprobe
