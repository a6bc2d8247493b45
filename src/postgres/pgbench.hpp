#pragma once

#include <functional>

#include "postgres/cluster.hpp"

namespace walprobe::postgres {

// Times are the wall clock's, as in pgbench's log.
struct Transaction {
  unsigned client = 0;
  Nanos end{};
  Nanos latency{};  // At a fixed rate, from the scheduled start.

  Nanos lag{};  // The part of that before it was sent.

  Nanos service() const { return latency - lag; }
  Nanos start() const { return end - latency; }
};

// Null for a line that is not a finished transaction.
std::optional<Transaction> parse_transaction(std::string_view line);

struct Traffic {
  std::string script;
  unsigned clients = 1;
  std::optional<double> rate;  // Per second for all clients together; null for no pause.
  std::uint64_t seed = 0;
};

// pgbench, running until it is told to stop.
class Pgbench {
 public:
  // Returns once the clients are connected and at work.
  Pgbench(Cluster& cluster, const Traffic& traffic);

  // Throws if pgbench or the server fails meanwhile.
  void run_for(Nanos time) const;
  // Each client's transactions come in order.
  void finish(const std::function<void(const Transaction&)>& visit);

 private:
  void await_sessions(const std::string& condition);

  Cluster& cluster_;
  os::Process process_;
};

}  // namespace walprobe::postgres
