// How each other method fared against fdatasync, round by round.
#pragma once

#include "reports/model/report.hpp"

namespace walprobe::advice {

// A change of method must be worth at least this, at the low end of its interval.
constexpr double kMargin = 1.05;

enum class Standing {
  better,     // By the margin on some workload, and not clearly worse on any.
  undecided,  // The intervals allow either.
  no_better,
};

struct Match {
  Workload workload;
  std::optional<Ratio> ratio;
};

struct Challenger {
  SyncMethod method = SyncMethod::open_datasync;
  Standing standing = Standing::undecided;
  std::vector<Match> matches;
  // Why its speed may come from skipping the flush, if it may.
  std::optional<std::string> doubt;
  // It sends fewer flushes than fdatasync, as direct writes to a drive with native FUA do.
  bool relies_on_fua = false;
};

Basis basis_of(const Report& report);
// The rows that decide: the server's if it was asked, and only those opened as it would open them.
// Empty if the deciding probe did not finish.
std::vector<MethodRow> deciding_rows(const Report& report);
const MethodRow* find_row(const std::vector<MethodRow>& rows, SyncMethod method, Workload workload);

// `confidence` is that of the intervals that the standing rests on.
Challenger challenge(const std::vector<MethodRow>& rows, SyncMethod method,
                     double confidence = 0.95);
// Every measured challenger, in order of preference, with its doubts.
std::vector<Challenger> challengers(const Report& report);

}  // namespace walprobe::advice
