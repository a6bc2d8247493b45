#include "tests/support/fake_disk.hpp"

#include <algorithm>
#include <cerrno>
#include <deque>

#include "base/errors.hpp"
#include "os/files/wear.hpp"

namespace walprobe::testing {

struct FakeDisk::Contents {
  struct Write {
    std::uint64_t offset;
    std::vector<std::byte> bytes;
  };

  static void put(std::vector<std::byte>& image, std::uint64_t offset, Bytes bytes) {
    image.resize(std::max<std::size_t>(image.size(), offset + bytes.size()));
    std::memcpy(image.data() + offset, bytes.data(), bytes.size());
  }

  // Makes durable the unsynced writes that touch this range.
  void harden(std::uint64_t from, std::uint64_t to) {
    std::erase_if(unsynced, [&](const Write& write) {
      if (write.offset >= to || write.offset + write.bytes.size() <= from) return false;
      put(durable, write.offset, Bytes(visible).subspan(write.offset, write.bytes.size()));
      return true;
    });
  }

  void crash(Random& random) {
    constexpr std::size_t kSectorBytes = 512;
    for (const Write& write : unsynced) {
      const double survival = static_cast<double>(random.below(3)) / 2;  // Lost, torn or whole.
      for (std::size_t at = 0; at < write.bytes.size(); at += kSectorBytes) {
        if (!random.chance(survival)) continue;
        put(durable, write.offset + at,
            Bytes(write.bytes).subspan(at, std::min(kSectorBytes, write.bytes.size() - at)));
      }
    }
    unsynced.clear();
    visible = durable;
  }

  std::vector<std::byte> visible;
  std::vector<std::byte> durable;
  std::vector<Write> unsynced;
};

class FakeDisk::OpenFile final : public os::File {
 public:
  OpenFile(FakeDisk& disk, std::string name, os::OpenMode mode, std::shared_ptr<Contents> contents)
      : disk_(disk), name_(std::move(name)), mode_(mode), contents_(std::move(contents)) {}

  const std::string& path() const override { return name_; }
  std::uint64_t size() override {
    const auto lock = disk_.begin(call("lseek"));
    return contents_->visible.size();
  }

  std::size_t read_at(std::uint64_t offset, MutableBytes into) override {
    const auto lock = disk_.begin(call("pread", offset, into.size()));
    if (offset >= contents_->visible.size()) return 0;
    const std::size_t count =
        std::min<std::size_t>(into.size(), contents_->visible.size() - offset);
    std::memcpy(into.data(), contents_->visible.data() + offset, count);
    return count;
  }

  void write_at(std::uint64_t offset, Bytes bytes) override {
    write("pwrite", offset, std::span(&bytes, 1));
  }
  void write_gathered(std::uint64_t offset, std::span<const Bytes> parts) override {
    write("pwritev", offset, parts);
  }
  void sync_data() override { harden(call("fdatasync"), UINT64_MAX); }
  void sync() override { harden(call("fsync"), UINT64_MAX); }
  void start_writeback(std::uint64_t offset, std::uint64_t length) override {
    const auto lock = disk_.begin(call("sync_file_range", offset, length));
  }
  void drop_cache() override { const auto lock = disk_.begin(call("posix_fadvise")); }

 private:
  DiskCall call(const char* name, std::uint64_t offset = 0, std::uint64_t bytes = 0) const {
    return {name, name_, offset, bytes, mode_};
  }

  void write(const char* name, std::uint64_t offset, std::span<const Bytes> parts) {
    std::vector<std::byte> bytes;
    for (const Bytes part : parts) Contents::put(bytes, bytes.size(), part);
    const DiskCall made = call(name, offset, bytes.size());
    auto lock = disk_.begin(made);
    if (mode_.access == os::Access::read) throw IoError(EBADF, name, name_);
    os::count_bytes_written(bytes.size());
    Contents::put(contents_->visible, offset, bytes);
    if (disk_.crashes_) contents_->unsynced.push_back({offset, std::move(bytes)});
    if (mode_.sync == os::WriteSync::none) return;
    // The power can also go in the middle of a synchronous write.
    if (disk_.calls_left_ == 0) throw IoError(EIO, name, name_);
    if (disk_.honours(made)) contents_->harden(offset, offset + made.bytes);
  }

