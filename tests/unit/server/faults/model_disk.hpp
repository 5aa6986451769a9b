// A state folder on a disk that fails, and that tears or forgets its last write when the power goes.
#pragma once

#include <functional>

#include "server/storage/store.hpp"
#include "tests/unit/server/faults/history.hpp"

namespace brainyard::faults {

// Runs one call to a store, slowly or not, and throws in place of it or after it when the dice say so.
using StoreCall = std::function<void(const std::function<void()>& work)>;

class ModelDisk final : public PrivateStore {
 public:
  explicit ModelDisk(History& history) : history_(history) {}

  // The process before must be gone.
  void mount(StoreCall call) { call_ = std::move(call); }
  void cut_power();

  std::vector<std::string> keys() override;
  std::uint64_t last_epoch() override { return last_epoch_; }
  std::optional<std::string> read(const std::string& key, RecordName name) override;
  void write(const std::string& key, RecordName name, std::string_view bytes) override;
  void remove(const std::string& key) override;
  void retire_epoch(std::uint64_t epoch) override;

 private:
  struct Write {
    std::string key;
    RecordName name;
    std::optional<std::string> before;
  };

  std::optional<std::string>& record(const std::string& key, RecordName name) { return worlds_[key][name]; }

  History& history_;
  StoreCall call_;
  std::map<std::string, std::map<RecordName, std::optional<std::string>>> worlds_;
  std::uint64_t last_epoch_ = 0;
  std::optional<Write> last_checkpoint_;
};

}  // namespace brainyard::faults
