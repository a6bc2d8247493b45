#include "wal/insertion.hpp"

#include <algorithm>
#include <thread>

namespace walprobe::wal {
namespace {

// A holder frees its slot with a plain store and wakes nobody: a fence there would wait for the
// whole copy to leave the core. So waiters look: at once, then after giving the holder their core,
// and then, if it is waiting for the disk, at intervals that stay a small share of the wait.
void poll_until(auto ready) {
  constexpr int kSpins = 20;
  constexpr int kYields = 100;
  os::announce_wait(ready);
  for (int look = 0; look < kSpins + kYields; ++look) {
    if (ready()) return;
    if (look < kSpins) {
      relax();
    } else {
      std::this_thread::yield();
    }
  }
  for (Nanos nap = 10us; !ready(); nap = std::min<Nanos>(nap + nap / 16, 10ms))
    std::this_thread::sleep_for(nap);
}

}  // namespace

InsertionSlots::InsertionSlots(unsigned slots, os::Clock& clock, Lsn start)
    : clock_(clock), slots_(slots), end_(start) {}

bool InsertionSlots::Slot::try_take() {
  Lsn seen = copied_to.load(std::memory_order_relaxed);
  return seen >= kFree && copied_to.compare_exchange_strong(seen, seen - kFree);
}

void InsertionSlots::timed_wait(auto wait) {
  const Nanos began = clock_.now();
  wait();
  waited_.fetch_add((clock_.now() - began).count(), std::memory_order_relaxed);
}

// The same slot as last time, whose cache line this thread has, or else any that is free.
InsertionSlots::Slot& InsertionSlots::take_a_slot() {
  static std::atomic<std::size_t> threads_seen = 0;
  thread_local std::size_t favourite = threads_seen++;
  for (std::size_t tried = 0; tried < slots_.size(); ++tried, ++favourite) {
    if (favourite >= slots_.size()) favourite %= slots_.size();
    if (slots_[favourite].try_take()) return slots_[favourite];
  }
  Slot& slot = slots_[favourite % slots_.size()];
  timed_wait([&] {
    const std::lock_guard first_in_queue(slot.queue);
    while (!slot.try_take())
      poll_until([&] { return slot.copied_to.load(std::memory_order_relaxed) >= kFree; });
  });
  return slot;
}

InsertionSlots::Reservation::Reservation(InsertionSlots& slots, std::size_t bytes) : slots_(slots) {
  if (slots_.slots_.empty()) {
    if (!slots_.single_lock_.try_lock()) slots_.timed_wait([&] { slots_.single_lock_.lock(); });
    start_ = slots_.end_.load(std::memory_order_relaxed);
  } else {
    // In this order, whoever sees the room reserved also sees the slot taken.
    slot_ = &slots_.take_a_slot();
    start_ = slots_.end_.fetch_add(bytes);
  }
  end_ = start_ + bytes;
}

InsertionSlots::Reservation::~Reservation() {
  publish(slot_ != nullptr ? kFree + end_ : end_);
  if (slot_ == nullptr) slots_.single_lock_.unlock();
}

void InsertionSlots::Reservation::publish(Lsn copied_to) {
  (slot_ != nullptr ? slot_->copied_to : slots_.end_).store(copied_to, std::memory_order_release);
}

Lsn InsertionSlots::wait_until_copied(Lsn position) {
  Lsn copied = end_;
  for (const Slot& slot : slots_) {
    Lsn reached = 0;
    poll_until([&] {
      reached = slot.copied_to;
      return reached >= position;
    });
    copied = std::min(copied, reached);
  }
  return copied;
}

}  // namespace walprobe::wal
