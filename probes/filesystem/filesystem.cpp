// Whether initdb and the server can work here. docs/probes.md lists the checks.
#include <fmt/format.h>

#include "os/files/file_checks.hpp"
#include "os/processes/programs.hpp"
#include "probes/filesystem/checks.hpp"

namespace walprobe::probes {
namespace {

Fault lack_of_room(const os::Room& room, std::uint64_t bytes, std::uint64_t files) {
  if (room.free_bytes.value_or(bytes) < bytes)
    return fmt::format("only {} is free, and a new cluster needs {}", format_size(*room.free_bytes),
                       format_size(bytes));
  if (room.free_inodes.value_or(files) < files)
    return fmt::format("only {} inodes are free, and a new cluster needs {}", *room.free_inodes,
                       files);
  return std::nullopt;
}

// Returns whether there is enough for the other checks too.
bool check_room(const Context& context, Checklist& wal, Checklist& data, FilesystemResult& result) {
  const std::uint64_t wal_bytes = kNewSegments * context.settings().wal_segment_bytes;
  result.room = wal.scratch().room();
  if (os::on_one_filesystem(wal.scratch(), data.scratch())) {
    const auto for_both = [&] {
      return lack_of_room(result.room, wal_bytes + kNewDataBytes, kNewClusterFiles);
    };
    return wal.attempt("room", for_both).passed;
  }
  result.data_room = data.scratch().room();
  wal.attempt("room", [&] { return lack_of_room(result.room, wal_bytes, kNewSegments); });
  data.attempt("room",
               [&] { return lack_of_room(*result.data_room, kNewDataBytes, kNewClusterFiles); });
  return std::ranges::all_of(result.checks, &FilesystemCheck::passed);
}

}  // namespace

FilesystemResult measure(const Context& context, Ask<FilesystemResult>) {
  const RunOptions& options = context.options();
  const bool is_split = options.data_directory && os::resolve_path(*options.data_directory) !=
                                                      os::resolve_path(options.directory);
  FilesystemResult result;
  Checklist wal(dynamic_cast<os::PosixDirectory&>(context.workspace.wal), result.checks, false);
  Checklist data(dynamic_cast<os::PosixDirectory&>(context.workspace.data), result.checks, true);
  if (!check_room(context, wal, data, result)) return result;

  check_ownership(wal, options, options.directory, !is_split);
  result.data_calls = result.calls = check_calls(wal);
  check_links(wal, false);
  check_sharing(wal, context.clock);
  if (!is_split) return result;

  check_ownership(data, options, *options.data_directory, true);
  result.data_calls = check_calls(data);
  check_links(data, true);  // pg_wal will be a link to the other volume.
  check_sharing(data, context.clock);
  return result;
}

bool note_unusable_volume(const IoError& error, Report& report) {
  const bool is_full = error.code() == ENOSPC || error.code() == EDQUOT;
  if (!is_full && error.code() != EACCES) return false;
  const auto& data = report.run->options.data_directory;
  report.probes.filesystem = FilesystemResult{
      .checks = {
          {.name = is_full ? "room" : "owner",
           .passed = false,
           .detail = is_full ? "not even a small file fits (" + error_text(error.code()) + ")"
                             : "a new directory cannot be used by the user who made it",
           .in_data_directory = data && std::string_view(error.what()).find(" on " + *data) !=
                                            std::string_view::npos}}};
  return true;
}

void note_call_faults(Report& report) {
  if (!report.probes.filesystem) return;
  const auto note = [](const CallFaults& faults, Target& target) {
    target.missing_calls = faults.missing;
    std::erase_if(target.disabled_methods, syncs_by_flag);
    std::ranges::copy(faults.dropped_flags, std::back_inserter(target.disabled_methods));
  };
  note(report.probes.filesystem->calls, report.target);
  if (report.data_target) note(report.probes.filesystem->data_calls, *report.data_target);
}

}  // namespace walprobe::probes
