// Settings for postgresql.conf, psql, Patroni and CloudNativePG. Nothing in them varies between
// runs that give the same advice, and no text of a report reaches them unchecked.
#pragma once

#include "reports/formats/format.hpp"
#include "reports/model/commands/fleet.hpp"
#include "reports/model/commands/sizing.hpp"
#include "reports/model/report.hpp"

namespace walprobe::formats {

// Throws NothingToPrint without a method, and a UsageError for a setting that walprobe never
// advises. A setting that the `major` version lacks is left out.
std::string config_text(const Recommendation& advice, Format format, std::optional<unsigned> major,
                        const std::vector<std::string>& problems);

std::string config_text(const std::vector<AdvisedSetting>& advised, Format format,
                        std::optional<unsigned> major,
                        const std::vector<std::string>& problems = {});

// Problems that the admin must see before applying the settings. Each becomes a comment.
std::vector<std::string> problems_of(const Report& report);
std::vector<std::string> problems_of(const Check& check);
std::vector<std::string> problems_of(const Sizing& sizing);
std::vector<std::string> problems_of(const Fleet& fleet);
// Whether the text ends with statements to run by hand, which applying it does not run.
bool needs_wal_files(std::string_view config);
bool is_config(Format format);

}  // namespace walprobe::formats
