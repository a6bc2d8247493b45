// A private name stands in a field of its own, and often in sentences too. The fields are replaced
// first, and each sentence is then searched for what they held. The JSON's key lists lead to every
// sentence, so a new key needs no code here unless it holds only a name.
#include "reports/json/anonymous.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "base/text.hpp"
#include "reports/json/keys.hpp"

namespace walprobe {
namespace {

using codec::Slot;
using codec::slot_of;

void visit_values(Slot slot, const codec::Shape* wanted, const std::function<void(void*)>& visit) {
  const codec::Shape& shape = *slot.shape;
  if (&shape == wanted) return visit(slot.address);
  if (shape.kind == codec::Kind::object) {
    for (const codec::Field& field : codec::fields_of(slot))
      visit_values(field.slot, wanted, visit);
  } else if (shape.size != nullptr) {
    for (std::size_t at = 0; at < shape.size(slot.address); ++at)
      visit_values(shape.item(slot.address, at), wanted, visit);
  }
}

// Visits each value of type T, at any depth of the document.
template <class T>
void for_each_in(Slot document, const std::function<void(T&)>& visit) {
  T sample;
  visit_values(document, slot_of(sample).shape, [&](void* at) { visit(codec::as<T>(at)); });
}

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// Replaces `name` wherever it is not part of a longer word.
void replace_name(std::string& text, const std::string& name, const std::string& stand_in) {
  for (std::size_t at = 0; (at = text.find(name, at)) != std::string::npos;) {
    const std::size_t end = at + name.size();
    const bool joins_before = at > 0 && is_name_letter(text[at - 1]);
    const bool joins_after = is_name_letter(name.back()) && is_name_letter(text[end]);
    if (joins_before || joins_after) {
      ++at;
      continue;
    }
    text.replace(at, name.size(), stand_in);
    at += stand_in.size();
  }
}

// These are the same on every machine, and hints name them.
bool is_system_path(std::string_view path) {
  const bool is_device = path.starts_with("/dev/") && std::ranges::count(path, '/') == 2;
  return is_device || path == "/" || path == "/proc" || path == "/sys" || path == "/etc/fstab" ||
         path.starts_with("/sys/block/") || path.starts_with("/sys/class/");
}

// Error messages also name paths that no field holds, such as a socket's.
void hide_other_paths(std::string& text) {
  constexpr std::string_view kBefore = " \n\"'`(=:";
  for (std::size_t at = 0; (at = text.find('/', at)) != std::string::npos; ++at) {
    if (at > 0 && kBefore.find(text[at - 1]) == std::string_view::npos) continue;
    std::size_t end = std::min(text.find_first_of(" \n\"'`),;", at), text.size());
    while (text[end - 1] == '.' || text[end - 1] == ':') --end;
    if (!is_system_path(std::string_view(text).substr(at, end - at)))
      text.replace(at, end - at, "PATH");
  }
}

void hide_pids(std::string& text) {
  constexpr std::string_view kPid = "pid ";
  for (std::size_t at = 0; (at = text.find(kPid, at)) != std::string::npos; at += kPid.size()) {
    const std::size_t first = at + kPid.size();
    const std::size_t end = std::min(text.find_first_not_of("0123456789", first), text.size());
    if (end > first) text.replace(at, end - at, describe_pid(0));
  }
}

// A mount option's value may be an address, a user or a path, so only known kinds stay.
bool is_public_option(std::string_view key, std::string_view value) {
  constexpr auto kModes = names("data", "errors", "sync", "logbias", "compress", "compress-force",
                                "cache", "proto", "sec", "fsync_mode", "dax", "discard",
                                "space_cache", "local_lock", "primarycache", "journal");
  const bool is_number = value.find_first_not_of("0123456789.kKmM") == std::string_view::npos &&
                         std::ranges::count(value, '.') <= 1;
  return is_number || std::ranges::count(kModes, key) > 0;
}

class Anonymizer {
 public:
  // Replaces a field, and remembers what it held.
  void hide(std::string& field, const std::string& stand_in) {
    // These name nobody, and sentences use them as plain words.
    constexpr auto kCommonWords = names(".", "..", "/", "data", "wal", "disk", "test", "postgres");
    if (field.empty()) return;
    if (std::ranges::count(kCommonWords, field) == 0) stand_ins_.try_emplace(field, stand_in);
    field = stand_in;
  }
  void hide(std::optional<std::string>& field, const std::string& stand_in) {
    if (field) hide(*field, stand_in);
  }
  void remove(std::optional<std::string>& field) {
    hide(field, "HIDDEN");
    field.reset();
  }

