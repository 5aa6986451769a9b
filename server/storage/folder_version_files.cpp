// Versions in the state folder: versions.json, and a file for each in versions/.
#include <filesystem>

#include "base/files/files.hpp"
#include "server/storage/version_files.hpp"

namespace brainyard {
namespace {

constexpr std::uint64_t kHistoryBytes = 16 << 20;
constexpr std::uint64_t kPackBytes = 2ULL << 30;
constexpr std::string_view kPackExtension = ".version";

// A file that cannot be read comes out empty, and so counts as damaged.
class FolderVersionFiles final : public VersionFiles {
 public:
  explicit FolderVersionFiles(std::string state_folder) : folder_(std::move(state_folder)) {}

  bool shared() const override { return false; }
  std::string history_name() const override { return folder_ + "/versions.json"; }

  std::optional<std::string> read_history() override {
    if (std::error_code ignored; !std::filesystem::exists(history_name(), ignored)) return std::nullopt;
    return read_file(history_name(), kHistoryBytes).bytes;
  }
  void write_history(std::string_view bytes) override { write_file_atomically(history_name(), bytes); }

  std::optional<std::string> read_pack(const std::string& hash) override {
    return read_file(pack_path(hash), kPackBytes).bytes;
  }
  void write_pack(const std::string& hash, std::string_view bytes) override {
    write_file_atomically(pack_path(hash), bytes);
  }

  std::vector<std::string> keep(const std::set<std::string>& hashes, bool only) override {
    if (!only) return {};
    std::error_code ignored;
    for (const std::filesystem::path& pack : std::filesystem::directory_iterator(packs_folder(), ignored)) {
      if (pack.extension() == kPackExtension && !hashes.contains(pack.stem()))
        std::filesystem::remove(pack, ignored);
    }
    return {};
  }

 private:
  std::string packs_folder() const { return folder_ + "/versions"; }
  std::string pack_path(const std::string& hash) const {
    return packs_folder() + "/" + hash + std::string(kPackExtension);
  }

  const std::string folder_;
};

}  // namespace

std::unique_ptr<VersionFiles> make_folder_version_files(std::string state_folder) {
  return std::make_unique<FolderVersionFiles>(std::move(state_folder));
}

}  // namespace brainyard
