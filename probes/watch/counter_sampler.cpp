#include "probes/watch/counter_sampler.hpp"

#include <algorithm>
#include <utility>

#include "device/limits.hpp"
#include "device/open_files.hpp"

namespace walprobe::probes {
namespace {

std::optional<Micros> mean_time(Micros total, std::uint64_t count) {
  return count > 0 ? std::optional(total / static_cast<double>(count)) : std::nullopt;
}

Requests requests_of(std::uint64_t count, std::uint64_t sectors, Micros total, Seconds time) {
  return {static_cast<double>(count) / time.count(),
          static_cast<double>(512 * sectors) / time.count(), mean_time(total, count)};
}

DeviceWindow window_of(const device::Activity& done, Seconds at, Seconds length) {
  const DiskTraffic traffic = traffic_of(done, length);
  return {at,
          length,
          *traffic.reads_per_second,
          static_cast<double>(done.writes) / length.count(),
          traffic.bytes_per_second,
          std::max({mean_time(done.read_time, done.reads), mean_time(done.write_time, done.writes),
                    mean_time(done.flush_time, done.flushes)}),
          traffic.busy_share,
          done.queued / length};
}

void add_leaves(device::LeafActivity& sum, const device::LeafActivity& more) {
  sum.resize(std::max(sum.size(), more.size()));
  for (std::size_t at = 0; at < more.size(); ++at) sum[at] += more[at];
}

// Whoever did the I/O may have ended, or be hidden from us. A bystander is not to take its place.
std::vector<ProcessIo> worth_naming(std::vector<ProcessIo> processes, Seconds time,
                                    const device::Activity& disk) {
  const double least = 0.05 * 512 * static_cast<double>(disk.sectors_read + disk.sectors_written);
  std::erase_if(processes, [&](const ProcessIo& process) {
    return process.bytes_per_second * time.count() < least;
  });
  return processes;
}

}  // namespace

CounterSampler::CounterSampler(const device::System& system, const Target& target, os::Clock& clock)
    : system_(system),
      target_(target),
      clock_(clock),
      counters_(system, target),
      copies_(device::copies_in(target)),
      waits_(system),
      started_(clock.now()),
      first_pressure_(waits_.io_pressure()),
      last_(counters_.read()),
      last_at_(started_) {
  keep_up();
  older_ = newer_;
}

// When the windows run out, each two become one, so that memory stays fixed.
void CounterSampler::add_to_windows(const device::LeafActivity& done, Nanos now) {
  constexpr std::size_t kMostWindows = 120;
  add_leaves(total_, done);
  add_leaves(windows_.back().done, done);
  windows_.back().length += now - std::exchange(last_at_, now);
  if (windows_.back().length < window_length_) return;
  if (windows_.size() == kMostWindows) {
    for (std::size_t at = 0; at < kMostWindows / 2; ++at) {
      Window both = windows_[2 * at];
      add_leaves(both.done, windows_[2 * at + 1].done);
      both.length += windows_[2 * at + 1].length;
      windows_[at] = both;
    }
    windows_.resize(kMostWindows / 2);
    window_length_ *= 2;
  }
  windows_.emplace_back();
}

device::Activity CounterSampler::between(const device::LeafActivity& before,
                                         const device::LeafActivity& after) const {
  return device::as_one_volume(device::each_between(before, after), copies_);
}

Nanos CounterSampler::look() {
  device::LeafActivity reading = counters_.read();
  add_to_windows(device::each_between(last_, reading), clock_.now());
  last_ = std::move(reading);
  const Nanos stuck = stuck_.stuck_for(clock_.now(), last_);
  longest_stuck_ = std::max(longest_stuck_, stuck);
  return stuck;
}

CounterSampler::Moment CounterSampler::moment() {
  look();
  // A pause between the two readings would show in one of them only, and so have no cause.
  for (;;) {
    const Nanos paused = clock_.paused();
    const device::ProcessorWaits waits = waits_.processors();
    if (clock_.paused() == paused) return {clock_.now(), paused, last_, waits};
  }
}

void CounterSampler::take_census() {
  const Nanos cpu = clock_.cpu_time();
  older_ = std::exchange(newer_, {clock_.now(), device::read_process_totals(system_), last_});
  suspects_ = older_.totals.empty()
                  ? newer_.totals
                  : device::without_other_disks(system_, target_, older_.totals, newer_.totals);
  // With thousands of processes the census is taken less often, to stay within 0.2% of a core.
  next_census_ = clock_.now() + std::clamp<Nanos>(500 * (clock_.cpu_time() - cpu), 2s, 1min);
}

void CounterSampler::keep_up() {
  if (!sees_device() || clock_.now() < next_census_) return;
  take_census();
  if (older_.totals.empty()) return;
  const Nanos time = newer_.at - older_.at;
  const device::Activity done = between(older_.disk, newer_.disk);
  const auto found = worth_naming(
      device::heaviest_processes(system_, older_.totals, suspects_, time, done, time), time, done);
  if (!found.empty() &&
      (heaviest_.empty() || found.front().bytes_per_second > heaviest_.front().bytes_per_second))
    heaviest_ = found;
}

StallEvidence CounterSampler::evidence(const Moment& rested, const Moment& began,
                                       const Moment& ended, Nanos late) {
  StallEvidence evidence{.queued = ended.waits.queued - rested.waits.queued,
                         .throttled = ended.waits.throttled - rested.waits.throttled,
                         .stolen = ended.waits.stolen - rested.waits.stolen,
                         .stuck = longest_stuck_,
                         .io_limits = device::find_io_limits(system_, target_),
                         .rebuilding = device::rebuilding_arrays(system_, target_)};
  evidence.not_running = std::max<Micros>(
      {late, ended.paused - rested.paused, ended.waits.queued - began.waits.queued});
  if (!sees_device()) return evidence;
  const device::Activity done = between(began.disk, ended.disk);
  evidence.traffic = traffic_of(done, ended.at - began.at);
  evidence.discarding = done.discard_time;
  // One stall may follow another at once, and a census for each would cost too much.
  if (next_census_ - clock_.now() < (next_census_ - newer_.at) * 3 / 4) take_census();
  const Nanos time = newer_.at - older_.at;
  const Nanos length = ended.at - began.at;
  evidence.processes = worth_naming(
      device::heaviest_processes(system_, older_.totals, suspects_, time, done, length),
      std::max(time, length), done);
  return evidence;
}

std::optional<DeviceFigures> CounterSampler::device_figures() const {
  if (!sees_device()) return std::nullopt;
  const Seconds time = std::max<Seconds>(last_at_ - started_, 1ms);
  const device::Activity total = device::as_one_volume(total_, copies_);
  DeviceFigures figures{
      .traffic = traffic_of(total, time),
      .write_time = mean_time(total.write_time, total.writes),
      .flush_time = mean_time(total.flush_time, total.flushes),
      .queue = total.queued / time,
      .reads = requests_of(total.reads, total.sectors_read, total.read_time, time),
      .writes = requests_of(total.writes, total.sectors_written, total.write_time, time),
      .discards_per_second = static_cast<double>(total.discards) / time.count(),
      .processes = heaviest_};
  Nanos at{};
  for (const Window& window : windows_) {
    if (2 * window.length >= window_length_)
      figures.windows.push_back(
          window_of(device::as_one_volume(window.done, copies_), at, window.length));
    at += window.length;
  }
  if (const auto pressure = waits_.io_pressure(); pressure && first_pressure_)
    figures.pressure = std::min((*pressure - *first_pressure_) / time, 1.0);
  return figures;
}

}  // namespace walprobe::probes
