#include "database/clock_pool.hpp"

#include <algorithm>
#include <utility>

namespace walprobe::database {

// The clock hand lowers the usage count of each frame that it passes, and stops at the first frame
// whose count is already zero.
std::size_t ClockPool::sweep() {
  while (true) {
    hand_ = (hand_ + 1) % frames_.size();
    if (frames_[hand_].usage == 0) return hand_;
    --frames_[hand_].usage;
  }
}

ClockPool::Touch ClockPool::touch(Page page, bool changes) {
  constexpr std::uint8_t kMostUsage = 5;
  Touch touch;
  const auto [place, missed] = frame_of_.try_emplace(page);
  if (missed) {
    place->second = sweep();
    const Frame victim = std::exchange(frames_[place->second], Frame{page});
    if (victim.page) frame_of_.erase(*victim.page);
    touch = {true, victim.dirty ? victim.page : std::nullopt};
  }
  Frame& frame = frames_[place->second];
  if (frame.usage < kMostUsage) ++frame.usage;
  if (changes && !std::exchange(frame.dirty, true)) dirtied_.push_back(place->second);
  return touch;
}

std::vector<ClockPool::Page> ClockPool::begin_checkpoint() {
  std::vector<Page> pages;
  for (const std::size_t number : std::exchange(dirtied_, {})) {
    Frame& frame = frames_[number];
    if (frame.dirty && !std::exchange(frame.in_checkpoint, true)) pages.push_back(*frame.page);
  }
  std::ranges::sort(pages);
  return pages;
}

bool ClockPool::write_for_checkpoint(Page page) {
  const auto place = frame_of_.find(page);
  if (place == frame_of_.end()) return false;
  Frame& frame = frames_[place->second];
  if (!std::exchange(frame.in_checkpoint, false)) return false;
  frame.dirty = false;
  return true;
}

}  // namespace walprobe::database
