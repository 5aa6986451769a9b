// Where worlds' records are kept. It knows nothing of what they mean.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "server/storage/lease.hpp"

namespace brainyard {

enum class RecordName : std::uint8_t { kClaim, kCheckpointA, kCheckpointB };

constexpr std::string_view name_of(RecordName name) {
  constexpr std::string_view kNames[] = {"claim", "checkpoint-a", "checkpoint-b"};
  return kNames[static_cast<std::size_t>(name)];
}

// The store cannot be used just now. That says nothing against what it holds.
class StoreAway : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Calls may block, and throw when they fail. A change is all or nothing, and is kept once its call has
// returned; one that threw may have been made too. Calls for different keys may come from different threads.
class Store {
 public:
  virtual ~Store() = default;

  virtual std::optional<std::string> read(const std::string& key, RecordName name) = 0;
  virtual void write(const std::string& key, RecordName name, std::string_view bytes) = 0;
  // All of a world's records.
  virtual void remove(const std::string& key) = 0;
  // Notes an epoch that new worlds must start above.
  virtual void retire_epoch(std::uint64_t epoch) = 0;
};

// A store that one server has to itself.
class PrivateStore : public Store {
 public:
  virtual std::vector<std::string> keys() = 0;
  // The highest that has been retired.
  virtual std::uint64_t last_epoch() = 0;
};

// A store that a cluster shares. A world's records can be used only between take() and release().
class SharedStore : public Store {
 public:
  struct Taken {
    std::shared_ptr<const Lease> lease;  // Null if another server holds the world.
    std::string address;                 // Of that server, if it has named one.
    std::uint64_t last_epoch = 0;        // A world that starts an epoch now must start above this.
  };
  struct Swept {
    std::uint64_t worlds = 0;
    std::uint64_t expired = 0;
  };

  virtual Taken take(const std::string& key) = 0;
  virtual void release(const std::string& key) = 0;
  // Removes some of the worlds that no server has held for so long.
  virtual Swept sweep(double expiry_seconds) = 0;

  // These two never block.
  virtual bool has_lease() const = 0;
  virtual std::uint64_t leases_lost() const = 0;
};

// Clears away what a crash left half done. Throws if another process has the folder.
std::unique_ptr<PrivateStore> open_folder_store(const std::string& state_folder);

}  // namespace brainyard
