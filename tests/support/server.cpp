#include "tests/support/server.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "postgres/server_user.hpp"
#include "reports/json/json.hpp"
#include "reports/json/report_json.hpp"

namespace walprobe::testing {

postgres::Installation test_installation() {
  const char* bindir = std::getenv("WALPROBE_PG_BINDIR");
  return postgres::find_installation(bindir != nullptr ? std::optional<std::string>(bindir)
                                                       : std::nullopt);
}

postgres::ClusterPlan test_cluster_plan(const Path& directory) {
  std::filesystem::permissions(directory, std::filesystem::perms(0755));
  postgres::ClusterPlan plan{.installation = test_installation()};
  plan.user = postgres::server_user({}, {directory}, plan.installation);
  return plan;
}

void wrap_server(const Path& bindir, const std::string& shell_prefix) {
  const postgres::Installation real = test_installation();
  std::filesystem::create_directory(bindir);
  for (const char* name : {"initdb", "pgbench", "psql"}) {
    std::filesystem::create_symlink(real.program(name), bindir / name);
  }
  write_file(bindir / "postgres",
             fmt::format("#!/bin/sh\n[ \"$1\" = -D ] || exec '{0}' \"$@\"\n{1} '{0}' \"$@\"\n",
                         real.program("postgres"), shell_prefix));
  for (const Path& path : {bindir, bindir / "postgres"}) {
    std::filesystem::permissions(path, std::filesystem::perms(0755));
  }
}

std::string conninfo_of(postgres::Cluster& cluster, const std::string& role) {
  return fmt::format("host='{}' port=5432 dbname=postgres user={}", cluster.data_directory().path(),
                     role);
}

void follow_advice(postgres::Cluster& cluster, const std::string& sql) {
  constexpr std::string_view kQuoted = "--   ";
  std::string script = sql;
  for (const std::string_view line : split(sql, '\n')) {
    if (line.starts_with(kQuoted)) script += std::string(line.substr(kQuoted.size())) + "\n";
  }
  cluster.put_file("advice.sql", script);
  cluster.finish(
      os::Process(cluster.client("psql", {"-X", "-v", "ON_ERROR_STOP=1", "-f", "advice.sql"})));
}

WorkloadFile captured(Arguments arguments, std::string_view input) {
  arguments.insert(arguments.begin(), {"capture", "--quiet", "--format", "json"});
  const Finished run = run_walprobe(arguments, input);
  if (run.status != 0) throw std::runtime_error(run.err);
  return read_workload(run.out, "capture");
}

Diagnosis diagnosed(Arguments arguments, std::string_view input) {
  arguments.insert(arguments.begin(), {"diagnose", "--quiet", "--format", "json"});
  const Finished run = run_walprobe(arguments, input);
  if (run.status != 0) throw std::runtime_error(run.err);
  return codec::read_json<Diagnosis>(run.out, "diagnose", "diagnosis");
}

}  // namespace walprobe::testing
