// From what was seen of a database to the model that is played. docs/capacity.md explains it.
#pragma once

#include "database/model.hpp"
#include "workload/capture.hpp"

namespace walprobe::workload {

constexpr double kLeastCommitBytes = 24;  // A record's header.

// Whether it has less WAL than its commits need, as when a rate is given for a quiet log.
bool has_too_little_wal(const Capture& capture);

// Throws a UsageError that names `source`, for a figure that is missing or impossible. The
// functions below take only a capture that has passed.
void check_figures(const Capture& capture, const std::string& source);

// The server's settings, and for those that the capture lacks, what its figures imply.
Settings settings_of(const Capture& capture);

// At the peak: as captured, or else as its figures imply.
double new_pages_per_second(const Capture& capture);

// Where the figures leave room for doubt.
enum class Reading { dearer, cheaper };

// The captured database as it would be under `settings`, which may differ from its own.
DatabaseModel fit(const Capture& capture, const Settings& settings,
                  Reading reading = Reading::dearer);

}  // namespace walprobe::workload
