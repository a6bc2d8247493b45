// lab_run: brings a simulated disk up around a command.
#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/lab/disk.hpp"

namespace {

int print_usage() {
  std::cerr << "usage: lab_run MODEL [--fs ext4|xfs|btrfs|none] [--options MOUNT_OPTIONS]\n"
               "               [--sector BYTES] [--rpm N] [--track BYTES] [--iops N]\n"
               "               [--latency MICROSECONDS] -- COMMAND...\n\n"
               "In COMMAND, {} stands for the disk's directory (with --fs none, its device),\n"
               "which is also in $LAB_DISK. Only COMMAND and its children see it.\n\nModels:\n";
  for (const lab::Preset& preset : lab::presets()) {
    std::cerr << "  " << std::left << std::setw(16) << preset.name << preset.description << '\n';
  }
  return 2;
}

lab::Filesystem filesystem_named(const std::string& name) {
  using enum lab::Filesystem;
  for (const auto filesystem : {ext4, xfs, btrfs, none}) {
    if (lab::name(filesystem) == name) return filesystem;
  }
  throw std::invalid_argument{"--fs takes ext4, xfs, btrfs or none, not '" + name + "'"};
}

std::uint32_t positive_number(const std::string& option, const std::string& text) {
  char* end = nullptr;
  const auto number = std::strtoul(text.c_str(), &end, 10);
  if (*end != '\0' || number == 0 || number > UINT32_MAX) {
    throw std::invalid_argument{option + " takes a positive whole number, not '" + text + "'"};
  }
  return static_cast<std::uint32_t>(number);
}

void apply_option(const std::string& option, const std::string& value, lab::Model& model,
                  lab::Format& format) {
  if (option == "--fs") {
    format.filesystem = filesystem_named(value);
  } else if (option == "--options") {
    format.mount_options = value;
  } else if (option == "--sector") {
    format.sector_bytes = positive_number(option, value);
  } else if (option == "--rpm") {
    model.rpm = positive_number(option, value);
  } else if (option == "--iops") {
    model.operations_per_second = model.burst_operations = positive_number(option, value);
  } else if (option == "--latency") {
    model.latency = std::chrono::microseconds{positive_number(option, value)};
  } else if (option == "--track") {
    model.track_bytes = positive_number(option, value);
  } else {
    throw std::invalid_argument{"no option " + option + "; run lab_run alone for help"};
  }
}

int run_on(const lab::Disk& disk, std::vector<std::string> command) {
  const std::string path = disk.path();
  for (std::string& word : command) {
    if (const auto at = word.find("{}"); at != std::string::npos) word.replace(at, 2, path);
  }
  lab::check(::setenv("LAB_DISK", path.c_str(), 1), "setenv");
  const pid_t process = lab::spawn(command);
  // Ctrl-C is for the command, which may need the disk to clean up.
  static_cast<void>(std::signal(SIGINT, SIG_IGN));
  return lab::wait_for(process);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words{argv + 1, argv + argc};
  const auto dashes = std::find(words.begin(), words.end(), "--");
  if (words.end() - dashes < 2 || (dashes - words.begin()) % 2 != 1) return print_usage();

  lab::Model model = lab::preset(words[0]);
  lab::Format format;
  for (auto word = words.begin() + 1; word != dashes; word += 2) {
    apply_option(word[0], word[1], model, format);
  }
  return run_on(lab::Disk{model, format}, {dashes + 1, words.end()});
} catch (const std::exception& error) {
  std::cerr << "lab_run: " << error.what() << '\n';
  return 2;
}
