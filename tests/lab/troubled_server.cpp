#include "tests/lab/troubled_server.hpp"

#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "postgres/server_user.hpp"
#include "reports/json/json.hpp"

namespace walprobe::testing {

TroubledServer::TroubledServer(const Plan& plan) : disk("instant", {.bytes = plan.disk_bytes}) {
  const char* given = std::getenv("WALPROBE_PG_BINDIR");
  installation_.bindir = given != nullptr ? given : test_installation().bindir;
  create(plan);
  start(plan);
  if (plan.standby_of == nullptr) {
    sql(fmt::format(
        "create table big with (autovacuum_enabled = off) as select n, repeat('x', 1000) from "
        "generate_series(1, {}) n",
        plan.rows));
    for (const char* statement :
         {"create index on big (n)", "vacuum freeze analyze big", "create table hot as select 0 n",
          "create table notes (n int, body text) with (autovacuum_enabled = off)", "checkpoint"})
      sql(statement);
  }
  disk.settle();
}

void TroubledServer::create(const Plan& plan) {
  const Arguments command =
      plan.standby_of != nullptr
          ? plan.standby_of->client("pg_basebackup", {"-N", "-R", "-c", "fast", "-D", data_})
          : Arguments{installation_.program("initdb"),
                      "-N",
                      "-A",
                      "trust",
                      "-U",
                      "walprobe",
                      "--no-locale",
                      data_};
  os::output_of({command, "/", postgres::server_user({}, {disk.path()}, installation_)}, 60s);
  std::filesystem::remove(data_ + "/.s.PGSQL.5432.lock");  // A backup copies the primary's.
}

void TroubledServer::start(const Plan& plan) {
  Arguments command{installation_.program("postgres"),
                    "-D",
                    data_,
                    "-k",
                    data_,
                    "-h",
                    "",
                    "--shared_buffers=32MB",
                    "--jit=off",
                    "--autovacuum_naptime=1"};
  command.insert(command.end(), plan.options.begin(), plan.options.end());
  server_.emplace(
      os::Launch{command, "/", postgres::server_user({}, {disk.path()}, installation_), SIGQUIT});
  while (!contains(log(), "ready to accept")) {
    if (server_->status()) throw std::runtime_error(log());
    std::this_thread::sleep_for(20ms);
  }
}

Arguments TroubledServer::client(const char* program, const Arguments& arguments) const {
  Arguments command{installation_.program(program), "-h", data_, "-U", "walprobe"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

std::string TroubledServer::sql(const std::string& statement) const {
  const Finished done = run_program(client("psql", {"-XAtc", statement, "postgres"}));
  if (done.status != 0) throw std::runtime_error(done.err);
  return std::string(trim(done.out));
}

void TroubledServer::set(const std::string& setting) const {
  sql("alter system set " + setting);
  sql("select pg_reload_conf()");
}

Arguments TroubledServer::pgbench(Arguments options) const {
  options.insert(options.end(), {"-n", "-M", "prepared", "-f", "-", "postgres"});
  return client("pgbench", options);
}

void TroubledServer::begin(const Arguments& command, std::string_view input) {
  clients_.emplace_back(command, input, scratch.path());
}

void TroubledServer::load(std::string_view script, Arguments options) {
  options.insert(options.end(), {"-T", "600"});
  begin(pgbench(options), script);
}

void TroubledServer::forget_files() const {
  run_program({"find", data_ + "/base", "-size", "+5M", "-exec", "dd", "if={}", "iflag=nocache",
               "count=0", ";"});
}

// From version 18 on, other processes than the sessions read for them.
void TroubledServer::cap_memory(std::uint64_t bytes) {
  if (!memory_.emplace(bytes).works)
    throw std::runtime_error("this system has no cgroup for memory");
  const std::string workers =
      sql("select pid from pg_stat_activity where backend_type = 'io worker'");
  const std::string postmaster = read_file(data_ + "/postmaster.pid");
  write_file(memory_->open_to_all(), split(postmaster, '\n').front());
  for (const std::string_view pid : split(workers, '\n')) {
    if (!pid.empty()) write_file(memory_->open_to_all(), pid);
  }
  forget_files();
}

Arguments TroubledServer::diagnose(const char* time, bool from_afar) const {
  return walprobe_command(
      {"diagnose", "--host", data_, "-U", "walprobe", "-d", "postgres", "--pg-bindir",
       installation_.bindir, "--time", time, "--format", "json"},
      from_afar ? Arguments{"unshare", "--pid", "--fork", "--mount-proc"} : Arguments{});
}

Diagnosis diagnosis_from(const Finished& finished) {
  if (finished.status != 0) throw std::runtime_error(finished.err);
  return codec::read_json<Diagnosis>(finished.out, "diagnose", "diagnosis");
}

}  // namespace walprobe::testing
