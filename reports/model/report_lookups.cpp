#include "reports/model/report_lookups.hpp"

#include <algorithm>

#include "wal/setting_table.hpp"

namespace walprobe {

std::vector<Figure> figures_of(const Report& report) {
  Figures figures;
  for_each_result([&](auto member, const ProbeFacts& facts) {
    figures.probe = facts.name;
    if (const auto* result = if_ok(report.probes.*member)) name_figures(*result, figures);
  });
  // pg_test_fsync rewrites one place, with no WAL: its rows are like no others.
  for (Figure& figure : figures.all) {
    if (report.recommendation.basis == Basis::imported && !report.probes.fio)
      figure.conditions += " (pg_test_fsync)";
    figure.beside_other_io = shared_disk(report, figure.probe);
  }
  return std::move(figures.all);
}

std::vector<std::string> failed_probes(const Probes& probes) {
  std::vector<std::string> failures;
  for_each_result([&](auto member, const ProbeFacts& facts) {
    const auto& result = probes.*member;
    if (!result || result->outcome.status != Status::failed) return;
    failures.push_back("the " + std::string(facts.name) +
                       " probe failed: " + result->outcome.reason.value_or(""));
  });
  return failures;
}

const Outcome* outcome_of(const Probes& probes, std::string_view probe) {
  const Outcome* outcome = nullptr;
  for_each_result([&](auto member, const ProbeFacts& facts) {
    if (facts.name == probe && probes.*member) outcome = &(probes.*member)->outcome;
  });
  return outcome;
}

bool lacks_a_planned_probe(const Report& report) {
  bool lacks = false;
  for_each_probe([&](auto member, const ProbeFacts& facts) {
    const auto& result = report.probes.*member;
    // What these two find can only count against the disk, so skipping them must not help it.
    const bool is_needed = facts.is(ProbeFacts::kAlways) || facts.name == "sustained";
    lacks |= report.run && (!result || (is_needed && !result->outcome.ok())) &&
             std::ranges::count(report.run->options.probes, facts.name) > 0;
  });
  return lacks;
}

std::optional<bool> holds_a_cluster(const Report& report) {
  const FilesystemResult* result = if_ok(report.probes.filesystem);
  return result != nullptr ? result->holds_a_cluster : std::nullopt;
}

const FilesystemCheck* first_obstacle(const Report& report) {
  const FilesystemResult* result = if_ok(report.probes.filesystem);
  if (result == nullptr) return nullptr;
  const auto found = std::ranges::find_if(result->checks, &FilesystemCheck::stops_the_server);
  return found == result->checks.end() ? nullptr : &*found;
}

bool shared_disk(const Report& report, std::string_view probe) {
  return report.run && report.run->other_io &&
         std::ranges::count(report.run->other_io->probes, probe) > 0;
}

std::optional<unsigned> advised_major(const Report& report) {
  if (report.recommendation.server_major || !report.run) return report.recommendation.server_major;
  const RunRecord& run = *report.run;
  if (run.settings.server_major) return run.settings.server_major;
  return run.workload ? run.workload->server_major : std::nullopt;
}

Basis basis_of(const Report& report) {
  if (report.recommendation.basis == Basis::imported) return Basis::imported;
  const auto& server = report.probes.postgres;
  return server && server->outcome.status != Status::skipped ? Basis::postgres : Basis::engine;
}

std::vector<const MethodRow*> deciding_rows(const Report& report) {
  const Basis basis = basis_of(report);
  const PostgresResult* server = if_ok(report.probes.postgres);
  const MethodsResult* engine = if_ok(report.probes.methods);
  if (basis == Basis::postgres ? server == nullptr : engine == nullptr) return {};
  const Settings settings = report.run ? report.run->settings : Settings{};
  std::vector<const MethodRow*> rows;
  for (const MethodRow& row : basis == Basis::postgres ? server->results : engine->results) {
    const bool as_the_server =
        basis != Basis::engine || row.direct == opens_direct(settings, row.method);
    if (row.outcome.ok() && row.commits.per_second && as_the_server) rows.push_back(&row);
  }
  return rows;
}

std::vector<const Figure*> deciding_rates(const Report& report,
                                          const std::vector<Figure>& figures) {
  const std::vector<const MethodRow*> rows = deciding_rows(report);
  std::vector<const Figure*> rates;
  for (const Figure& figure : figures) {
    if (figure.quantity == Quantity::commit_rate && std::ranges::count(rows, figure.row) > 0)
      rates.push_back(&figure);
  }
  return rates;
}

const MethodRow* find_row(const std::vector<MethodRow>& rows, SyncMethod method,
                          CommitPattern workload) {
  const auto found = std::ranges::find_if(rows, [&](const MethodRow& row) {
    return row.method == method && row.workload == workload && row.outcome.ok();
  });
  return found == rows.end() ? nullptr : &*found;
}

const MethodRow* engine_twin(const Report& report, const MethodRow& server) {
  const MethodsResult* engine = if_ok(report.probes.methods);
  if (engine == nullptr || server.commits.per_second.value_or(0) <= 0) return nullptr;
  const MethodRow* twin = find_row(engine->results, server.method, server.workload);
  return twin != nullptr && twin->direct == server.direct && twin->commits.per_second ? twin
                                                                                      : nullptr;
}

std::vector<stats::Pairing> pairings_of(const std::vector<const MethodRow*>& rows,
                                        SyncMethod method, SyncMethod holder) {
  std::vector<stats::Pairing> pairings;
  for (const MethodRow* row : rows) {
    for (const MethodRow* baseline : rows) {
      if (row->method == method && baseline->method == holder &&
          row->workload == baseline->workload)
        pairings.push_back({&row->commits, &baseline->commits});
    }
  }
  return pairings;
}

bool is_sound(const Report& report) {
  return report.complete && report.durability.verdict != Verdict::unsafe &&
         holds_a_cluster(report) != false;
}

Settings tested_settings(const Report& report) {
  const CapacityResult* capacity = if_ok(report.probes.capacity);
  return capacity != nullptr ? with_changes(report.run->settings, capacity->changes)
                             : report.run->settings;
}

}  // namespace walprobe
