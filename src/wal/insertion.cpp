#include "wal/insertion.hpp"

#include <algorithm>

namespace walprobe::wal {

InsertionSlots::InsertionSlots(unsigned slots, os::Clock& clock, Lsn start)
    : clock_(clock), single_lock_(slots == 0), slots_(std::max(slots, 1U)), end_(start) {}

// The same slot as last time, whose cache line this thread has; the next one after a wait.
InsertionSlots::Slot& InsertionSlots::lock_a_slot() {
  static std::atomic<unsigned> threads_seen = 0;
  thread_local unsigned favourite = threads_seen++;
  Slot& slot = slots_[favourite % slots_.size()];
  if (slot.mutex.try_lock()) return slot;
  const Nanos began = clock_.now();
  slot.mutex.lock();
  waited_.fetch_add((clock_.now() - began).count(), std::memory_order_relaxed);
  ++favourite;
  return slot;
}

InsertionSlots::Reservation::Reservation(InsertionSlots& slots, std::size_t bytes)
    : slots_(slots), slot_(slots.lock_a_slot()) {
  if (slots_.single_lock_) {
    start_ = slots_.end_.load(std::memory_order_relaxed);
  } else {
    // The addition publishes this store: whoever sees the room taken also sees the slot busy.
    slot_.copied_to.store(slot_.last_end, std::memory_order_relaxed);
    start_ = slots_.end_.fetch_add(bytes);
  }
  slot_.last_end = end_ = start_ + bytes;
}

InsertionSlots::Reservation::~Reservation() {
  publish(slots_.single_lock_ ? end_ : kIdle);
  slot_.mutex.unlock();
}

void InsertionSlots::Reservation::publish(Lsn copied_to) {
  if (slots_.single_lock_) return slots_.end_.store(copied_to, std::memory_order_release);
  slot_.copied_to = copied_to;
  slots_.progress_.announce();
}

Lsn InsertionSlots::wait_until_copied(Lsn position) {
  Lsn copied = end_;
  if (single_lock_) return copied;
  for (const Slot& slot : slots_) {
    Lsn reached = slot.copied_to;
    if (reached < position) {
      progress_.wait([&] {
        reached = slot.copied_to;
        return reached >= position;
      });
    }
    copied = std::min(copied, reached);
  }
  return copied;
}

}  // namespace walprobe::wal
