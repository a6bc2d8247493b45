// The lines that a report opens with.
#pragma once

#include "reports/formats/document.hpp"

namespace walprobe::formats {

std::vector<Headline> answer_of(const Report& report);

}  // namespace walprobe::formats
