// The binary pages that sysfs and drives give.
#include "device/drive_answers.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace walprobe {

void fuzz(std::string_view input) {
  expect(device::serial_in_vpd(input).value_or("").size() <= input.size(), "a serial number grew");
  for (const auto rpm : {device::rpm_in_vpd(input), device::read_ata_identity(input).rpm}) {
    expect(rpm.value_or(7200) > 1000, "a code was read as a speed");
  }
  device::cache_in_mode_page(input);
  device::cache_in_nvme_identify(input);
}

}  // namespace walprobe
