#include "database/model.hpp"

#include <cmath>

namespace walprobe {

double pages_hit(double touches, double pages) {
  return pages > 0 ? -pages * std::expm1(-touches / pages) : 0;
}

double DatabaseModel::pages_changed_by(double commits) const {
  const double touches = commits * pages_per_commit;
  return pages_hit(touches * head_share, head_pages) +
         pages_hit(touches * (1 - head_share), tail_pages());
}

// The figures are those of `pgbench -N`, as the benchmark [built_in] measured it on PostgreSQL 15.
// `client_time` is left at zero, or the clients would be the limit and all fast disks would tie.
DatabaseModel built_in_model() {
  return {.source = "built_in",
          .commits_per_second = 1000,
          .wal_bytes_per_second = 7.36e6,
          .page_writes_per_second = 996,
          .clients = 16,
          .checkpoint_interval = 30s,
          .record_bytes_per_commit = 240,
          .image_bytes = 7350,
          .pages_per_commit = 1,
          .hot_pages = 363'637,
          .data_pages = 418'000};
}

DatabaseModel adapted_to(DatabaseModel model, const Settings& from, const Settings& to) {
  model.checkpoint_interval = to.checkpoint_timeout;
  model.checkpoint_wal_bytes = forcing_wal_bytes(to);
  if (model.pool_pages)
    *model.pool_pages *= static_cast<double>(to.shared_buffers_bytes) /
                         static_cast<double>(from.shared_buffers_bytes);
  if (to.logs_hints()) model.image_share = 1;
  return model;
}

}  // namespace walprobe
