#include "device/activity.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace walprobe::device {
namespace {

// Only a device with a request queue counts flushes. A multipath nvme0n1 has none; its paths,
// nvme0c*n1, do.
std::vector<std::string> counting_queues(const System& system, const Device& leaf) {
  if (system.exists("/sys/block/" + leaf.name + "/mq")) return {leaf.name};
  if (leaf.kind != "nvme") return {};
  const std::size_t namespace_at = leaf.name.rfind('n');
  std::vector<std::string> paths = system.list("/sys/block");
  std::erase_if(paths, [&](const std::string& name) {
    return !name.starts_with(leaf.name.substr(0, namespace_at) + "c") ||
           !name.ends_with(leaf.name.substr(namespace_at));
  });
  return paths;
}

// Returns the leaf devices, except under dm-multipath, where flushes are issued and counted at the
// map and not at its paths.
std::vector<const Device*> counted_devices(const System& system, const Target& target) {
  std::vector<const Device*> counted = target.leaves();
  for (const Device& map : target.devices) {
    if (map.kind != "multipath" || map.leaf || !system.exists("/sys/block/" + map.name + "/mq"))
      continue;
    std::erase_if(counted, [&](const Device* path) {
      return std::ranges::count(map.members, path->name) > 0;
    });
    counted.push_back(&map);
  }
  return counted;
}

// The columns for flushes came with Linux 5.5.
constexpr std::size_t kColumnsWithFlushes = 17;

std::optional<Activity> parse_activity(std::string_view line) {
  const auto columns = words(line);
  if (columns.size() < 11) return std::nullopt;
  const auto count = [&](std::size_t at) {
    return at < columns.size() ? parse_unsigned(columns[at]).value_or(0) : 0;
  };
  const auto time = [&](std::size_t at) { return std::chrono::milliseconds(count(at)); };
  return Activity{.sectors_written = count(6),
                  .flushes = count(15),
                  .flush_time = time(16),
                  .sectors_read = count(2),
                  .reads = count(0),
                  .writes = count(4),
                  .read_time = time(3),
                  .write_time = time(7),
                  .busy = time(9),
                  .in_flight = count(8),
                  .discards = count(11),
                  .discard_time = time(14)};
}

Activity difference(const Activity& before, const Activity& after) {
  const auto count = [&](std::uint64_t Activity::* field) {
    return after.*field - std::min(before.*field, after.*field);
  };
  // A device that was attached anew counts from zero, and what it did meanwhile is unknown.
  if (after.operations() < before.operations()) return {.in_flight = after.in_flight};
  // The kernel prints times in 32 bits, and they wrap.
  const auto time = [&](std::chrono::milliseconds Activity::* field) {
    return std::chrono::milliseconds(
        static_cast<std::uint32_t>((after.*field - before.*field).count()));
  };
  return {count(&Activity::sectors_written),
          count(&Activity::flushes),
          time(&Activity::flush_time),
          count(&Activity::sectors_read),
          count(&Activity::reads),
          count(&Activity::writes),
          time(&Activity::read_time),
          time(&Activity::write_time),
          time(&Activity::busy),
          after.in_flight,
          count(&Activity::discards),
          time(&Activity::discard_time)};
}

// How many leaves beneath this device take each write.
double copies_beneath(const Target& target, const std::string& name) {
  const auto device = std::ranges::find(target.devices, name, &Device::name);
  if (device == target.devices.end() || device->members.empty()) return 1;
  const std::string layout = device->layout.value_or("");
  const double here = layout == "raid1" || layout == "mirror"
                          ? static_cast<double>(device->members.size())
                      : layout == "raid10" ? 2
                                           : 1;
  return here * copies_beneath(target, device->members.front());
}

}  // namespace

double copies_in(const Target& target) {
  double most = 1;
  for (const Device& device : target.devices)
    most = std::max(most, copies_beneath(target, device.name));
  // LVM lists a mirror's metadata among its members.
  return std::min(most, static_cast<double>(std::max<std::size_t>(target.leaves().size(), 1)));
}

Activity& Activity::operator+=(const Activity& more) {
  return *this = {sectors_written + more.sectors_written,
                  flushes + more.flushes,
                  flush_time + more.flush_time,
                  sectors_read + more.sectors_read,
                  reads + more.reads,
                  writes + more.writes,
                  read_time + more.read_time,
                  write_time + more.write_time,
                  busy + more.busy,
                  in_flight + more.in_flight,
                  discards + more.discards,
                  discard_time + more.discard_time,
                  queued + more.queued};
}

