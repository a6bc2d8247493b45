// The result of the `fio` probe: one test, timed by walprobe and by fio in alternate rounds.
#pragma once

#include "reports/model/figures.hpp"

namespace walprobe {

struct FioSide {
  Rate operations;
  std::optional<Micros> p50;  // Write and sync together.
  std::optional<Micros> p99;

  void fields(auto& field) {
    operations.fields(field, "ops_per_second");
    field("p50_us", p50);
    field("p99_us", p99);
  }
};

struct FioResult {
  Outcome outcome;
  std::optional<std::string> fio_version;
  std::optional<std::string> job;
  FioSide own;
  FioSide fio;

  void fields(auto& field) {
    outcome.fields(field);
    field("fio_version", fio_version);
    field("job", job);
    field("walprobe", own);
    field("fio", fio);
  }
};

}  // namespace walprobe
