#include "postgres/pgbench.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "os/clock.hpp"
#include "os/host.hpp"

namespace walprobe::postgres {
namespace {

constexpr const char* kScriptName = "walprobe.sql";
constexpr const char* kLogPrefix = "transactions";

os::Launch pgbench_launch(Cluster& cluster, const Traffic& traffic) {
  constexpr const char* kUntilStopped = "31536000";
  cluster.put_file(kScriptName, traffic.script);
  const unsigned threads = std::clamp(os::usable_cpus() / 2, 1U, traffic.clients);
  std::vector<std::string> arguments{"--no-vacuum",
                                     "--protocol",
                                     "prepared",
                                     "--file",
                                     kScriptName,
                                     "--time",
                                     kUntilStopped,
                                     "--client",
                                     std::to_string(traffic.clients),
                                     "--jobs",
                                     std::to_string(threads),
                                     "--random-seed",
                                     std::to_string(traffic.seed >> 1U),
                                     "--log",
                                     "--log-prefix",
                                     kLogPrefix};
  if (traffic.rate) arguments.insert(arguments.end(), {"--rate", fmt::format("{}", *traffic.rate)});
  return cluster.client("pgbench", arguments);
}

// In pieces: a fast disk gives millions of lines.
void read_transactions(os::File& file, const std::function<void(const Transaction&)>& visit) {
  std::string piece(256 * kKiB, '\0');
  for (std::uint64_t offset = 0;;) {
    const std::string_view text(piece.data(),
                                file.read_at(offset, std::as_writable_bytes(std::span(piece))));
    const std::size_t end = text.rfind('\n');
    if (end == std::string_view::npos) return;
    for (const std::string_view line : split(text.substr(0, end), '\n')) {
      if (const auto transaction = parse_transaction(line)) visit(*transaction);
    }
    offset += end + 1;
  }
}

}  // namespace

// "client number latency_us script end_seconds end_us [lag_us]"
std::optional<Transaction> parse_transaction(std::string_view line) {
  const std::vector<std::string_view> columns = split(line, ' ');
  if (columns.size() < 6) return std::nullopt;
  const auto client = parse_unsigned(columns[0]);
  const auto latency = parse_unsigned(columns[2]);
  const auto seconds = parse_unsigned(columns[4]);
  const auto micros = parse_unsigned(columns[5]);
  if (!client || !latency || !seconds || !micros) return std::nullopt;
  return Transaction{
      static_cast<unsigned>(*client),
      std::chrono::seconds(*seconds) + std::chrono::microseconds(*micros),
      std::chrono::microseconds(*latency),
      std::chrono::microseconds(columns.size() > 6 ? parse_unsigned(columns[6]).value_or(0) : 0)};
}

Pgbench::Pgbench(Cluster& cluster, const Traffic& traffic)
    : cluster_(cluster), process_(pgbench_launch(cluster, traffic)) {
  // At a low rate some clients have long to wait for their first turn, and one proves enough.
  await_sessions(
      fmt::format("count(*) filter (where query <> '') >= {}", traffic.rate ? 1 : traffic.clients));
}

void Pgbench::await_sessions(const std::string& condition) {
  const os::Process psql(cluster_.session({fmt::format(
      "do $$ begin while not (select {} from pg_stat_activity where application_name = 'pgbench') "
      "loop perform pg_sleep(0.005), pg_stat_clear_snapshot(); end loop; end $$",
      condition)}));
  os::Clock& clock = os::system_clock();
  const Nanos limit = clock.now() + to_nanos(cluster_.plan().patience);
  while (!psql.status() && clock.now() < limit) {
    if (process_.status().value_or(0) != 0) cluster_.fail(process_.describe_failure());
    clock.wait_until(clock.now() + 5ms);
  }
  cluster_.finish(psql);
}

void Pgbench::run_for(Nanos time) const {
  os::Clock& clock = os::system_clock();
  const Nanos end = clock.now() + time;
  do {
    clock.wait_until(std::min(end, clock.now() + 200ms));
    if (process_.status()) cluster_.fail(process_.describe_failure());
  } while (clock.now() < end);
}

void Pgbench::finish(const std::function<void(const Transaction&)>& visit) {
  // pgbench times itself with alarm(2), so this is to it the end of --time: it lets every client
  // finish, and closes its logs.
  process_.signal(SIGALRM);
  cluster_.finish(process_);
  await_sessions("count(*) = 0");  // A session hands in its counters as it ends.
  os::PosixDirectory& directory = cluster_.data_directory();
  for (const std::string& name : directory.list()) {
    if (!name.starts_with(kLogPrefix)) continue;
    read_transactions(*directory.open(name, {.access = os::Access::read}), visit);
    directory.remove(name);
  }
}

}  // namespace walprobe::postgres
