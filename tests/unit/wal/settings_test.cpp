#include "tests/support/catch.hpp"
#include "wal/setting_table.hpp"

namespace walprobe::testing {
namespace {

std::string after_setting(std::string_view setting, std::string_view value) {
  Settings settings;
  apply_setting(settings, setting, value);
  return show_setting(settings, setting);
}

TEST_CASE("settings follow the server's units and spellings", "[values]") {
  CHECK(after_setting("wal_buffers", "2048") == "16MB");
  CHECK(after_setting("WAL_BUFFERS", "'1.5 MB'") == "1536kB");
  CHECK(after_setting("wal_buffers", "1") == "32kB");
  CHECK(after_setting("max_wal_size", "2048") == "2GB");
  CHECK(after_setting("commit_delay", "010") == "8");
  CHECK(after_setting("commit_delay", "0x10") == "16");
  CHECK(after_setting("commit_siblings", "10.6") == "11");
  CHECK(after_setting("checkpoint_timeout", "15min") == "900s");
  CHECK(after_setting("wal_recycle", "of") == "off");
  CHECK(after_setting("wal_level", "hot_standby") == "replica");
  CHECK_THROWS_AS(after_setting("wal_recycle", "o"), UsageError);
  CHECK_THROWS_AS(after_setting("commit_delay", "10us"), UsageError);
  CHECK_THROWS_AS(after_setting("checkpoint_flush_after", "4MB"), UsageError);
  CHECK_THROWS_AS(after_setting("wal_segment_size", "24MB"), UsageError);
}

TEST_CASE("every setting's default is read back as it is shown", "[values]") {
  for (const std::string_view name : setting_names())
    CHECK(after_setting(name, show_setting({}, name)) == show_setting({}, name));
  CHECK_THROWS_AS(after_setting("synchronous_commit", "off"), UsageError);
}

TEST_CASE("no setting that can cost a commit may be advised", "[values]") {
  for (const char* name : {"fsync", "full_page_writes", "synchronous_commit", "debug_io_direct"})
    CHECK_FALSE(may_advise(name, 18));
  CHECK(may_advise("recovery_init_sync_method", std::nullopt));
  CHECK_FALSE(may_advise("recovery_init_sync_method", 13));
}

TEST_CASE("the ring and O_DIRECT follow the server's rules", "[values]") {
  CHECK(ring_bytes({}) == 4 * kMiB);
  CHECK(ring_bytes({.shared_buffers_bytes = 8 * kGiB}) == 16 * kMiB);
  CHECK(opens_direct({.wal_level = WalLevel::minimal, .server_major = 15}, SyncMethod::open_sync));
  CHECK(!opens_direct({.wal_level = WalLevel::minimal, .server_major = 15}, SyncMethod::fsync));
  CHECK(!opens_direct({.wal_level = WalLevel::minimal, .server_major = 16}, SyncMethod::open_sync));
  CHECK(opens_direct({.direct_wal = true}, SyncMethod::fsync));
}

}  // namespace
}  // namespace walprobe::testing
