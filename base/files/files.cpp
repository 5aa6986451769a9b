#include "base/files/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "core/value/yield_point.hpp"

namespace brainyard {
namespace {

// Gives a new file the owner, where this process may, and the mode of the one that it will replace.
bool copy_owner_and_mode(const std::string& path, int descriptor) {
  struct stat old {};
  if (::stat(path.c_str(), &old) != 0) return true;
  [[maybe_unused]] const bool owned = ::fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                                      ::fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
  // Some file systems have no modes, and refuse.
  return ::fchmod(descriptor, old.st_mode & 0777) == 0 || errno == EPERM || errno == ENOTSUP;
}

}  // namespace

void Descriptor::reset(int number) {
  if (number_ >= 0) ::close(number_);
  number_ = number;
}

std::string last_system_error() { return std::generic_category().message(errno); }

FileContent read_file(const std::string& path, std::uint64_t most_bytes) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) return {"", "cannot be read: " + last_system_error()};
  const auto too_large = [&] { return FileContent{"", fmt::format("is larger than {} bytes", most_bytes)}; };
  if (static_cast<std::uint64_t>(status.st_size) > most_bytes) return too_large();

  // The size is only a hint: the file may be growing, or be a pipe.
  std::string bytes(static_cast<std::size_t>(status.st_size) + 1, '\0');
  std::size_t size = 0;
  while (true) {
    if (size == bytes.size()) bytes.resize(std::max<std::size_t>(4096, size * 2));
    const ssize_t got = ::read(file.get(), bytes.data() + size, bytes.size() - size);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) return {"", "cannot be read: " + last_system_error()};
    if (got > 0) size += static_cast<std::size_t>(got);
    if (size > most_bytes) return too_large();
  }
  bytes.resize(size);
  return {std::move(bytes), ""};
}

std::string file_bytes(const std::string& path, std::uint64_t most_bytes) {
  FileContent content = read_file(path, most_bytes);
  if (!content.error.empty()) throw std::runtime_error(path + " " + content.error);
  return std::move(content.bytes);
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), std::min<std::size_t>(bytes.size(), 256 << 10));
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    yield_point();
  }
  return true;
}

bool sync_folder(const std::string& path) {
  const Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // EINVAL is from a file system that cannot sync folders.
  return folder && (::fsync(folder.get()) == 0 || errno == EINVAL);
}

std::uint64_t raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return UINT64_MAX;
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

void write_file_atomically(const std::string& path, std::string_view bytes) {
  static std::atomic<std::uint64_t> writes = 0;
  const std::size_t slash = path.rfind('/');
  const std::string folder = slash == std::string::npos ? "./" : path.substr(0, slash + 1);
  std::error_code ignored;  // If this fails, so does the open below.
  std::filesystem::create_directories(folder, ignored);
  // A dot name, so that a watcher of this folder passes over it.
  const std::string draft = fmt::format("{}.brainyard-{}-{}.tmp", folder, ::getpid(), ++writes);
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file || !copy_owner_and_mode(path, file.get()) || !write_all(file.get(), bytes) ||
      ::fsync(file.get()) != 0 || std::rename(draft.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    ::unlink(draft.c_str());
    throw std::system_error(cause, std::generic_category(), "cannot write " + path);
  }
  sync_folder(folder);
}

}  // namespace brainyard
