// Fits a database model to a captured workload. docs/capacity.md explains the fit.
#pragma once

#include "database/model.hpp"
#include "workload/capture.hpp"

namespace walprobe::workload {

constexpr double kLeastCommitBytes = 24;  // The size of a WAL record's header.

// Whether the capture has less WAL than its commits need. That happens when --rate is given for the
// log of a quiet server.
bool has_too_little_wal(const Capture& capture);

// Throws a UsageError that names `source` if a figure is missing or impossible. The functions below
// accept only a capture that has passed this check.
void check_figures(const Capture& capture, const std::string& source);

// The server's captured settings. Missing ones are inferred from the capture's figures.
Settings settings_of(const Capture& capture);

// The rate at which tables grow at the peak. If it was not captured, it is inferred from the other
// figures.
double new_pages_per_second(const Capture& capture);

// What to assume where the capture's figures allow more than one explanation: the one that demands
// more of the disk, or the one that demands less.
enum class Assumption { more_demanding, less_demanding };

// Returns the model of the captured database under `settings`, which may differ from the captured
// settings.
DatabaseModel fit(const Capture& capture, const Settings& settings,
                  Assumption assumption = Assumption::more_demanding);

}  // namespace walprobe::workload
