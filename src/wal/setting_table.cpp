#include "wal/setting_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace walprobe {
namespace {

template <auto member>
constexpr SettingSyntax kSwitchSyntax{
    [](Settings& to, SettingText text) { to.*member = read_switch(text); },
    [](const Settings& from) { return std::string(from.*member ? "on" : "off"); }};

template <class Enum, Enum Settings::* member>
constexpr SettingSyntax kChoiceSyntax{[](Settings& to, SettingText text) {
                                        to.*member =
                                            parse_name<Enum>(lower_case(text.value), text.setting);
                                      },
                                      [](const Settings& from) { return name(from.*member); }};

template <auto member, unsigned most, unsigned least = 0>
constexpr SettingSyntax kCountSyntax{
    [](Settings& to, SettingText text) {
      to.*member = static_cast<unsigned>(read_integer(text, {least, most}));
    },
    [](const Settings& from) { return std::to_string(from.*member); }};

template <auto member, auto with_default>
constexpr SettingSyntax kConcurrencySyntax{
    [](Settings& to, SettingText text) {
      to.*member = static_cast<unsigned>(read_integer(text, {0, 1000}));
    },
    [](const Settings& from) { return std::to_string(with_default(from)); }};

template <auto member, std::uint64_t unit, std::uint64_t least, std::uint64_t most = 16384 * kGiB>
constexpr SettingSyntax kMemorySyntax{
    [](Settings& to, SettingText text) { to.*member = read_memory(text, unit, {least, most}); },
    [](const Settings& from) { return show_memory(from.*member); }, unit == kMiB ? "MB" : "8kB"};

void read_wal_level(Settings& to, SettingText text) {
  const std::string value = lower_case(text.value);
  const bool old_name = value == "archive" || value == "hot_standby";
  to.wal_level = old_name ? WalLevel::replica : parse_name<WalLevel>(value, text.setting);
}

void read_compression(Settings& to, SettingText text) {
  const auto method = from_name<WalCompression>(lower_case(text.value));
  try {
    to.wal_compression = method              ? *method
                         : read_switch(text) ? WalCompression::on
                                             : WalCompression::off;
  } catch (const UsageError&) {
    to.wal_compression = parse_name<WalCompression>(text.value, text.setting);
  }
}

void read_io_direct(Settings& to, SettingText text) {
  const std::vector<std::string_view> known{"data", "wal", "wal_init"};
  to.direct_wal = false;
  if (text.value.empty()) return;
  for (const std::string_view part : split(text.value, ',')) {
    const std::string item = lower_case(trim(part));
    if (std::ranges::find(known, item) == known.end()) {
      throw UsageError("debug_io_direct: '" + item + "' is not known", suggest(item, known));
    }
    to.direct_wal |= item == "wal";
  }
}

void read_wal_buffers(Settings& to, SettingText text) {
  to.wal_buffers_bytes.reset();
  if (text.value == "-1") return;
  // The server raises anything smaller to four pages, without complaint.
  to.wal_buffers_bytes =
      std::max<std::uint64_t>(read_memory(text, kPageBytes, {0, 2 * kGiB}), 4 * kPageBytes);
}

void read_segment_size(Settings& to, SettingText text) {
  const std::uint64_t bytes = read_memory(text, 1, {kMiB, kGiB});
  if (!std::has_single_bit(bytes)) {
    throw UsageError("wal_segment_size is not a power of two", "use one such as 16MB");
  }
  to.wal_segment_bytes = bytes;
}

constexpr SettingSyntax kWalLevelSyntax{read_wal_level,
                                        [](const Settings& from) { return name(from.wal_level); }};

constexpr SettingSyntax kCompressionSyntax{
    read_compression, [](const Settings& from) { return name(from.wal_compression); }};

constexpr SettingSyntax kIoDirectSyntax{
    read_io_direct, [](const Settings& from) { return std::string(from.direct_wal ? "wal" : ""); }};

constexpr SettingSyntax kWalBuffersSyntax{
    read_wal_buffers,
    [](const Settings& from) {
      return from.wal_buffers_bytes ? show_memory(*from.wal_buffers_bytes) : "-1";
    },
    "8kB"};

constexpr SettingSyntax kSegmentSizeSyntax{
    read_segment_size, [](const Settings& from) { return show_memory(from.wal_segment_bytes); },
    "B"};

constexpr SettingSyntax kCommitDelaySyntax{
    [](Settings& to, SettingText text) {
      to.commit_delay = Micros(read_integer(text, {0, 100'000}));
    },
    [](const Settings& from) { return fmt::format("{:.0f}", from.commit_delay.count()); }};

constexpr SettingSyntax kCheckpointTimeoutSyntax{
    [](Settings& to, SettingText text) { to.checkpoint_timeout = read_time(text, 1s, {30s, 24h}); },
    [](const Settings& from) { return fmt::format("{:.0f}s", from.checkpoint_timeout.count()); },
    "s"};

constexpr SettingSyntax kCompletionTargetSyntax{
    [](Settings& to, SettingText text) {
      to.checkpoint_completion_target = read_real(text, {0, 1});
    },
    [](const Settings& from) { return fmt::format("{}", from.checkpoint_completion_target); }};

constexpr SettingSyntax kBgwriterDelaySyntax{
    [](Settings& to, SettingText text) { to.bgwriter_delay = read_time(text, 1ms, {10ms, 10s}); },
    [](const Settings& from) {
      return fmt::format("{:.0f}ms", 1000 * from.bgwriter_delay.count());
    },
    "ms"};

constexpr auto kSettingRows = [] {
  using enum AppliesAt;
  constexpr unsigned kAdvised = SettingRow::kAdvised;
  constexpr unsigned kCaptured = SettingRow::kCaptured;
  constexpr unsigned kOfScans = SettingRow::kOfScans;
  return std::to_array<SettingRow>({
      {"wal_sync_method", kAdvised, kChoiceSyntax<SyncMethod, &Settings::wal_sync_method>},
      {"wal_buffers", kAdvised | kCaptured, kWalBuffersSyntax, restart},
      {"commit_delay", kAdvised | kCaptured, kCommitDelaySyntax},
      {"commit_siblings", kAdvised | kCaptured, kCountSyntax<&Settings::commit_siblings, 1000>},
      {.name = "wal_init_zero",
       .uses = kAdvised,
       .syntax = kSwitchSyntax<&Settings::wal_init_zero>,
       .first_major = 12,
       .partner = "wal_recycle"},
      {.name = "wal_recycle",
       .uses = kAdvised,
       .syntax = kSwitchSyntax<&Settings::wal_recycle>,
       .first_major = 12,
       .partner = "wal_init_zero"},
      {.name = "min_wal_size",
       .uses = kAdvised | kCaptured,
       .syntax = kMemorySyntax<&Settings::min_wal_bytes, kMiB, 2 * kMiB>,
       .partner = "max_wal_size"},
      {.name = "max_wal_size",
       .uses = kAdvised | kCaptured,
       .syntax = kMemorySyntax<&Settings::max_wal_bytes, kMiB, 2 * kMiB>,
       .partner = "checkpoint_timeout"},
      {.name = "checkpoint_timeout",
       .uses = kAdvised | kCaptured,
       .syntax = kCheckpointTimeoutSyntax,
       .partner = "max_wal_size"},
      {"checkpoint_completion_target", kAdvised | kCaptured, kCompletionTargetSyntax},
      {"checkpoint_flush_after", kAdvised | kCaptured,
       kMemorySyntax<&Settings::checkpoint_flush_after_bytes, kPageBytes, 0, 2 * kMiB>},
      {"recovery_init_sync_method", kAdvised | kCaptured,
       kChoiceSyntax<InitSyncMethod, &Settings::recovery_init_sync_method>, reload, 14},
      {.name = "bgwriter_lru_maxpages",
       .uses = kAdvised | kCaptured,
       .syntax = kCountSyntax<&Settings::bgwriter_lru_maxpages, INT32_MAX / 2>,
       .partner = "bgwriter_delay"},
      {.name = "bgwriter_delay",
       .uses = kAdvised | kCaptured,
       .syntax = kBgwriterDelaySyntax,
       .partner = "bgwriter_lru_maxpages"},
      {"backend_flush_after", kAdvised | kCaptured,
       kMemorySyntax<&Settings::backend_flush_after_bytes, kPageBytes, 0, 2 * kMiB>},
      {"wal_compression", kAdvised | kCaptured, kCompressionSyntax},
      {"effective_io_concurrency", kAdvised | kOfScans,
       kConcurrencySyntax<&Settings::effective_io_concurrency, scan_concurrency>},
      {"maintenance_io_concurrency", kAdvised | kOfScans,
       kConcurrencySyntax<&Settings::maintenance_io_concurrency, maintenance_concurrency>, reload,
       13},
      {"io_workers", kAdvised | kOfScans, kCountSyntax<&Settings::io_workers, kMostIoWorkers, 1>,
       reload, kFirstWithIoWorkers, kFirstWithGrowingPool - 1},
      {"io_max_workers", kAdvised | kOfScans,
       kCountSyntax<&Settings::io_max_workers, kMostIoWorkers, 1>, reload, kFirstWithGrowingPool},
      {"io_method", kOfScans, kChoiceSyntax<IoMethod, &Settings::io_method>, restart,
       kFirstWithIoWorkers},
      {"shared_buffers", kCaptured,
       kMemorySyntax<&Settings::shared_buffers_bytes, kPageBytes, 128 * kKiB>, restart},
      {"wal_segment_size", kCaptured, kSegmentSizeSyntax, initdb},
      {"full_page_writes", kCaptured, kSwitchSyntax<&Settings::full_page_writes>},
      {"wal_log_hints", kCaptured, kSwitchSyntax<&Settings::wal_log_hints>, restart},
      {"data_checksums", kCaptured, kSwitchSyntax<&Settings::data_checksums>, initdb},
      {"fsync", 0, kSwitchSyntax<&Settings::fsync>},
      {"wal_level", 0, kWalLevelSyntax, restart},
      {"debug_io_direct", 0, kIoDirectSyntax, restart, kFirstWithDebugIoDirect},
      {"archive_timeout", kCaptured},
      {"synchronous_commit", kCaptured},
      {"track_io_timing", kCaptured},
  });
}();

const SettingRow& settable_row(std::string_view setting) {
  const std::string wanted = lower_case(setting);
  if (const SettingRow* row = find_setting(wanted); row != nullptr && row->is_settable())
    return *row;
  throw UsageError("'" + std::string(setting) + "' is not a setting that walprobe uses",
                   suggest(wanted, setting_names()));
}

}  // namespace

std::span<const SettingRow> setting_table() { return kSettingRows; }

const SettingRow* find_setting(std::string_view name) {
  const auto row = std::ranges::find(kSettingRows, name, &SettingRow::name);
  return row == kSettingRows.end() ? nullptr : &*row;
}

bool may_advise(std::string_view name, std::optional<unsigned> major) {
  const SettingRow* row = find_setting(name);
  return row != nullptr && row->is(SettingRow::kAdvised) && row->exists_in(major);
}

bool server_takes(const SettingValue& setting, std::optional<unsigned> major) {
  const SettingRow* row = find_setting(setting.name);
  if (row == nullptr || !row->exists_in(major)) return false;
  return row->name != "wal_compression" || setting.value == "on" || setting.value == "off" ||
         major >= kFirstWithCompressionMethods;
}

std::vector<std::string_view> tested_setting_names() {
  std::vector<std::string_view> list = setting_names();
  std::erase_if(list,
                [](std::string_view name) { return find_setting(name)->is(SettingRow::kOfScans); });
  return list;
}

std::vector<std::string_view> setting_names() {
  std::vector<std::string_view> list;
  for (const SettingRow& row : kSettingRows) {
    if (row.is_settable()) list.push_back(row.name);
  }
  return list;
}

void apply_setting(Settings& settings, std::string_view setting, std::string_view value) {
  const SettingRow& row = settable_row(trim(setting));
  value = trim(value);
  if (value.size() >= 2 && value.front() == '\'' && value.back() == '\'') {
    value = trim(value.substr(1, value.size() - 2));
  }
  row.syntax.read(settings, {row.name, value});
}

Settings with_changes(Settings settings, std::span<const SettingValue> changes) {
  for (const auto& [name, value] : changes) {
    apply_setting(settings, name, value);
    settings.wal_is_filled |= name == "min_wal_size";
  }
  return settings;
}

std::string show_setting(const Settings& settings, std::string_view setting) {
  return settable_row(setting).syntax.show(settings);
}

}  // namespace walprobe
