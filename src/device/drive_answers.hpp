// Reads the binary answers of drives. One that is cut short or malformed says nothing.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace walprobe::device {

// SCSI vital product data pages 80h and B1h. A solid-state drive has no rpm.
std::optional<std::string> serial_in_vpd(std::string_view page);
std::optional<double> rpm_in_vpd(std::string_view page);

struct AtaIdentity {
  std::optional<bool> cache_enabled;
  std::optional<double> rpm;
};

// From page 89h, which holds a copy of ATA IDENTIFY DEVICE.
AtaIdentity read_ata_identity(std::string_view page);

// Whether the cache is enabled, from MODE SENSE (10).
std::optional<bool> cache_in_mode_page(std::string_view answer);
// Whether there is a volatile cache, from Identify Controller.
std::optional<bool> cache_in_nvme_identify(std::string_view answer);

}  // namespace walprobe::device
