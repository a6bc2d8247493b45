#include "database/cycle.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/invariant.hpp"

namespace walprobe::database {
namespace {

Seconds slice_of(const Cycle& cycle) {
  return cycle.length / static_cast<double>(cycle.slices.size());
}

Work done_by(const Cycle& cycle, Seconds position) {
  const double cycles = std::floor(position / cycle.length);
  const Seconds slice = slice_of(cycle);
  Seconds left = position - cycles * cycle.length;
  Work done;
  for (const Work& rates : cycle.slices) {
    done.add(rates, (cycles * slice + std::clamp<Seconds>(left, 0s, slice)).count());
    left -= slice;
  }
  return done;
}

Work mean_between(const Cycle& cycle, Seconds from, Seconds to) {
  Work mean;
  mean.add(cycle.between(from, to), 1 / (to - from).count());
  return mean;
}

// Finds the `length` of time within the checkpoint's write phase in which the most bytes of WAL and
// pages are written, and returns its start.
Seconds busiest_start(const Cycle& cycle, Seconds length) {
  Seconds best{};
  double most = 0;
  for (Seconds start{}; start + length <= cycle.writing; start += slice_of(cycle)) {
    const Work work = cycle.between(start, start + length);
    const double bytes = cycle.wal_bytes(work) + kPageBytes * work.page_writes();
    if (bytes > most) std::tie(most, best) = std::pair(bytes, start);
  }
  return best;
}

// Cuts a cycle down to `length` without speeding up its work. The result is the busiest part of the
// write phase followed by the end of the cycle, in the same proportion as in the whole cycle.
Cycle shortened(const Cycle& whole, Seconds length) {
  const double share = length / whole.length;
  Cycle part = whole;
  part.length = length;
  part.writing *= share;
  part.deadline *= share;
  const Seconds start = busiest_start(whole, part.writing);
  const Seconds slice = slice_of(part);
  for (Seconds at{}; Work & rates : part.slices) {
    const Seconds from = at < part.writing ? start + at : whole.length - length + at;
    rates = mean_between(whole, from, from + slice);
    at += slice;
  }
  return part;
}

// Autovacuum runs seldom, but then as fast as its cost limit allows. To imitate that, the cycle's
// vacuum work is moved to its start and done at that speed. The total stays the same.
void concentrate_vacuum(Cycle& cycle) {
  double left = cycle.total().vacuumed / slice_of(cycle).count();
  const double pace = std::max(kVacuumPagesPerSecond, cycle.mean().vacuumed);
  for (Work& rates : cycle.slices) left -= rates.vacuumed = std::min(left, pace);
}

}  // namespace

void Writes::add(const Writes& more, double times) {
  pages += times * more.pages;
  operations += times * more.operations;
}

Writes Work::of_backends() const {
  Writes all = backends;
  all.add(Writes::of(vacuumed, kMostNeighbours));
  return all;
}

void Work::add(const Work& more, double times) {
  record_bytes += times * more.record_bytes;
  images += times * more.images;
  checkpointer.add(more.checkpointer, times);
  bgwriter.add(more.bgwriter, times);
  backends.add(more.backends, times);
  new_pages += times * more.new_pages;
  vacuumed += times * more.vacuumed;
}

const Work& Cycle::at(Seconds position) const {
  return slices[static_cast<std::size_t>(position / slice_of(*this)) % slices.size()];
}

Work Cycle::between(Seconds from, Seconds to) const {
  invariant(!slices.empty() && length > 0s && from >= 0s);
  Work work = done_by(*this, to);
  work.add(done_by(*this, from), -1);
  return work;
}

Work Cycle::mean() const { return mean_between(*this, 0s, length); }

Work Cycle::streamed(const Work& work) const {
  Work stream{.vacuumed = work.vacuumed};
  stream.add({.record_bytes = work.record_bytes,
              .images = work.images,
              .backends = work.backends,
              .new_pages = work.new_pages},
             1 - share_in_transactions);
  return stream;
}

Writes Cycle::unhinted(const Work& work) const {
  Writes waiting = Writes::of(work.new_pages, kMostNeighbours);
  if (backend_flush_after_bytes == 0) waiting.add(work.of_backends());
  if (flush_after_bytes == 0) waiting.add(work.checkpointer);
  return waiting;
}

NewSegments TestPeriod::new_segments() const {
  const Seconds start = from + lead_in;
  const double bytes =
      cycle.new_segment_share * cycle.wal_bytes(cycle.between(start, start + timed));
  if (bytes < kPageBytes) return {};
  const double count = std::ceil(bytes / static_cast<double>(cycle.segment_bytes));
  return {static_cast<std::uint64_t>(count),
          static_cast<std::uint64_t>(bytes / count) / kPageBytes * kPageBytes,
          start + timed / count / 2, timed / count};
}

Cycle steady_cycle(const Work& each_second, Seconds writing) {
  return {.length = writing, .writing = writing, .deadline = writing, .slices = {each_second}};
}

TestPeriod short_period(const Cycle& whole, Seconds timed) {
  // The rates are averaged over 3 s, because a disk's cap lets a shorter peak through as a burst.
  const Seconds busiest = std::min<Seconds>(3s, whole.writing);
  const Seconds start = busiest_start(whole, busiest);
  TestPeriod period{.cycle = whole, .lead_in = kShortLeadIn, .timed = timed};
  Cycle& cycle = period.cycle;
  cycle.length = cycle.writing = period.until();
  cycle.deadline = cycle.length * (whole.deadline / whole.writing);
  cycle.slices = {mean_between(whole, start, start + busiest)};
  // Commits run through the sync phase only if it has a burst to write. Otherwise the phase is
  // short, and would take a far larger share of this test than of a server's time.
  period.waits_for_sync = cycle.burst().pages * kPageBytes > kLargestOperationBytes;
  return period;
}

TestPeriod long_period(const Cycle& whole, Seconds writeback) {
  Cycle cycle = whole.length > kLongTimed ? shortened(whole, kLongTimed) : whole;
  // A kernel that keeps pages dirty for longer than this test lasts makes larger bursts. The writes
  // that get no writeback hint are scaled up so that the test's bursts are as large.
  const double burst_scale = std::max(std::min(whole.length, writeback) / kUsualWriteback, 1.0);
  for (Work& rates : cycle.slices) {
    rates.new_pages *= burst_scale;
    if (cycle.backend_flush_after_bytes == 0)
      rates.backends.add(Writes(rates.backends), burst_scale - 1);
  }
  concentrate_vacuum(cycle);
  const Seconds length = cycle.length;
  // Whole cycles are timed, unless that would make the test more than a fifth longer.
  const Seconds timed =
      std::min<Seconds>(std::ceil(kLongTimed / length - 1e-6) * length, 1.2 * kLongTimed);
  // The period ends where a cycle ends, so it may include one sync phase too many but never one too
  // few.
  const Seconds from = std::ceil((kLongLeadIn + timed) / length) * length - timed - kLongLeadIn;
  return {std::move(cycle), std::max<Seconds>(from, 0s), kLongLeadIn, timed};
}

}  // namespace walprobe::database
