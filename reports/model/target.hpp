// What the system claims about a directory, and which of the server's calls work there.
#pragma once

#include "reports/model/figures.hpp"

namespace walprobe {

struct Filesystem {
  std::string type;
  std::vector<std::string> options;

  void fields(auto& field) {
    field("type", type);
    field("options", options);
  }
};

struct Device {
  std::string name;
  std::string kind;
  bool leaf = false;
  std::optional<std::string> model;
  std::optional<std::string> firmware;
  std::optional<std::string> serial;
  std::optional<std::string> write_cache;  // As the kernel has it: "write back" or "write through".
  std::optional<bool> fua;

  void fields(auto& field) {
    field("name", name);
    field("kind", kind);
    field("leaf", leaf);
    field("model", model);
    field("firmware", firmware);
    field("serial", serial);
    field("write_cache", write_cache);
    field("fua", fua);
  }
};

struct Target {
  std::string path;
  Filesystem filesystem;
  // From the top of the stack down.
  std::vector<Device> devices;
  // Methods shown to do nothing here: the call is stubbed out, or the open flag is dropped.
  std::vector<SyncMethod> disabled_methods;

  void fields(auto& field) {
    field.required("path", path);
    field("filesystem", filesystem);
    field("devices", devices);
    field("disabled_methods", disabled_methods);
  }
};

}  // namespace walprobe
