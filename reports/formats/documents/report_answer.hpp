// The lines that a report opens with.
#pragma once

#include "reports/formats/drawing/document.hpp"

namespace walprobe::formats {

constexpr const char* kHowToChange = "Apply the changes: --format conf or --format sql prints them";

// One screen's worth, with the line that matters most first.
std::vector<Headline> answer_of(const Report& report);
// The same, and then the figures that the screen leaves out.
std::vector<Headline> full_answer_of(const Report& report);
// How the syncs fare against etcd's rule. Null without their times.
std::optional<Headline> etcd_headline(const Report& report);
// The question that a line answers, for a reader who does not know walprobe.
std::string question_of(const Headline& line);
std::vector<std::string> next_steps(const Report& report);
// "max_wal_size = 6GB   now 1GB; ..."
Headline setting_headline(const AdvisedSetting& setting);
// The values that stay share the last line.
std::vector<Headline> setting_headlines(const std::vector<AdvisedSetting>& settings);

}  // namespace walprobe::formats
