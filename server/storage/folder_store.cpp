// A Store in the state folder: worlds/KEY/ holds one world's records, a file each.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "base/files/files.hpp"
#include "base/log/log.hpp"
#include "server/storage/records.hpp"
#include "server/storage/store.hpp"

namespace brainyard {
namespace {

constexpr const char* kRemovedEnding = ".removed";

bool nothing_was_there() { return errno == ENOENT || errno == ENOTDIR; }

[[noreturn]] void fail_to(const char* verb, const std::string& path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), std::string("cannot ") + verb + " " + path);
}

bool path_exists(const std::string& path) {
  if (::access(path.c_str(), F_OK) == 0) return true;
  if (!nothing_was_there()) fail_to("read", path);
  return false;
}

void must_sync(const std::string& folder) {
  if (!sync_folder(folder)) fail_to("sync", folder);
}

std::optional<std::string> read_if_there(const std::string& path) {
  if (!path_exists(path)) return std::nullopt;
  return file_bytes(path, UINT64_MAX);
}

// What cannot be removed does no harm, and the next start tries again.
void clear_away(const std::filesystem::path& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

class FolderStore final : public PrivateStore {
 public:
  explicit FolderStore(std::string state_folder)
      : state_(std::move(state_folder)), worlds_(state_ + "/worlds") {
    std::error_code ignored;  // A folder that cannot be made shows in the first write, and stops nothing.
    std::filesystem::create_directories(worlds_, ignored);
    lock_.reset(::open(state_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (lock_ && ::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw std::runtime_error("another server is using " + state_ + "; give each its own --state");
    }
    if (!path_exists(worlds_ + "/")) return;
    std::vector<std::filesystem::path> litter;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(worlds_)) {
      const std::filesystem::path ending = entry.path().extension();
      if (ending == ".tmp" || ending == kRemovedEnding) litter.push_back(entry.path());
    }
    for (const std::filesystem::path& path : litter) clear_away(path);
  }

  std::vector<std::string> keys() override {
    std::vector<std::string> found;
    if (!path_exists(worlds_ + "/")) return found;
    for (const auto& entry : std::filesystem::directory_iterator(worlds_)) {
      std::string name = entry.path().filename();
      if (is_world_key(name)) found.push_back(std::move(name));
    }
    return found;
  }

  std::optional<std::string> read(const std::string& key, RecordName name) override {
    return read_if_there(path_of(key, name));
  }

  void write(const std::string& key, RecordName name, std::string_view bytes) override {
    write_file_atomically(path_of(key, name), bytes);
    must_sync(folder_of(key));
    if (name != RecordName::kClaim) return;
    // A claim comes first, so it may have made these.
    must_sync(worlds_);
    must_sync(state_);
  }

  void remove(const std::string& key) override {
    const std::string folder = folder_of(key);
    const std::string removed = folder + kRemovedEnding;
    clear_away(removed);
    if (std::rename(folder.c_str(), removed.c_str()) != 0) {
      if (nothing_was_there()) return;
      fail_to("remove", folder);
    }
    must_sync(worlds_);
    clear_away(removed);
  }

  std::uint64_t last_epoch() override {
    const std::optional<std::string> bytes = read_if_there(last_epoch_path());
    if (!bytes) return 0;
    const std::optional<std::uint64_t> epoch = decode_last_epoch(*bytes);
    if (!epoch) log_error("the stored last-epoch is damaged; a new world may repeat a closed one's epoch");
    return epoch.value_or(0);
  }

  void retire_epoch(std::uint64_t epoch) override {
    write_file_atomically(last_epoch_path(), encode_last_epoch(epoch));
  }

 private:
  std::string folder_of(const std::string& key) const { return worlds_ + "/" + key; }
  std::string path_of(const std::string& key, RecordName name) const {
    return folder_of(key) + "/" + std::string(name_of(name));
  }
  std::string last_epoch_path() const { return worlds_ + "/last-epoch"; }

  const std::string state_;
  const std::string worlds_;
  Descriptor lock_;
};

}  // namespace

std::unique_ptr<PrivateStore> open_folder_store(const std::string& state_folder) {
  return std::make_unique<FolderStore>(state_folder);
}

}  // namespace brainyard
