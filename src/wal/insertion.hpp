// Reserve, then copy: who is still copying into the ring, and how far they have got.
#pragma once

#include <atomic>
#include <vector>

#include "os/clock.hpp"
#include "os/processes/blocking.hpp"
#include "wal/layout.hpp"
#include "wal/spin.hpp"

namespace walprobe::wal {

class InsertionSlots {
  // A free slot holds this bit plus the end of its last record, which its next record cannot start
  // before. The bit makes a free slot's position greater than any real one.
  static constexpr Lsn kFree = Lsn{1} << 63U;

  struct alignas(kCacheLineBytes) Slot {
    bool try_take();

    std::atomic<Lsn> copied_to = kFree;
    os::Mutex queue;  // For those who found every slot taken.
  };

 public:
  // With no slots, one lock covers both reserving and copying, as before PostgreSQL 9.4.
  InsertionSlots(unsigned slots, os::Clock& clock, Lsn start);

  // Room for one record. It counts as copied when this is destroyed.
  class Reservation {
   public:
    Reservation(InsertionSlots& slots, std::size_t bytes);
    ~Reservation();
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;

    Lsn start() const { return start_; }
    // Must precede any wait for the writer, which may be waiting for this very record.
    void publish(Lsn copied_to);

   private:
    InsertionSlots& slots_;
    Slot* slot_ = nullptr;  // Null under the single lock.
    Lsn start_ = 0;
    Lsn end_ = 0;
  };

  // Where the next record will start, unless one is being inserted.
  Lsn end() const { return end_; }
  // Waits until all before `position` is copied. Returns how far that is true, which may be
  // further.
  Lsn wait_until_copied(Lsn position);
  // Spent waiting for a slot or the lock, by all threads, since the last call.
  Nanos take_wait() { return Nanos(waited_.exchange(0)); }

 private:
  Slot& take_a_slot();
  void timed_wait(auto wait);

  os::Clock& clock_;
  std::vector<Slot> slots_;
  alignas(kCacheLineBytes) std::atomic<Lsn> end_;
  os::Mutex single_lock_;
  alignas(kCacheLineBytes) std::atomic<Nanos::rep> waited_ = 0;
};

}  // namespace walprobe::wal
