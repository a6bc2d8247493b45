#pragma once

#include <optional>
#include <vector>

#include "wal/store.hpp"

namespace walprobe::wal {

struct Record {
  Lsn start = 0;
  Lsn end = 0;
  RecordKind kind = RecordKind::filler;
  Bytes body;  // Valid until the reader's next call.
};

// Trusts nothing that it reads.
class Reader {
 public:
  Reader(LogSource& source, std::uint64_t log_id, Lsn position);

  // Null at the true end: the first place with no whole record of this log written for that place.
  std::optional<Record> next();
  // Moves to the first record that starts here or after. False if there is none within the length
  // of the longest.
  bool find_record();
  Lsn position() const { return position_; }

 private:
  std::optional<Record> record_at(Lsn start);
  bool read(Lsn position, MutableBytes into);

  LogSource& source_;
  std::uint64_t log_id_;
  Lsn position_;
  std::vector<std::byte> body_;
};

}  // namespace walprobe::wal
