// The results of check, compare and summarize, laid out for people.
#pragma once

#include "recovery/powercut.hpp"
#include "reports/formats/drawing/document.hpp"
#include "reports/model/commands/comparison.hpp"
#include "reports/model/commands/diagnosis.hpp"
#include "reports/model/commands/fleet.hpp"

namespace walprobe::formats {

Document document_of(const Check& check);
// For a page's banner. Unlike the screen's line, it also names the limits that were met.
Headline verdict_of(const Check& check);
Document document_of(const Comparison& comparison);
Document document_of(const Fleet& fleet);

Document document_of(const Diagnosis& diagnosis);

Document document_of(const PowercutResult& result);

Document document_of(const Sizing& sizing);
// For HTML.
Document illustrated_document_of(const Sizing& sizing);
// For one screen.
Document summary_of(const Sizing& sizing);

// Gives the document of a watch's report its own answer.
void answer_watch(const Report& report, Document& document);

// "766 a second at 13 ms, 6 MiB/s"
std::string describe(const Requests& requests);

Document document_of(const WorkloadFile& file);
// For one screen.
Document summary_of(const WorkloadFile& file);

}  // namespace walprobe::formats
