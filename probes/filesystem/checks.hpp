// The checks of the `filesystem` probe, in one directory.
#pragma once

#include "probes/probe.hpp"

namespace walprobe::probes {

// What is wrong, or null.
using Fault = std::optional<std::string>;

class Checklist {
 public:
  Checklist(os::PosixDirectory& scratch, std::vector<FilesystemCheck>& checks, bool is_data)
      : scratch_(scratch), checks_(checks), is_data_(is_data) {}

  os::PosixDirectory& scratch() { return scratch_; }
  // A call that the volume refuses is a fault too. An I/O error is thrown, since it says nothing of
  // what the volume can do. The result is valid until the next attempt.
  FilesystemCheck& attempt(const std::string& name, const std::function<Fault()>& trial);
  // The errno of the last attempt, or 0.
  int last_error() const { return last_error_; }

 private:
  os::PosixDirectory& scratch_;
  std::vector<FilesystemCheck>& checks_;
  bool is_data_;
  int last_error_ = 0;
};

// The calls that one process makes on its files.
CallFaults check_calls(Checklist& list);
void check_links(Checklist& list, bool needs_symbolic_links);
// Whether the server would accept a data directory here. `path` is the directory that the user
// named, and `holds_data` is false if only the WAL will lie in it.
void check_ownership(Checklist& list, const RunOptions& options, const std::string& path,
                     bool holds_data);
// What two processes see of each other's work.
void check_sharing(Checklist& list, os::Clock& clock);

// Records the probe's result for a volume on which not even a scratch directory can be had. False
// if the error does not come from that.
bool note_unusable_volume(const IoError& error, Report& report);
// Copies what the probe found of the calls to the targets, where the verdict looks for it.
void note_call_faults(Report& report);

}  // namespace walprobe::probes
