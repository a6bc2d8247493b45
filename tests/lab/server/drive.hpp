// A model at work: takes commands, and says when and how each is to be answered.
#pragma once

#include <cstdint>
#include <span>

#include "tests/lab/protocol.hpp"
#include "tests/lab/server/medium.hpp"
#include "tests/lab/server/store.hpp"

namespace lab {

struct Outcome {
  Clock::time_point due;
  bool failed = false;
  // This many of the store's writes are durable once the answer is given, and not before.
  std::uint64_t hardens = 0;
};

class Drive {
 public:
  Drive(std::uint64_t bytes, Clock::time_point now);

  const Store& store() const { return store_; }

  Outcome read(Extent extent, Clock::time_point now);
  Outcome write(std::uint64_t offset, std::span<const char> data, Clock::time_point now);
  Outcome flush(Clock::time_point now);

  // When an answer that is due can be given, stalls considered.
  Clock::time_point release_time(const Outcome& outcome) const;
  // Call just before answering. False means EIO.
  bool complete(const Outcome& outcome);

  Counters obey(const Request& request, Clock::time_point now);

 private:
  bool serves(Extent extent) const;
  Clock::time_point admit(Extent extent, Clock::time_point now);

  Store store_;
  Model model_;
  Medium medium_;
  Counters counters_;
  Clock::time_point model_set_;
  Clock::time_point stalled_until_;
  Clock::time_point tokens_spent_until_;
  bool powered_ = true;
};

}  // namespace lab
