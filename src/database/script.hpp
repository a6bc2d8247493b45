// What a transaction and a checkpoint do, step by step. A real disk and a modelled one are both
// driven from here.
#pragma once

#include <array>

#include "database/cycle.hpp"

namespace walprobe::database {

class Transaction {
 public:
  // In the order in which they come.
  enum class Act { think, evict, extend, read, commit };

  Transaction() = default;
  // One of those that begin at `position`.
  Transaction(const Cycle& cycle, Seconds position, Random& random);

  // Each but `think` and `commit` is for one page. `commit` is the last.
  Act next();
  std::uint64_t wal_bytes() const { return wal_bytes_; }
  std::uint64_t images() const { return images_; }

 private:
  std::uint64_t images_ = 0;
  std::uint64_t wal_bytes_ = 0;
  std::array<std::uint64_t, 4> left_{};  // Of each act before the commit.
};

// Hands a checkpointer its pages, a nap's worth at a time, and tells it when to sync.
class Pacer {
 public:
  struct Turn {
    Writes pages;
    std::optional<Seconds> sync_by;  // Set if the checkpoint's sync phase follows these pages.
  };

  // Whatever is still unsynced at `until` is synced there.
  Pacer(const Cycle& cycle, Seconds from, Seconds until);

  // For a checkpointer that wakes at `position`, however late that is.
  Turn wake_at(Seconds position);
  bool is_done() const { return done_ >= until_; }

 private:
  const Cycle& cycle_;
  Seconds done_;
  Seconds until_;
  Seconds start_;  // Of the checkpoint whose sync phase comes next.
};

}  // namespace walprobe::database
