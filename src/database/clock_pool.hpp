// A model of shared_buffers that tracks only page numbers. It stores no page contents and does no
// I/O.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

namespace walprobe::database {

class ClockPool {
 public:
  using Page = std::uint64_t;
  explicit ClockPool(std::size_t frames) : frames_(frames) { frame_of_.reserve(frames); }

  struct Touch {
    bool missed = false;
    std::optional<Page> dirty_victim;
  };
  Touch touch(Page page, bool changes);

  // Returns the pages that are dirty now, in ascending order.
  std::vector<Page> begin_checkpoint();
  // Marks the page clean. Returns false if the page was evicted, and so already written, since the
  // checkpoint began.
  bool write_for_checkpoint(Page page);

 private:
  struct Frame {
    std::optional<Page> page;
    std::uint8_t usage = 0;
    bool dirty = false;
    bool in_checkpoint = false;
  };
  std::size_t sweep();

  std::vector<Frame> frames_;
  std::unordered_map<Page, std::size_t> frame_of_;
  // The frames dirtied since the last checkpoint began. Some may be clean again.
  std::vector<std::size_t> dirtied_;
  std::size_t hand_ = 0;
};

}  // namespace walprobe::database
