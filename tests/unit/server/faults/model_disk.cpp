#include "tests/unit/server/faults/model_disk.hpp"

#include <utility>

namespace brainyard::faults {

// Only one checkpoint suffers, which is what the two of a world are there to survive.
void ModelDisk::cut_power() {
  const std::optional<Write> last = std::exchange(last_checkpoint_, std::nullopt);
  if (!last) return;
  std::optional<std::string>& bytes = record(last->key, last->name);
  if (bytes && history_.trouble(30)) {
    history_.note("disk", "tears a write");
    bytes->resize(history_.dice.below(bytes->size()));
  } else if (history_.trouble(40)) {
    history_.note("disk", "loses an unsynced write");
    bytes = last->before;
  }
}

std::vector<std::string> ModelDisk::keys() {
  std::vector<std::string> found;
  found.reserve(worlds_.size());
  for (const auto& entry : worlds_) found.push_back(entry.first);
  return found;
}

std::optional<std::string> ModelDisk::read(const std::string& key, RecordName name) {
  std::optional<std::string> bytes;
  call_([&] {
    if (worlds_.contains(key)) bytes = record(key, name);
  });
  return bytes;
}

void ModelDisk::write(const std::string& key, RecordName name, std::string_view bytes) {
  call_([&] {
    history_.note("disk", "writes", name_of(name));
    if (name != RecordName::kClaim) last_checkpoint_ = {key, name, record(key, name)};
    record(key, name) = bytes;
  });
}

void ModelDisk::remove(const std::string& key) {
  call_([&] {
    history_.note("disk", "removes a world");
    last_checkpoint_.reset();
    worlds_.erase(key);
  });
}

void ModelDisk::retire_epoch(std::uint64_t epoch) {
  call_([&] { last_epoch_ = epoch; });
}

}  // namespace brainyard::faults
