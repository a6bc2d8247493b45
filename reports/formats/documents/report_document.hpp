#pragma once

#include "reports/formats/drawing/document.hpp"
#include "reports/model/commands/policy.hpp"

namespace walprobe::formats {

// The answer, each probe's section and the findings.
Document document_of(const Report& report);
// For HTML: with charts, the device stack, every advised setting and how the run was made.
Document illustrated_document_of(const Report& report);
// Makes the line that matters most the verdict, and adds the chart that proves it.
void lead_with_verdict(const Report& report, Document& document);
// Puts the result of a check beside the verdict, which the document must have.
void add_check_verdict(const Check& check, Document& document);
// Lists each change under "What to do", and each value that stays among the facts.
void add_settings_to_page(const std::vector<AdvisedSetting>& settings, Document& document);
Section advice_section(const std::vector<AdvisedSetting>& settings);
// "xfs on nvme0n1, write-back cache"
std::string describe_stack(const Target& target);

// For one screen.
Document summary_of(const Report& report);

}  // namespace walprobe::formats
