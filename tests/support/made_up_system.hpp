// A machine that exists only as a tree of files, for the tests of src/device.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "device/inspect.hpp"

namespace walprobe::test {

using Attributes = std::map<std::string, std::string>;

class MadeUpSystem : public device::System {
 public:
  MadeUpSystem() : MadeUpSystem(make_root()) {}
  MadeUpSystem(const MadeUpSystem&) = delete;
  MadeUpSystem& operator=(const MadeUpSystem&) = delete;
  ~MadeUpSystem() override {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  void write(const std::string& path, const std::string& contents) const {
    std::filesystem::create_directories(root_ + device::parent_of(path));
    std::ofstream(root_ + path, std::ios::binary) << contents;
  }
  void link(const std::string& path, const std::string& to) const {
    std::filesystem::create_directories(root_ + device::parent_of(path));
    std::filesystem::create_directory_symlink(root_ + to, root_ + path);
  }

  // `place` is below /sys/devices and ends in the device's name. Returns its directory.
  std::string add_device(const std::string& place, const std::string& number,
                         const Attributes& attributes,
                         const std::vector<std::string>& members = {}) {
    std::string directory = "/sys/devices/" + place;
    const std::string name = device::last_component(place);
    write(directory + "/dev", number + "\n");
    for (const auto& [file, value] : attributes) write((directory + "/").append(file), value);
    for (const std::string& member : members)
      link(directory + "/slaves/" + device::last_component(member), member);
    link("/sys/dev/block/" + number, directory);
    if (!attributes.contains("partition")) link("/sys/block/" + name, directory);
    paths["/dev/" + name] = {.kind = os::PathKind::block_device, .device_number = number};
    return directory;
  }

  // `superblock` is "TYPE SOURCE OPTIONS".
  void mount(const std::string& point, const std::string& number, const std::string& superblock) {
    const std::uint64_t id = 100 + paths.size();
    mountinfo_ += std::to_string(id) + " 1 " + number + " / " + point + " rw,noatime shared:3 - " +
                  superblock + "\n";
    write("/proc/self/mountinfo", mountinfo_);
    paths[point] = {.kind = os::PathKind::directory, .device_number = number, .mount_id = id};
  }

  // Keyed by path, by "QUESTION DEVICE", by a whole command, or by "$VARIABLE".
  std::map<std::string, os::PathFacts> paths;
  Attributes answers;

  std::optional<os::PathFacts> facts(const std::string& path) const override {
    return paths.contains(path) ? std::optional(paths.at(path)) : std::nullopt;
  }
  std::optional<std::string> filesystem_uuid(const std::string& path,
                                             bool /*btrfs*/) const override {
    return answer("uuid " + path);
  }
  std::optional<std::string> nvme_identify(const std::string& name) const override {
    return answer("identify " + name);
  }
  std::optional<std::string> nvme_log_page(const std::string& name,
                                           std::uint8_t /*page*/) const override {
    return answer("log " + name);
  }
  std::optional<bool> nvme_cache_enabled(const std::string& name) const override {
    const auto value = answer("feature " + name);
    return value ? std::optional(*value == "on") : std::nullopt;
  }
  std::optional<std::string> scsi_caching_page(const std::string& name) const override {
    return answer("mode " + name);
  }
  std::optional<std::string> output_of(const std::vector<std::string>& command) const override {
    return answer(join(command, " "));
  }
  std::string environment(const char* variable) const override {
    return answer(std::string("$") + variable).value_or("");
  }

 private:
  explicit MadeUpSystem(const std::string& root) : System(root), root_(root) {}

  static std::string make_root() {
    std::string root =
        std::filesystem::canonical(std::filesystem::temp_directory_path()) / "made-up-XXXXXX";
    if (::mkdtemp(root.data()) == nullptr) throw IoError(errno, "mkdtemp", root);
    return root;
  }
  std::optional<std::string> answer(const std::string& question) const {
    return answers.contains(question) ? std::optional(answers.at(question)) : std::nullopt;
  }

  std::string root_;
  std::string mountinfo_;
};

}  // namespace walprobe::test
