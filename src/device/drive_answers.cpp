#include "device/drive_answers.hpp"

#include "base/text.hpp"

namespace walprobe::device {
namespace {

unsigned byte_at(std::string_view bytes, std::size_t at) {
  return static_cast<unsigned char>(bytes.at(at));
}

unsigned big_endian_at(std::string_view bytes, std::size_t at) {
  return byte_at(bytes, at) << 8U | byte_at(bytes, at + 1);
}

bool is_vpd_page(std::string_view page, unsigned number, std::size_t least_bytes) {
  return page.size() >= least_bytes && byte_at(page, 1) == number;
}

// SCSI and ATA share the coding: 0 is "not reported", 1 is solid state, and the rest are reserved.
std::optional<double> rotation_rate(unsigned code) {
  if (code < 0x0401 || code > 0xFFFE) return std::nullopt;
  return code;
}

}  // namespace

std::optional<std::string> serial_in_vpd(std::string_view page) {
  if (!is_vpd_page(page, 0x80, 4)) return std::nullopt;
  const std::string_view field = page.substr(4, big_endian_at(page, 2));
  const std::string_view serial = trim(field.substr(0, field.find('\0')));
  if (serial.empty()) return std::nullopt;
  return std::string(serial);
}

std::optional<double> rpm_in_vpd(std::string_view page) {
  if (!is_vpd_page(page, 0xB1, 6)) return std::nullopt;
  return rotation_rate(big_endian_at(page, 4));
}

AtaIdentity read_ata_identity(std::string_view page) {
  constexpr std::size_t kIdentifyAt = 60;
  if (!is_vpd_page(page, 0x89, kIdentifyAt + 512)) return {};
  const auto word = [&](std::size_t number) {
    const std::size_t at = kIdentifyAt + 2 * number;
    return byte_at(page, at) | byte_at(page, at + 1) << 8U;
  };
  AtaIdentity identity{.rpm = rotation_rate(word(217))};
  // Word 85 is valid only if word 87 starts with the bits 01.
  if (word(87) >> 14U == 1) identity.cache_enabled = (word(85) & 1U << 5U) != 0;
  return identity;
}

std::optional<bool> cache_in_mode_page(std::string_view answer) {
  constexpr std::size_t kHeaderBytes = 8;
  constexpr unsigned kWriteCacheEnabled = 0x04;
  if (answer.size() < kHeaderBytes) return std::nullopt;
  const std::size_t page = kHeaderBytes + big_endian_at(answer, 6);
  if (answer.size() < page + 3 || (byte_at(answer, page) & 0x7FU) != 0x08) return std::nullopt;
  return (byte_at(answer, page + 2) & kWriteCacheEnabled) != 0;
}

std::optional<bool> cache_in_nvme_identify(std::string_view answer) {
  constexpr std::size_t kVolatileWriteCacheAt = 525;
  if (answer.size() <= kVolatileWriteCacheAt) return std::nullopt;
  return (byte_at(answer, kVolatileWriteCacheAt) & 1U) != 0;
}

}  // namespace walprobe::device
