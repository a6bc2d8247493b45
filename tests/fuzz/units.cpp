// Sizes, durations, settings and histograms, as people and reports write them.
#include "stats/latency.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "wal/setting_table.hpp"
#include "wal/settings.hpp"

namespace walprobe {

void fuzz(std::string_view input) {
  unless_refused([&] { format_size(parse_size(input, "size")); });
  unless_refused([&] {
    const Nanos time = parse_duration(input, "time");
    expect(time >= 0ns, "a duration is negative");
    format_duration(time);
  });
  if (const auto number = parse_number(input)) format_number(*number);
  if (const auto histogram = stats::Histogram::decode(input)) latency_of(*histogram);
  wrap(printable(input), 20);

  for (const std::string_view setting : setting_names()) {
    Settings settings;
    unless_refused([&] { apply_setting(settings, setting, input); });
    const std::string shown = show_setting(settings, setting);
    Settings again;
    unless_refused([&] { apply_setting(again, setting, shown); });
    expect(show_setting(again, setting) == shown, "a setting does not read back as it was shown");
    ring_bytes(settings);
  }
}

}  // namespace walprobe
