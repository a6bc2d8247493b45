#include "probes/filesystem/checks.hpp"

#include "base/text.hpp"

namespace walprobe::probes {
namespace {

bool is_a_refusal(int error) {
  constexpr std::array kRefusals{EPERM,   EACCES, ENOSYS, EOPNOTSUPP, EINVAL, EBADF,  EBUSY,
                                 ETXTBSY, EEXIST, ENOENT, ESTALE,     EXDEV,  EMLINK, ESPIPE};
  return std::ranges::count(kRefusals, error) > 0;
}

}  // namespace

FilesystemCheck& Checklist::attempt(const std::string& name, const std::function<Fault()>& trial) {
  Fault fault;
  last_error_ = 0;
  try {
    fault = trial();
  } catch (const IoError& error) {
    if (!is_a_refusal(error.code())) throw;
    last_error_ = error.code();
    const std::string call(words(error.what()).front());
    const std::string doing = join(split(name, '_'), " ");
    fault = (doing.find(call) != std::string::npos || name.ends_with("_a_file") ? doing : call) +
            " fails here (" + error_text(error.code()) + ")";
  }
  return checks_.emplace_back(FilesystemCheck{
      .name = name, .passed = !fault, .detail = fault.value_or(""), .in_data_directory = is_data_});
}

}  // namespace walprobe::probes
