#include "tests/lab/cases/machine.hpp"

#include <fmt/format.h>

#include "os/processes/programs.hpp"

namespace walprobe::testing {
namespace {

constexpr const char* kEmulator = "qemu-system-x86_64";

Path boot_files() { return source_directory() / "build/vm"; }

struct Drive {
  unsigned mib;  // The guest knows each by its size.
  const char* device;
  // The host ignores the flushes of all but one, so any `consistent` would be false.
  const char* cache = "unsafe";
};

constexpr auto kDrives = std::to_array<Drive>({
    {301, "nvme,serial=on"},
    {302, "nvme,serial=off,write-cache=off"},
    {303, "nvme,serial=4kn,logical_block_size=4096,physical_block_size=4096"},
    {304, "nvme-ns,bus=path0,shared=on"},
    {305, "ide-hd,bus=ide.0"},
    {306, "ide-hd,bus=ide.1,write-cache=off"},
    {307, "scsi-hd,bus=hba.0"},
    {308, "scsi-hd,bus=hba.0,write-cache=off"},
    {309, "usb-storage"},
    {310, "usb-storage,write-cache=off"},
    {311, "virtio-blk-pci"},
    {312, "virtio-blk-pci,write-cache=off"},
    {313, "scsi-hd,bus=hba.0"},
    {313, "scsi-hd,bus=hba.0"},
    {314, "virtio-blk-pci", "writeback"},
    {321, "virtio-blk-pci"},
    {322, "virtio-blk-pci"},
    {323, "virtio-blk-pci"},
});

// Under a time limit of its own, so that it ends even if the tests are killed.
Arguments emulator_command(const TempDirectory& work) {
  Arguments command{"timeout",
                    "--signal=KILL",
                    "900",
                    kEmulator,
                    "-nodefaults",
                    "-nographic",
                    "-no-reboot",
                    "-machine",
                    "q35,accel=tcg",
                    "-cpu",
                    "max",
                    "-m",
                    "1536",
                    "-serial",
                    "file:" + work / "console",
                    "-kernel",
                    boot_files() / "kernel",
                    "-initrd",
                    boot_files() / "initrd",
                    "-append",
                    "console=ttyS0 loglevel=4 panic=-1 mitigations=off cryptomgr.notests"};
  const auto add = [&](const char* flag, std::string value) {
    command.insert(command.end(), {flag, std::move(value)});
  };
  for (const auto& [tag, path] : {std::pair<std::string, Path>{"host", "/usr"},
                                  {"tools", boot_files() / "files"},
                                  {"work", work.path()}})
    add("-virtfs", fmt::format("local,path={},mount_tag={},security_model=none,multidevs=remap{}",
                               path.string(), tag, tag == "work" ? "" : ",readonly=on"));
  for (const char* controller :
       {"virtio-scsi-pci,id=hba", "qemu-xhci", "nvme-subsys,id=shared",
        "nvme,id=path0,serial=both,subsys=shared", "nvme,id=path1,serial=both,subsys=shared"})
    add("-device", controller);
  for (unsigned number = 0; const Drive& drive : kDrives) {
    const std::string image = work / fmt::format("{}.img", drive.mib);
    write_file(image, "");
    std::filesystem::resize_file(image, drive.mib * kMiB);
    add("-drive", fmt::format("id=d{},if=none,format=raw,file={},file.locking=off,cache={}",
                              ++number, image, drive.cache));
    add("-device", fmt::format("{},drive=d{}", drive.device, number));
  }
  return command;
}

}  // namespace

std::optional<std::string> Machine::unavailable() {
  if (!os::find_program(kEmulator)) return std::string(kEmulator) + " is not installed";
  if (!std::filesystem::exists(boot_files() / "initrd"))
    return "its kernel is missing; `./dev thorough` fetches that, on amd64";
  return std::nullopt;
}

Machine::Machine(const std::vector<std::string>& stacks) {
  std::filesystem::copy_file(built_program(), work_ / "walprobe");
  std::filesystem::copy_file(source_directory() / "tests/lab/try_server", work_ / "try_server");
  write_file(work_ / "script", "wanted=(" + join(stacks, " ") + ")\n" +
                                   read_file(source_directory() / "tests/lab/vm/stacks.sh"));
  const Finished emulator = Running(emulator_command(work_)).wait(1000s);
  if (emulator.status != 0)
    throw std::runtime_error("the virtual machine failed: " + emulator.err +
                             read_file(work_ / "console"));
}

bool Machine::ran_a_server(const std::string& stack) const {
  return std::filesystem::exists(work_ / (stack + ".ran"));
}

Report Machine::report(const std::string& stack, Who who) const {
  const std::string file = work_ / (stack + (who == Who::root ? ".root.json" : ".user.json"));
  return report_of({.out = std::filesystem::exists(file) ? read_file(file) : "",
                    .err = read_file(work_ / "log")});
}

}  // namespace walprobe::testing
