// A second process that makes file calls on request, as the server's processes do beside each
// other.
#pragma once

#include <functional>

#include "os/files/posix_file.hpp"
#include "os/processes/process.hpp"

namespace walprobe::os {

// Names are relative to its directory. A call that fails there throws IoError here.
class SecondProcess {
 public:
  // Only root may give a `user`.
  explicit SecondProcess(const PosixDirectory& directory, const std::optional<Identity>& user = {});
  ~SecondProcess();
  SecondProcess(const SecondProcess&) = delete;
  SecondProcess& operator=(const SecondProcess&) = delete;

  void require_write_access();
  void make_directory(const std::string& name);
  void change_mode(const std::string& name, mode_t mode);
  mode_t mode_of(const std::string& name);
  uid_t owner_of(const std::string& name);
  void rename(const std::string& from, const std::string& to);
  // A file or an empty directory.
  void remove(const std::string& name);

  // It has one file open at a time.
  void open(const std::string& name, Access access);
  void close();
  std::uint64_t size();
  // Asks for the size again and again while this process does `work`.
  void ask_size_during(const std::function<void()>& work);
  void fill_page(std::uint64_t page, std::byte with);
  bool is_page_filled(std::uint64_t page, std::byte with);

  struct Request;

 private:
  void send(const Request& request);
  std::uint64_t receive(const char* call, const std::string& name);
  std::uint64_t ask(const char* call, const Request& request);

  std::string directory_;
  std::string open_name_;
  Descriptor channel_;
  pid_t id_ = -1;
};

}  // namespace walprobe::os
