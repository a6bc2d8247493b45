#include "wal/log.hpp"

#include <stdexcept>
#include <utility>

#include "base/invariant.hpp"
#include "os/processes/signals.hpp"

namespace walprobe::wal {

Log::Log(LogStore& store, os::Clock& clock, const LogOptions& options)
    : store_(store),
      clock_(clock),
      options_(options),
      ring_(options.ring),
      slots_(options.slots, clock, options.start),
      written_(options.start),
      flushed_(options.start) {}

void Log::unless_failed(auto io) {
  if (failure_) std::rethrow_exception(failure_);
  try {
    io();
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
}

Lsn Log::append(RecordKind kind, Bytes body) {
  if (body.size() > kLargestBodyBytes) throw std::length_error("a log record is too long");
  const std::uint64_t body_checksum = checksum(body);
  InsertionSlots::Reservation reservation(slots_, sizeof(RecordHeader) + body.size());
  const Lsn start = reservation.start();
  const RecordHeader header = make_header(id(), start, kind, body.size(), body_checksum);
  return copy(reservation, copy(reservation, start, bytes_of(header)), body);
}

Lsn Log::copy(InsertionSlots::Reservation& reservation, Lsn position, Bytes bytes) {
  while (!bytes.empty()) {
    if (page_of(position) >= page_of(written_) + ring_.pages()) {
      reservation.publish(position);
      free_page_for(position);
    }
    const MutableBytes room = ring_.room_at(position);
    const std::size_t count = std::min(room.size(), bytes.size());
    std::memcpy(room.data(), bytes.data(), count);
    bytes = bytes.subspan(count);
    position += count;
  }
  return position;
}

// The ring is full: write its oldest page, with no sync call.
void Log::free_page_for(Lsn position) {
  const Nanos began = clock_.now();
  const Lsn needed = start_of(page_of(position) - ring_.pages() + 1);
  // Wait before taking the gate, because threads that are still copying may need the gate too.
  slots_.wait_until_copied(needed);
  while (written_ < needed) {
    if (!gate_.acquire_or_wait()) continue;
    const std::lock_guard held(gate_, std::adopt_lock);
    if (written_ >= needed) break;
    ++counters_.ring_full_writes;
    unless_failed([&] { write_out(needed); });
  }
  ring_wait_.fetch_add((clock_.now() - began).count(), std::memory_order_relaxed);
}

// As in the server: wait for the copies before `position`, and try the gate. The winner writes
// all that is copied, and syncs. The others wait for it, and look again.
void Log::flush(Lsn position) {
  while (flushed_ < position) {
    const Lsn copied = slots_.wait_until_copied(position);
    if (!gate_.acquire_or_wait()) continue;
    const std::lock_guard held(gate_, std::adopt_lock);
    if (flushed_ < position) unless_failed([&] { lead_flush(copied); });
  }
}

void Log::hold_writes(const std::function<void()>& chore) {
  while (!gate_.acquire_or_wait()) os::throw_if_interrupted();
  const std::lock_guard held(gate_, std::adopt_lock);
  gate_.expect_brief_holds(false);
  chore();
}

void Log::lead_flush(Lsn copied) {
  if (options_.commit_delay > 0ns && open_transactions_ > options_.commit_siblings) {
    clock_.sleep_for(options_.commit_delay);
    // Safe with the gate held: all before `copied` is done, so this waits for no one who needs it.
    copied = slots_.wait_until_copied(copied);
  }
  invariant(flushed_ <= written_);
  const Nanos began = clock_.now();
  write_out(copied);
  store_.sync();
  const Nanos took = clock_.now() - began;
  counters_.flushes.record(took);
  gate_.expect_brief_holds(took < 10us);
  flushed_ = written_.load();
}

void Log::write_out(Lsn position) {
  if (position <= written_) return;
  counters_.writes += ring_.write(store_, written_, position);
  written_ = position;
}

Lsn Log::finish_page() {
  const Lsn body_start = end() + sizeof(RecordHeader);
  const std::vector<std::byte> padding(start_of(page_of(body_start) + 1) - body_start);
  flush(append(RecordKind::filler, padding));
  return end();
}

LogCounters Log::take_counters() {
  LogCounters taken;
  while (!gate_.acquire_or_wait()) continue;
  const std::lock_guard held(gate_, std::adopt_lock);
  std::swap(taken, counters_);
  taken.slot_wait = slots_.take_wait();
  taken.ring_wait = Nanos(ring_wait_.exchange(0));
  return taken;
}

}  // namespace walprobe::wal
