#include "reports/advice/capacity/compression.hpp"

#include "tests/support/catch.hpp"
#include "workload/fit.hpp"

namespace walprobe::testing {
namespace {

struct CompressionCase {
  double images = 900;
  Settings settings;
  Split bytes{.wal = 0.55, .page_writes = 0.45};
  std::vector<std::string> methods{"pglz", "lz4", "zstd"};
  std::optional<unsigned> major = 16;

  std::string advised() const {
    const Capture capture{
        .peak = {.commits = 1000, .wal_bytes = 8e6, .page_writes = 1000, .images = images}};
    const Settings own = workload::settings_of(capture);
    Settings given = own;
    given.wal_compression = settings.wal_compression;
    return advice::advise_compression(workload::fit(capture, own), given, bytes, methods, major)
        .value_or(AdvisedSetting{})
        .value;
  }
};

TEST_CASE("compression is advised only with a method that the server has", "[compression]") {
  CHECK(CompressionCase{}.advised() == "lz4");
  CHECK(CompressionCase{.methods = {"pglz", "zstd"}}.advised() == "zstd");
  CHECK(CompressionCase{.methods = {}}.advised() == "pglz");
  CHECK(CompressionCase{.major = 14}.advised() == "on");
  CHECK(CompressionCase{.major = std::nullopt}.advised() == "on");
}

TEST_CASE("compression is advised only where page images fill the disk", "[compression]") {
  CHECK(CompressionCase{.images = 100}.advised().empty());
  CHECK(CompressionCase{.bytes = {.wal = 0.1, .reads = 0.9}}.advised().empty());
  CHECK(CompressionCase{.bytes = {.wal = 0.6, .new_segments = 0.5}}.advised().empty());
  CHECK(CompressionCase{.settings = {.wal_compression = WalCompression::zstd}}.advised().empty());
}

}  // namespace
}  // namespace walprobe::testing
