#include <cmath>

#include "reports/advice/workload_model.hpp"
#include "reports/json/report_json.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace walprobe {

void fuzz(std::string_view input) {
  WorkloadFile file = read_workload(input, "input");
  const DatabaseWorkload model = advice::model_of(file, "input");
  Settings settings;
  advice::apply_server_settings(file, settings);
  advice::advise_on(file, model.wal_bytes_per_second);
  const Demand demand = demand_at(model, 1000, settings);
  for (const double figure : {demand.pages_per_second, demand.wal_bytes_per_commit, demand.density})
    expect(std::isfinite(figure) && figure >= 0, "a demand is impossible");
}

}  // namespace walprobe