  // Programs have names such as "sync", so a name is sought only as `describe` writes it.
  void hide_program(std::string& name, std::uint64_t& pid) {
    const std::string& stand_in =
        programs_.try_emplace(name, "program " + std::to_string(programs_.size() + 1))
            .first->second;
    stand_ins_.try_emplace(name + " (", stand_in + " (");
    name = stand_in;
    pid = 0;
  }

  void hide_target(Target& target, const std::string& stand_in) {
    hide(target.path, stand_in);
    remove(target.identity);
    hide_mount(target.filesystem);
    for (Filesystem& lower : target.lower_filesystems) hide_mount(lower);
    for (Device& device : target.devices) {
      remove(device.serial);
      hide(device.backing_file, "FILE");
    }
    for (std::string& library : target.sync_stub_libraries)
      library.erase(0, library.rfind('/') + 1);
  }

  void hide_run(RunRecord& run) {
    RunOptions& options = run.options;
    hide(options.directory, "DIR");
    hide(options.erase, "DIR");
    hide(options.data_directory, "DATA_DIR");
    hide(options.pg_bindir, "BINDIR");
    hide(options.user, "USER");
    hide(options.settings_from, "PGDATA");
    hide(options.workload, "WORKLOAD");
    if (run.workload) hide(run.workload->description, "HIDDEN");
    for (std::string& directory : run.live_servers) hide(directory, "PGDATA");
    if (!run.cluster) return;
    hide(run.cluster->data_directory, "PGDATA");
    hide(run.cluster->wal_directory, "PG_WAL");
  }

  // Call this last, when every other name is known.
  void finish(Slot document) {
    for_each_in<ProcessIo>(document,
                           [&](ProcessIo& process) { hide_program(process.name, process.pid); });
    for_each_in<IoLimit>(document, [&](IoLimit& limit) { hide(limit.cgroup, "CGROUP"); });
    for_each_in<std::string>(document, [&](std::string& text) { hide_in_sentence(text); });
  }

 private:
  void hide_mount(Filesystem& filesystem) {
    if (filesystem.mount_point != "/") hide(filesystem.mount_point, "MOUNT_POINT");
    if (!is_system_path(filesystem.source.value_or("")) && filesystem.source != filesystem.type)
      hide(filesystem.source, "SOURCE");
    remove(filesystem.uuid);
    for (std::string& option : filesystem.options) {
      const std::size_t equals = option.find('=');
      if (equals == std::string::npos) continue;
      const std::string key = option.substr(0, equals);
      if (!is_public_option(key, option.substr(equals + 1))) hide(option, key + "=HIDDEN");
    }
  }

  // A single word is a code or a kind, which scripts match on, even if a host has that name too.
  void hide_in_sentence(std::string& text) const {
    if (text.find_first_of(" /") == std::string::npos) return;
    for (const auto& [name, stand_in] : stand_ins_) replace_name(text, name, stand_in);
    hide_other_paths(text);
    hide_pids(text);
  }

  // A mount point is the start of the paths on it, so longer names go first.
  struct LongestFirst {
    bool operator()(const std::string& one, const std::string& other) const {
      return one.size() != other.size() ? one.size() > other.size() : one < other;
    }
  };
  std::map<std::string, std::string, LongestFirst> stand_ins_;
  std::map<std::string, std::string> programs_;
};

}  // namespace

void anonymize(Report& report) {
  Anonymizer anonymizer;
  anonymizer.hide(report.host.name, "HOST");
  anonymizer.hide_target(report.target, "DIR");
  if (report.data_target) anonymizer.hide_target(*report.data_target, "DATA_DIR");
  if (report.run) anonymizer.hide_run(*report.run);
  if (report.check) {
    anonymizer.hide(report.check->host, "HOST");
    anonymizer.hide(report.check->path, "DIR");
  }
  anonymizer.finish(slot_of(report));
}

void anonymize(Diagnosis& diagnosis) {
  Anonymizer anonymizer;
  anonymizer.hide(diagnosis.host, "HOST");
  if (auto& flood = diagnosis.flood) {
    if (flood->kind == Job::program) anonymizer.hide_program(flood->name, flood->pid);
    flood->pid = 0;
  }
  // The server's messages put the names of files and tables in double quotes.
  for (const LoggedEvent& event : diagnosis.events) {
    const auto parts = split(event.detail, '"');
    for (std::size_t at = 1; at < parts.size(); at += 2) {
      std::string quoted(parts[at]);
      anonymizer.hide(quoted, "NAME");
    }
  }
  anonymizer.finish(slot_of(diagnosis));
}

void anonymize(WatchedStall& stall) { Anonymizer().finish(slot_of(stall)); }

}  // namespace walprobe