DeviceCounters::DeviceCounters(const System& system, const Target& target) : system_(system) {
  for (const Device* leaf : counted_devices(system, target)) {
    std::vector<std::string> queues = counting_queues(system, *leaf);
    counts_flushes_ &= !queues.empty();
    if (queues.empty()) queues = {leaf->name};
    files_.emplace_back();
    for (const std::string& queue : queues) {
      const std::string directory = "/sys/block/" + queue;
      const std::string line = system.text(directory + "/stat").value_or("");
      if (line.empty() || system.flag(directory + "/queue/iostats") == false) {
        files_.clear();
        return;
      }
      counts_flushes_ &= words(line).size() >= kColumnsWithFlushes;
      files_.back().push_back(directory + "/stat");
    }
  }
}

LeafActivity DeviceCounters::read() const {
  LeafActivity all;
  for (const auto& files : files_) {
    all.emplace_back();
    for (const std::string& file : files) {
      const auto activity = parse_activity(system_.text(file).value_or(""));
      if (!activity) return {};
      all.back() += *activity;
    }
  }
  return all;
}

LeafActivity each_between(const LeafActivity& before, const LeafActivity& after) {
  LeafActivity each;
  for (std::size_t at = 0; at < after.size() && before.size() == after.size(); ++at) {
    Activity& leaf = each.emplace_back(difference(before[at], after[at]));
    leaf.queued = leaf.request_time();
    // The kernel counts a whole tick as busy if any request, however short, falls in it.
    if (leaf.in_flight == 0 || leaf.operations() > 0) leaf.busy = std::min(leaf.busy, leaf.queued);
  }
  return each;
}

Activity as_one_volume(const LeafActivity& leaves, double copies) {
  Activity total;
  for (const Activity& leaf : leaves) total += leaf;
  if (leaves.empty()) return total;
  total.busy = std::ranges::max(leaves, {}, &Activity::busy).busy;
  total.queued = std::ranges::max(leaves, {}, &Activity::queued).queued;
  if (copies <= 1) return total;
  const auto once = [&](std::uint64_t count) {
    return static_cast<std::uint64_t>(std::ceil(static_cast<double>(count) / copies));
  };
  total.sectors_written = once(total.sectors_written);
  for (const auto& [count, time] : {std::pair{&Activity::writes, &Activity::write_time},
                                    {&Activity::flushes, &Activity::flush_time},
                                    {&Activity::discards, &Activity::discard_time}}) {
    total.*count = once(total.*count);
    total.*time = {};
    for (const Activity& leaf : leaves) {
      if (leaf.*count == 0) continue;
      const auto at_its_pace =
          leaf.*time * (static_cast<double>(total.*count) / static_cast<double>(leaf.*count));
      total.*time =
          std::max(total.*time, std::chrono::round<std::chrono::milliseconds>(at_its_pace));
    }
  }
  return total;
}

Activity activity_between(const LeafActivity& before, const LeafActivity& after) {
  return as_one_volume(each_between(before, after), 1);
}

Nanos StuckTimer::stuck_for(Nanos now, const LeafActivity& reading) {
  if (last_.size() != reading.size()) last_.assign(reading.size(), {});
  since_.resize(reading.size());
  Nanos longest{};
  for (std::size_t at = 0; at < reading.size(); ++at) {
    const bool stuck = last_[at].in_flight > 0 && reading[at].in_flight > 0 &&
                       last_[at].operations() == reading[at].operations();
    if (!stuck) since_[at] = now;
    longest = std::max(longest, now - since_[at]);
  }
  last_ = reading;
  return longest;
}

LeafActivity leaf_activity(const Target& target, const System& system) {
  const DeviceCounters counters(system, target);
  return counters.counts_flushes() ? counters.read() : LeafActivity{};
}

std::optional<std::uint64_t> flush_count(const Target& target, const System& system) {
  std::optional<std::uint64_t> flushes;
  for (const Activity& leaf : leaf_activity(target, system)) {
    flushes = flushes.value_or(0) + leaf.flushes;
  }
  return flushes;
}

std::vector<std::string> rebuilding_arrays(const System& system, const Target& target) {
  std::vector<std::string> arrays;
  for (const Device& device : target.devices) {
    const std::string action =
        system.text("/sys/block/" + device.name + "/md/sync_action").value_or("idle");
    if (action != "idle" && action != "frozen") arrays.push_back(device.name + " (" + action + ")");
  }
  return arrays;
}

}  // namespace walprobe::device
