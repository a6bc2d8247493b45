#include "device/target.hpp"

#include <algorithm>
#include <cerrno>

#include "base/errors.hpp"

namespace walprobe {

bool Filesystem::has_option(std::string_view option) const {
  return std::ranges::find(options, option) != options.end();
}

std::optional<std::string> Filesystem::option_value(std::string_view key) const {
  const std::string prefix = std::string(key) + "=";
  for (const std::string& option : options) {
    if (option.starts_with(prefix)) return option.substr(prefix.size());
  }
  return std::nullopt;
}

std::vector<const Device*> Target::leaves() const {
  std::vector<const Device*> found;
  for (const Device& device : devices) {
    if (device.leaf) found.push_back(&device);
  }
  return found;
}

const Device* Target::device_named(const std::string& name) const {
  const auto found = std::ranges::find(devices, name, &Device::name);
  return found == devices.end() ? nullptr : &*found;
}

bool MissingCall::server_tolerates() const {
  if (call == "sync_file_range") return error == error_text(ENOSYS);
  return call == "fsync of a directory" &&
         (error == error_text(EINVAL) || error == error_text(EBADF));
}

std::vector<const Filesystem*> Target::filesystems() const {
  std::vector<const Filesystem*> all{&filesystem};
  for (const Filesystem& lower : lower_filesystems) all.push_back(&lower);
  return all;
}

const Filesystem& Target::storing_filesystem() const {
  const bool passes_on = filesystem.type == "overlay" && !lower_filesystems.empty();
  return passes_on ? lower_filesystems.front() : filesystem;
}

bool share_a_drive(const Target& one, const Target& other) {
  return std::ranges::any_of(one.leaves(), [&](const Device* leaf) {
    return std::ranges::count(other.leaves(), leaf->name, &Device::name) > 0;
  });
}

Target with_devices_of(Target one, const std::optional<Target>& other) {
  for (const Device& device : other ? other->devices : std::vector<Device>{}) {
    if (std::ranges::count(one.devices, device.name, &Device::name) == 0)
      one.devices.push_back(device);
  }
  return one;
}

}  // namespace walprobe
