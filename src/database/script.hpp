// The steps of a transaction and of a checkpoint. Tests on a real disk and on a modelled volume
// both use this code, so that they do the same work.
#pragma once

#include <array>

#include "database/cycle.hpp"

namespace walprobe::database {

class Transaction {
 public:
  // A transaction does its actions in this order.
  enum class Act { think, evict, extend, read, commit };

  Transaction() = default;
  // Draws a random transaction, typical of those that begin at `position`.
  Transaction(const Cycle& cycle, Seconds position, Random& random);

  // Returns the next action. `evict`, `extend` and `read` each stand for one page, and `commit`
  // comes last.
  Act next();
  std::uint64_t wal_bytes() const { return wal_bytes_; }
  std::uint64_t images() const { return images_; }

 private:
  std::uint64_t images_ = 0;
  std::uint64_t wal_bytes_ = 0;
  std::array<std::uint64_t, 4> left_{};  // How many of each action remain before the commit.
};

// Paces a checkpointer: tells it how many pages to write before each nap, and when to sync.
class Pacer {
 public:
  struct Turn {
    Writes pages;
    // The deadline of the sync phase. It is set only if that phase follows these pages.
    std::optional<Seconds> sync_by;
  };

  // The last turn ends at `until`, and always asks for a sync.
  Pacer(const Cycle& cycle, Seconds from, Seconds until);

  // Returns the work for a checkpointer that wakes at `position`. If it wakes late, it gets all the
  // pages that it has missed.
  Turn wake_at(Seconds position);
  bool is_done() const { return done_ >= until_; }

 private:
  const Cycle& cycle_;
  Seconds done_;
  Seconds until_;
  Seconds start_;  // The start of the checkpoint whose sync phase comes next.
};

}  // namespace walprobe::database
