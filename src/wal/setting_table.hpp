// The one table of PostgreSQL's settings. `-c`, `--settings-from`, `capture`, the advice, the
// config formats and the manual all read it.
#pragma once

#include <climits>
#include <span>

#include "wal/setting_values.hpp"
#include "wal/settings.hpp"

namespace walprobe {

// walprobe advises for these major versions when it is not told of one.
constexpr unsigned kOldestAdvisedMajor = 14;
constexpr unsigned kNewestAdvisedMajor = 19;

// What it takes for a server to use a new value.
enum class AppliesAt { reload, restart, initdb };
constexpr auto names_of(AppliesAt) { return names("reload", "restart", "initdb"); }

// How a member of `Settings` is read from postgresql.conf, and written there.
struct SettingSyntax {
  void (*read)(Settings&, SettingText) = nullptr;
  std::string (*show)(const Settings&) = nullptr;
  std::string_view unit;  // Of a number that is given without one.
};

struct SettingRow {
  // It may reach a config file, so no value of it may cost a commit its durability.
  static constexpr unsigned kAdvised = 1;
  // It belongs to the database and not to its present host, so `capture` carries it over.
  static constexpr unsigned kCaptured = 2;
  // It bears only on how many reads a scan keeps in flight, so no measurement depends on it.
  static constexpr unsigned kOfScans = 4;

  std::string_view name;
  unsigned uses = 0;
  SettingSyntax syntax;  // Empty for one that only tells `capture` how to read its figures.
  AppliesAt applies_at = AppliesAt::reload;
  unsigned first_major = 0;
  unsigned last_major = UINT_MAX;
  std::string_view partner;  // A setting whose advised value this one's depends on.

  bool is(unsigned use) const { return (uses & use) != 0; }
  bool is_settable() const { return syntax.read != nullptr; }
  // With no version given: whether all that walprobe advises for have it.
  bool exists_in(std::optional<unsigned> major) const {
    return major.value_or(kOldestAdvisedMajor) >= first_major &&
           major.value_or(kNewestAdvisedMajor) <= last_major;
  }
};

// In the order in which config files list them.
std::span<const SettingRow> setting_table();
// Null if the table lacks it.
const SettingRow* find_setting(std::string_view name);
// Whether this setting may be advised to that major version.
bool may_advise(std::string_view name, std::optional<unsigned> major);
// Whether that version has both the setting and the value.
bool server_takes(const SettingValue& setting, std::optional<unsigned> major);

// Those that `Settings` holds.
std::vector<std::string_view> setting_names();
// Less those of scans.
std::vector<std::string_view> tested_setting_names();
// Reads the value by the server's rules: its units, its ranges, its spellings of on and off. Throws
// UsageError.
void apply_setting(Settings& settings, std::string_view setting, std::string_view value);
// Advice on min_wal_size always comes with filling pg_wal.
Settings with_changes(Settings settings, std::span<const SettingValue> changes);
// In a form that both the server and apply_setting accept, such as "256kB".
std::string show_setting(const Settings& settings, std::string_view setting);

}  // namespace walprobe
