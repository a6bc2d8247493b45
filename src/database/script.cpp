#include "database/script.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace walprobe::database {

Transaction::Transaction(const Cycle& cycle, Seconds position, Random& random) {
  const Work& work = cycle.at(position);
  const double each = cycle.share_in_transactions / cycle.commits_per_second;
  images_ = round_at_random(each * work.images, random);
  wal_bytes_ = static_cast<std::uint64_t>(
      std::round(each * work.record_bytes + static_cast<double>(images_) * cycle.image_bytes));
  left_ = {cycle.client_time > 0s ? 1U : 0U, round_at_random(each * work.backends.pages, random),
           round_at_random(each * work.new_pages, random),
           round_at_random(cycle.waited_reads_per_second / cycle.commits_per_second, random)};
}

Transaction::Act Transaction::next() {
  for (std::size_t act = 0; act < left_.size(); ++act) {
    if (left_.at(act) == 0) continue;
    --left_.at(act);
    return static_cast<Act>(act);
  }
  return Act::commit;
}

Pacer::Pacer(const Cycle& cycle, Seconds from, Seconds until)
    : cycle_(cycle),
      done_(from),
      until_(until),
      start_(std::floor((from - cycle.writing) / cycle.length + 1) * cycle.length) {}

Pacer::Turn Pacer::wake_at(Seconds position) {
  const Seconds end = std::min(start_ + cycle_.writing, until_);
  // The extra microsecond keeps a rounding error from leaving a tiny remainder for another nap.
  const Seconds due = std::min<Seconds>(position + kCheckpointerNap + 1us, end);
  Turn turn{cycle_.between(std::exchange(done_, due), due).checkpointer};
  if (due < end) return turn;
  turn.sync_by = start_ + cycle_.deadline + kCheckpointerNap;
  start_ += cycle_.length;
  return turn;
}

}  // namespace walprobe::database
