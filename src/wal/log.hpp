// The write-ahead log: any number of threads append and flush.
#pragma once

#include <exception>
#include <functional>

#include "stats/histogram.hpp"
#include "wal/insertion.hpp"
#include "wal/ring.hpp"
#include "wal/write_gate.hpp"

namespace walprobe::wal {

struct LogOptions {
  RingOptions ring;
  unsigned slots = 8;
  Nanos commit_delay{};
  unsigned commit_siblings = 5;
  Lsn start = 0;  // To go on from an earlier log's `finish_page`.
};

struct LogCounters {
  std::uint64_t writes = 0;
  std::uint64_t ring_full_writes = 0;  // The server's wal_buffers_full.
  stats::Histogram flushes;            // A leader's write and sync together.
  Nanos slot_wait{};
  Nanos ring_wait{};
};

// After the first failed write or sync, everything that needs the disk throws that same error: a
// retry could succeed with the data gone.
class Log {
 public:
  Log(LogStore& store, os::Clock& clock, const LogOptions& options);

  // Returns the record's end, which is what to flush to.
  Lsn append(RecordKind kind, Bytes body);
  // Returns once all before `position` is durable. `position` must have come from `append`.
  void flush(Lsn position);

  // Nothing is written or flushed until `chore` ends, as when the server makes a new segment.
  void hold_writes(const std::function<void()>& chore);
  // Only while no thread is using the log.
  void set_commit_delay(Nanos delay) { options_.commit_delay = delay; }

  std::uint64_t id() const { return options_.ring.log_id; }
  Lsn end() const { return slots_.end(); }
  Lsn flushed() const { return flushed_; }
  LogStore& store() { return store_; }

  // Counts as one of commit_siblings while it lives.
  class Transaction {
   public:
    explicit Transaction(Log& log)
        : open_(log.options_.commit_delay > 0ns ? &log.open_transactions_ : nullptr) {
      if (open_ != nullptr) ++*open_;
    }
    ~Transaction() {
      if (open_ != nullptr) --*open_;
    }
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;

   private:
    std::atomic<unsigned>* open_;
  };

  // Since the last call.
  LogCounters take_counters();
  // Only while no thread is using the log.
  void set_write_path(WritePath path) { ring_.set_path(path); }
  // Likewise. Pads the log to the edge of a page, flushes it, and returns that position.
  Lsn finish_page();

 private:
  Lsn copy(InsertionSlots::Reservation& reservation, Lsn position, Bytes bytes);
  void free_page_for(Lsn position);
  // These need the gate.
  void lead_flush(Lsn copied);
  void write_out(Lsn position);
  void unless_failed(auto io);

  LogStore& store_;
  os::Clock& clock_;
  LogOptions options_;
  Ring ring_;
  InsertionSlots slots_;
  WriteGate gate_;
  alignas(kCacheLineBytes) std::atomic<Lsn> written_;
  std::atomic<Lsn> flushed_;
  alignas(kCacheLineBytes) std::atomic<unsigned> open_transactions_ = 0;
  std::atomic<Nanos::rep> ring_wait_ = 0;
  LogCounters counters_;
  std::exception_ptr failure_;
};

}  // namespace walprobe::wal
