// A probe asks one question and returns one typed result. table.cpp lists them all.
#pragma once

#include <span>

#include "os/clock.hpp"
#include "os/posix_file.hpp"
#include "reports/model/report.hpp"

namespace walprobe::probes {

// Empty directories that belong to one probe and go when it ends.
struct Workspace {
  os::PosixDirectory wal;
  os::PosixDirectory data;        // Under --data-dir if that was given.
  std::uint64_t space_bytes = 0;  // For both together.
  // On a raw device there is only this, and neither directory is open.
  os::Directory* raw = nullptr;

  // For the probes that need no file system.
  os::Directory& files() { return raw != nullptr ? *raw : wal; }
};

struct Context {
  const Report& so_far;  // The targets, and the results of earlier probes.
  Workspace& workspace;
  os::Clock& clock;
  // Setting up and reading back count too.
  Nanos budget{};
  Nanos deadline{};
  // The most that the probe may write, to bound the wear on a fast disk.
  std::uint64_t write_limit_bytes = 0;

  const RunOptions& options() const { return so_far.run->options; }
  const Settings& settings() const { return so_far.run->settings; }
  std::uint64_t seed() const { return so_far.run->seed; }
};

enum class Selection { by_default, on_request };

struct Probe {
  std::string_view name;
  std::string_view question;
  Seconds time;
  Selection selection;
  // Runs the probe and files its result. An I/O error is thrown, and ends the whole run.
  void (*run)(const Context&, Probes&);
  // Files a result that says only why there is none.
  void (*record)(Probes&, const Outcome&);
  // What it needs that is not installed, with the cure. Asked before anything is measured.
  std::optional<std::string> (*missing)(const RunOptions&) = nullptr;
};

// In the order in which they run.
std::span<const Probe> all_probes();
// Throws UsageError.
const Probe& probe_named(std::string_view name);

AlignmentResult probe_alignment(const Context& context);
CacheResult probe_cache(const Context& context);
MethodsResult probe_methods(const Context& context);
SizesResult probe_sizes(const Context& context);
LoadResult probe_load(const Context& context);
WriterResult probe_writer(const Context& context);
InsertionResult probe_insertion(const Context& context);
CheckpointResult probe_checkpoint(const Context& context);
SustainedResult probe_sustained(const Context& context);
RotationResult probe_rotation(const Context& context);
PostgresResult probe_postgres(const Context& context);
std::optional<std::string> postgres_missing(const RunOptions& options);
FioResult probe_fio(const Context& context);
std::optional<std::string> fio_missing(const RunOptions& options);

}  // namespace walprobe::probes
