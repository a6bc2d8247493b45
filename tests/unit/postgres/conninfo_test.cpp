#include "postgres/conninfo.hpp"
#include "base/errors.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/input_variants.hpp"

namespace walprobe::testing {
namespace {

TEST_CASE("a password leaves the connection string", "[capture]") {
  for (const auto& [given, shown] : std::to_array<std::pair<const char*, const char*>>(
           {{"host=db1 password='s3 c@t' user=u", "host=db1 user=u"},
            {R"(password = s3\ c@t host=db1)", "host=db1"},
            {"postgresql://u:s3%20c@t@db1/shop", "postgresql://u@db1/shop"},
            {"postgres://db1/shop?password=s3%20c%40t&sslmode=require",
             "postgres://db1/shop?sslmode=require"}})) {
    const postgres::Conninfo conninfo = postgres::split_off_password(given);
    CHECK(conninfo.without_password == shown);
    CHECK(conninfo.password == "s3 c@t");
  }
  CHECK(postgres::split_off_password("postgresql://u:se?cr=et@db1").without_password ==
        "postgresql://u@db1");
  for (const std::string given : {"postgresql://:5432/postgres?host=/run/pg&user=me@corp.com",
                                  "postgresql://[::1]:5432,db2:6432/shop?user=me@corp.com"})
    CHECK(postgres::split_off_password(given).without_password == given);
  for (const char* given :
       {"password='secret", "sslpassword=secret", "pg://u:secret@db1", "postgresql://u:secret%@db1",
        "postgresql://u:se/cr?e=t@db1", "postgresql://u:secret@db1/my@shop",
        "postgresql://db1?password=secret&user=me@db1", "Password=secret",
        "host=db1;password=secret"}) {
    const std::string message = usage_error_of([&] { postgres::split_off_password(given); });
    CHECK(message.starts_with("--dbname"));
    CHECK_FALSE(contains(message, "secret%"));
    CHECK_FALSE(contains(message, "'secret"));
  }
}

}  // namespace
}  // namespace walprobe::testing
