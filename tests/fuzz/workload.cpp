#include <cmath>

#include "database/dry_run.hpp"
#include "reports/advice/capture/workload_advice.hpp"
#include "reports/json/report_json.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "workload/fit.hpp"

namespace walprobe {

void fuzz(std::string_view input) {
  WorkloadFile file = read_workload(input, "input");
  workload::check_figures(file, "input");
  const Settings settings = workload::settings_of(file);
  const DatabaseModel model = workload::fit(file, settings);
  advice::advise_on(file, model.wal_bytes_per_second);
  const database::Cycle cycle =
      database::dry_run(model, settings, 2 * *model.commits_per_second).cycle;
  const database::Work work = long_period(cycle).cycle.total();
  for (const double figure : {work.page_writes(), work.of_backends().operations,
                              cycle.wal_bytes(work), cycle.reads_per_second()})
    expect(std::isfinite(figure) && figure > -1e-3, "the work of a cycle is impossible");
}

}  // namespace walprobe
