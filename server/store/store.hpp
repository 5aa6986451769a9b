// Where worlds' records are kept. It knows nothing of what they mean.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace brainyard {

enum class RecordName : std::uint8_t { kClaim, kCheckpointA, kCheckpointB };

// Calls may block, and throw when they fail. A change is all or nothing, and survives a power cut once its
// call has returned. Calls for different keys may come from different threads at once.
class Store {
 public:
  virtual ~Store() = default;

  virtual std::vector<std::string> keys() = 0;
  virtual std::optional<std::string> read(const std::string& key, RecordName name) = 0;
  virtual void write(const std::string& key, RecordName name, std::string_view bytes) = 0;
  // All of a world's records.
  virtual void remove(const std::string& key) = 0;

  // The one record that belongs to no world.
  virtual std::optional<std::string> read_last_epoch() = 0;
  virtual void write_last_epoch(std::string_view bytes) = 0;
};

// Clears away what a crash left half done. Throws if another process has the folder.
std::unique_ptr<Store> open_folder_store(const std::string& state_folder);

}  // namespace brainyard
