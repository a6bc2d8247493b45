// From measurements to advice. Everything under reports/advice is a pure function of a report.
#pragma once

#include "reports/model/report.hpp"

namespace walprobe::advice {

// Fills in the verdict, the recommendation and the findings, gravest first. Keeps
// `recommendation.basis` if it is `imported`.
void conclude(Report& report);
// Those of equal severity keep their order.
std::vector<Finding> gravest_first(const std::vector<Finding>& findings);

}  // namespace walprobe::advice
