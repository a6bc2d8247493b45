#include "recovery/powercut_files.hpp"

#include "checkpoint/control.hpp"
#include "wal/segment_store.hpp"

namespace walprobe::recovery {
namespace {

bool is_powercut_file(std::string_view name) {
  const std::string_view number = name.substr(name.rfind('.') + 1);
  const auto relation = parse_unsigned(number);
  const bool segment = name.size() == wal::segment_name(0).size() &&
                       name.find_first_not_of("0123456789ABCDEF") == std::string_view::npos;
  return segment || name == checkpoint::kControlName || name == kStoppedMarker ||
         name == wal::kTemporaryName ||
         (relation && name == checkpoint::relation_name(static_cast<std::uint32_t>(*relation)));
}

}  // namespace

os::KeptDirectory create_powercut_files(os::PosixDirectory& parent) {
  auto files = os::KeptDirectory::create(parent, kPowercutDirectory);
  if (!files) {
    throw UsageError(
        parent.path_of(kPowercutDirectory) + " exists, from an earlier test",
        "verify it if you have not, then run `walprobe powercut clean` on " + parent.path());
  }
  return std::move(*files);
}

void remove_powercut_files(os::PosixDirectory& parent, os::KeptDirectory& files) {
  os::PosixDirectory& directory = files.directory();
  const std::vector<std::string> names = directory.list();
  for (const std::string& name : names) {
    if (!is_powercut_file(name)) {
      throw UsageError(directory.path_of(name) + " is not a file of the power-cut test",
                       "move it away first; nothing was removed");
    }
  }
  for (const std::string& name : names) directory.remove(name);
  parent.remove_empty_directory(kPowercutDirectory);
  // Without this sync, the next power cut could bring the files back.
  parent.sync();
}

}  // namespace walprobe::recovery