  void harden(const DiskCall& made, std::uint64_t to) {
    const auto lock = disk_.begin(made);
    if (disk_.honours(made)) contents_->harden(0, to);
  }

  FakeDisk& disk_;
  std::string name_;
  os::OpenMode mode_;
  std::shared_ptr<Contents> contents_;
};

std::unique_lock<std::mutex> FakeDisk::begin(const DiskCall& call) {
  if (before_call) before_call(call);
  std::unique_lock lock(mutex_);
  if (calls_left_ == 0) throw IoError(EIO, call.name, call.file);
  --calls_left_;
  return lock;
}

std::vector<std::string> FakeDisk::list() {
  const auto lock = begin({"getdents", "."});
  std::vector<std::string> names;
  names.reserve(names_.size());
  for (const auto& [name, contents] : names_) names.push_back(name);
  return names;
}

std::unique_ptr<os::File> FakeDisk::open(const std::string& name, os::OpenMode mode) {
  const auto lock = begin({.name = "open", .file = name, .mode = mode});
  const bool creating = mode.access == os::Access::create;
  if (names_.contains(name) == creating) throw IoError(creating ? EEXIST : ENOENT, "open", name);
  if (creating) {
    names_[name] = std::make_shared<Contents>();
    note_names();
  }
  return std::make_unique<OpenFile>(*this, name, mode, names_[name]);
}

void FakeDisk::note_names() {
  if (crashes_) possible_names_.push_back(names_);
}

FakeDisk::Names::node_type FakeDisk::take_name(const DiskCall& call) {
  auto entry = names_.extract(call.file);
  if (entry.empty()) throw IoError(ENOENT, call.name, call.file);
  return entry;
}

void FakeDisk::rename(const std::string& from, const std::string& to) {
  const DiskCall call{"rename", from};
  const auto lock = begin(call);
  names_.insert_or_assign(to, take_name(call).mapped());
  note_names();
}

void FakeDisk::remove(const std::string& name) {
  const DiskCall call{"unlink", name};
  const auto lock = begin(call);
  take_name(call);
  note_names();
}

void FakeDisk::sync() {
  const DiskCall call{"fsync", "."};
  const auto lock = begin(call);
  if (crashes_ && honours(call)) possible_names_ = {names_};
}

std::unique_ptr<os::Directory> FakeDisk::make_subdirectory(const std::string& /*name*/) {
  auto inner = std::make_unique<FakeDisk>();
  inner->before_call = before_call;
  return inner;
}

class FakeDisk::Queue final : public os::TransferQueue {
 public:
  void submit(unsigned slot, Transfer transfer, os::File& file, std::uint64_t offset,
              MutableBytes buffer) override {
    waiting_.emplace_back([=, this, &file] {
      if (transfer == Transfer::read) file.read_at(offset, buffer);
      if (transfer == Transfer::write) file.write_at(offset, buffer);
      finished_ = slot;
    });
  }

  std::span<const unsigned> reap() override {
    waiting_.front()();
    waiting_.pop_front();
    return {&finished_, 1};
  }

 private:
  std::deque<std::function<void()>> waiting_;
  unsigned finished_ = 0;
};

std::unique_ptr<os::TransferQueue> FakeDisk::make_queue(unsigned /*depth*/) {
  return std::make_unique<Queue>();
}

void FakeDisk::lose_power_after(std::uint64_t calls) {
  const std::lock_guard lock(mutex_);
  calls_left_ = calls;
}

void FakeDisk::reboot() {
  const std::lock_guard lock(mutex_);
  names_ = possible_names_[crashes_.value().below(possible_names_.size())];
  possible_names_ = {names_};
  for (const auto& [name, contents] : names_) contents->crash(*crashes_);
  calls_left_ = UINT64_MAX;
}

std::shared_ptr<std::vector<DiskCall>> record_calls(FakeDisk& disk) {
  auto calls = std::make_shared<std::vector<DiskCall>>();
  disk.before_call = [calls](const DiskCall& call) { calls->push_back(call); };
  return calls;
}

}  // namespace walprobe::testing
