// Crash recovery. It repairs pages in memory and writes nothing, so the evidence stays as it was.
#pragma once

#include <functional>
#include <unordered_map>

#include "checkpoint/control.hpp"
#include "wal/reader.hpp"

namespace walprobe::recovery {

using CommitVisitor = std::function<void(const wal::CommitRecord& commit, wal::Lsn end)>;

enum class PageState {
  whole,
  repaired,  // Torn on the disk, and restored from the log.
  damaged,   // Torn or missing, or a change to it is not in the log. Data is lost.
};

class Recovery {
 public:
  // Replays the log from the control file's redo point to its true end. Commits that ended before
  // that point are not visited: the checkpoint put their changes in the pages.
  Recovery(wal::LogSource& log, os::Directory& data, const checkpoint::Control& control,
           const CommitVisitor& on_commit);

  wal::Lsn end() const { return end_; }

  struct Page {
    PageState state = PageState::whole;
    std::vector<std::byte> bytes;

    checkpoint::DataPageHeader header() const { return load<checkpoint::DataPageHeader>(bytes); }
  };
  // As a server would see it after recovery.
  Page page(checkpoint::PageId id);

 private:
  void replay(const wal::Record& record);
  Page read_from_disk(checkpoint::PageId id);
  Page& replayed_page(checkpoint::PageId id);

  os::Directory& data_;
  checkpoint::Control control_;
  wal::Lsn end_ = 0;
  std::unordered_map<checkpoint::PageId, Page> replayed_;
  std::optional<std::uint32_t> open_number_;
  std::unique_ptr<os::File> open_file_;
};

}  // namespace walprobe::recovery
