// Where the bytes of versions and of their history are stored. Calls may block, and throw when they fail.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace brainyard {

class VersionFiles {
 public:
  virtual ~VersionFiles() = default;

  // Storage that a cluster shares drops packs by itself, unless keep() names them every so often.
  virtual bool shared() const = 0;
  // For messages.
  virtual std::string history_name() const = 0;

  virtual std::optional<std::string> read_history() = 0;
  virtual void write_history(std::string_view bytes) = 0;
  virtual std::optional<std::string> read_pack(const std::string& hash) = 0;
  virtual void write_pack(const std::string& hash, std::string_view bytes) = 0;
  // With `only`, this server needs no others. Gives those that it knows to be missing.
  virtual std::vector<std::string> keep(const std::set<std::string>& hashes, bool only) = 0;
};

std::unique_ptr<VersionFiles> make_folder_version_files(std::string state_folder);

}  // namespace brainyard
