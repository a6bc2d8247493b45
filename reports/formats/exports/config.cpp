#include "reports/formats/exports/config.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "wal/setting_table.hpp"

namespace walprobe::formats {
namespace {

struct ConfigSyntax {
  Format format;
  std::string_view head;
  std::string_view line;  // Takes the name and the value.
  std::string_view tail;
};

constexpr std::array kConfigSyntaxes{
    ConfigSyntax{Format::conf, "# walprobe: for include_dir, such as conf.d/90-walprobe.conf\n",
                 "{} = '{}'\n", ""},
    ConfigSyntax{Format::sql, "-- walprobe: for psql -f, outside a transaction\n",
                 "ALTER SYSTEM SET {} = '{}';\n", "SELECT pg_reload_conf();\n"},
    ConfigSyntax{Format::patroni,
                 "# walprobe: for patronictl edit-config --apply\npostgresql:\n  parameters:\n",
                 "    {}: \"{}\"\n", ""},
    ConfigSyntax{Format::cnpg,
                 "# walprobe: for kubectl patch --type merge --patch-file\nspec:\n  postgresql:\n  "
                 "  parameters:\n",
                 "      {}: \"{}\"\n", ""},
};

// Values are parsed by the server's rules and printed again, so no raw text reaches a config.
Settings checked_settings(const std::vector<AdvisedSetting>& advised) {
  Settings settings;
  for (const AdvisedSetting& setting : advised) {
    if (const SettingRow* row = find_setting(setting.name);
        row == nullptr || !row->is(SettingRow::kAdvised)) {
      throw UsageError("the report advises '" + setting.name + "', which walprobe never does",
                       "use the report as walprobe wrote it");
    }
    apply_setting(settings, setting.name, setting.value);
  }
  return settings;
}

// As comments, since it writes that much WAL, which a standby or an archive then has to take. The
// slot keeps a checkpoint from recycling the segments before all are made.
std::string how_to_fill_wal(const Settings& settings, std::string_view comment) {
  return fmt::format(
      "{0} min_wal_size creates no WAL files. To make them in advance, run this once, in one "
      "session:\n"
      "{0}   SELECT pg_create_physical_replication_slot('fill_pg_wal', true, true);\n"
      "{0}   SELECT count(pg_logical_emit_message(false, '', '') < pg_switch_wal())\n"
      "{0}     FROM generate_series(1, pg_size_bytes('{1}') /\n"
      "{0}       pg_size_bytes(current_setting('wal_segment_size')));\n"
      "{0}   SELECT pg_drop_replication_slot('fill_pg_wal');\n"
      "{0}   CHECKPOINT;\n",
      comment, show_setting(settings, "min_wal_size"));
}

}  // namespace

std::string config_text(const Recommendation& advice, Format format, std::optional<unsigned> major,
                        const std::vector<std::string>& problems) {
  if (!advice.wal_sync_method) {
    throw NothingToPrint("no settings to recommend: " + (advice.reasons.empty()
                                                             ? "no method is recommended"
                                                             : join(advice.reasons, "; ")));
  }
  std::vector<AdvisedSetting> advised = advice.settings;
  advised.insert(advised.begin(), {"wal_sync_method", name(*advice.wal_sync_method)});
  if (checked_settings(advised).wal_sync_method != advice.wal_sync_method) {
    throw UsageError("the wal_sync_method in the report's settings differs from its recommendation",
                     "use the report as walprobe wrote it");
  }
  return config_text(advised, format, major, problems);
}

std::string config_text(const std::vector<AdvisedSetting>& advised, Format format,
                        std::optional<unsigned> major, const std::vector<std::string>& problems) {
  if (advised.empty()) throw NothingToPrint("no settings to recommend: the WAL rate is unknown");
  const Settings settings = checked_settings(advised);
  const ConfigSyntax& syntax = *std::ranges::find(kConfigSyntaxes, format, &ConfigSyntax::format);
  std::string out(syntax.head);
  const std::string_view comment = words(syntax.head).front();
  for (const std::string& problem : problems)
    out += fmt::format("{} {}\n", comment, printable(problem));
  std::string upgrade;
  for (const SettingRow& row : setting_table()) {
    if (std::ranges::count(advised, row.name, &AdvisedSetting::name) == 0) continue;
    const SettingValue setting{std::string(row.name), show_setting(settings, row.name)};
    if (!server_takes(setting, major)) continue;
    out += fmt::format(fmt::runtime(syntax.line), setting.name, setting.value);
    if (row.last_major < kNewestAdvisedMajor)
      upgrade +=
          fmt::format("{} Take {} out before an upgrade: version {} does not start with it.\n",
                      comment, row.name, row.last_major + 1);
  }
  out += std::string(syntax.tail) + upgrade;
  const auto wal_size = std::ranges::find(advised, "max_wal_size", &AdvisedSetting::name);
  if (wal_size != advised.end() && !wal_size->current &&
      std::ranges::count(advised, "checkpoint_timeout", &AdvisedSetting::name) == 0)
    out += fmt::format("{} If your max_wal_size is larger than this, keep yours.\n", comment);
  if (std::ranges::count(advised, "min_wal_size", &AdvisedSetting::name) > 0)
    out += how_to_fill_wal(settings, comment);
  return out;
}

std::vector<std::string> problems_of(const Report& report) {
  std::vector<std::string> problems;
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::critical)
      problems.push_back(fmt::format("critical finding {}: {}", finding.code, finding.message));
  }
  if (report.check) std::ranges::move(problems_of(*report.check), std::back_inserter(problems));
  return problems;
}

std::vector<std::string> problems_of(const Check& check) {
  std::vector<std::string> problems = failures_of(check.limits);
  for (std::string& problem : problems) problem.insert(0, "check failed: ");
  return problems;
}

std::vector<std::string> problems_of(const Sizing& sizing) {
  if (!sizing.untested) return {};
  return {"these settings are a rough guess, because " + *sizing.untested};
}

std::vector<std::string> problems_of(const Fleet& fleet) {
  std::vector<std::string> problems;
  for (const Member& member : fleet.hosts) {
    if (!member.passed)
      problems.push_back(
          fmt::format("host {} failed: {}", member.host, join(failures_of(member.limits), "; ")));
  }
  for (const Finding& finding : fleet.findings) {
    if (finding.code == "advice_differs") problems.push_back(finding.message);
  }
  return problems;
}

bool needs_wal_files(std::string_view config) {
  return config.find("'fill_pg_wal'") != std::string_view::npos;
}

bool is_config(Format format) {
  return std::ranges::count(kConfigSyntaxes, format, &ConfigSyntax::format) > 0;
}

}  // namespace walprobe::formats
