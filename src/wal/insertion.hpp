// Reserve, then copy: who is still copying into the ring, and how far they have got.
#pragma once

#include <limits>
#include <vector>

#include "os/clock.hpp"
#include "wal/layout.hpp"
#include "wal/signal.hpp"

namespace walprobe::wal {

class InsertionSlots {
  static constexpr Lsn kIdle = std::numeric_limits<Lsn>::max();

  struct alignas(kCacheLineBytes) Slot {
    std::mutex mutex;
    std::atomic<Lsn> copied_to = kIdle;
    Lsn last_end = 0;  // Of its previous record: the next cannot start before that.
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
    Slot& slot_;
    Lsn start_ = 0;
    Lsn end_ = 0;
  };

  // Where the next record will start, unless one is being inserted.
  Lsn end() const { return end_; }
  // Waits until all before `position` is copied. Returns how far that is true, which may be
  // further.
  Lsn wait_until_copied(Lsn position);
  // Spent waiting for a slot, by all threads, since the last call.
  Nanos take_wait() { return Nanos(waited_.exchange(0)); }

 private:
  Slot& lock_a_slot();

  os::Clock& clock_;
  bool single_lock_;
  std::vector<Slot> slots_;
  alignas(kCacheLineBytes) std::atomic<Lsn> end_;
  alignas(kCacheLineBytes) Signal progress_;
  alignas(kCacheLineBytes) std::atomic<Nanos::rep> waited_ = 0;
};

}  // namespace walprobe::wal
