#include "server/recording/record_folder.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <filesystem>
#include <tuple>

namespace brainyard {
namespace {

constexpr std::size_t kLongestWorldInFileName = 120;
constexpr std::uint64_t kDiskBlockBytes = 4096;

// Counting whole blocks, as a disk does, also bounds the number of files.
std::uint64_t room_taken(std::uint64_t size) {
  return (size + kDiskBlockBytes - 1) / kDiskBlockBytes * kDiskBlockBytes;
}

std::string world_in_file_name(std::string_view world) {
  std::string name;
  for (const char letter : world) {
    if (name.size() >= kLongestWorldInFileName) break;
    const bool plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                       (letter >= '0' && letter <= '9') || letter == '_' || (letter == '-' && !name.empty());
    name += plain ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return name;
}

// A file that somebody has renamed is theirs to keep.
bool has_given_name(const std::string& name) {
  return ::fnmatch("*.????????T??????Z.????????????*.????????.recording", name.c_str(), FNM_PERIOD) == 0;
}

bool write_at(int descriptor, std::uint64_t offset, std::string_view bytes) {
  if (write_all(descriptor, bytes)) return true;
  const int cause = errno;
  std::ignore = ::ftruncate(descriptor, static_cast<off_t>(offset));
  errno = cause;
  return false;
}

}  // namespace

std::string recording_file_name(const RecordingHeading& heading) {
  const std::tm time = fmt::gmtime(static_cast<std::time_t>(heading.started_at / 1000));
  return fmt::format("{}.{:%Y%m%dT%H%M%SZ}.{:012}.{:08x}{}", world_in_file_name(heading.world), time,
                     heading.checkpoint_tick + 1, heading.run & UINT32_MAX, kRecordingExtension);
}

RecordFolder::RecordFolder(std::string path, std::uint64_t most_bytes)
    : path_(std::move(path)), most_bytes_(most_bytes) {
  std::error_code error;
  std::filesystem::create_directories(path_, error);
  if (!error) lock_.reset(::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock_) {
    throw std::runtime_error(
        fmt::format("cannot record in {}: {}", path_, error ? error.message() : last_system_error()));
  }
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw std::runtime_error(fmt::format(
        "{} is in use by another server, or for --state; give --record a folder of its own", path_));
  }
  find_earlier_files();
  make_room(0);
}

void RecordFolder::find_earlier_files() {
  std::vector<std::tuple<std::time_t, long, std::string, std::uint64_t>> found;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    const std::string name = entry.path().filename();
    struct stat status {};
    if (::lstat(entry.path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    if (name.starts_with(kRecordingDraft)) ::unlink(entry.path().c_str());
    if (has_given_name(name))
      found.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, name, status.st_size);
  }
  std::sort(found.begin(), found.end());
  for (const auto& [seconds, nanoseconds, name, size] : found) {
    bytes_ += room_taken(size);
    finish({name, size});
  }
}

void RecordFolder::append(RecordFile& file, std::string_view bytes, const std::string& draft) {
  const std::uint64_t growth = room_taken(file.size + bytes.size()) - room_taken(file.size);
  make_room(growth);
  try {
    write(file, bytes, draft);
  } catch (...) {
    const std::lock_guard lock(mutex_);
    bytes_ -= growth;
    throw;
  }
  file.size += bytes.size();
}

void RecordFolder::finish(const RecordFile& file) {
  if (file.size == 0) return;
  const std::lock_guard lock(mutex_);
  finished_.push_back(file);
  finished_bytes_ += room_taken(file.size);
}

void RecordFolder::make_room(std::uint64_t growth) {
  const std::lock_guard lock(mutex_);
  if (bytes_ - finished_bytes_ + growth > most_bytes_) {
    throw std::runtime_error(
        fmt::format("the files being written need more than {} bytes (--max-record-bytes)", most_bytes_));
  }
  for (; bytes_ + growth > most_bytes_; finished_.pop_front()) {
    const std::string oldest = path_ + "/" + finished_.front().name;
    if (::unlink(oldest.c_str()) != 0 && errno != ENOENT)
      throw std::runtime_error(fmt::format("cannot delete {}: {}", oldest, last_system_error()));
    bytes_ -= room_taken(finished_.front().size);
    finished_bytes_ -= room_taken(finished_.front().size);
  }
  bytes_ += growth;
}

void RecordFolder::write(const RecordFile& file, std::string_view bytes, const std::string& draft) const {
  const std::string path = path_ + "/" + file.name;
  const bool is_new = file.size == 0;
  const std::string target = is_new ? path_ + "/" + draft : path;
  if (is_new) ::mkdir(path_.c_str(), 0777);  // Somebody may have cleared it away.
  const int flags = O_WRONLY | O_CLOEXEC | O_NOFOLLOW | (is_new ? O_CREAT | O_TRUNC : O_APPEND);
  const Descriptor out(::open(target.c_str(), flags, 0666));
  if (out && write_at(out.get(), file.size, bytes) &&
      (!is_new || ::rename(target.c_str(), path.c_str()) == 0))
    return;
  const std::string cause = last_system_error();
  if (is_new) ::unlink(target.c_str());
  throw std::runtime_error(fmt::format("cannot write {}: {}", path, cause));
}

}  // namespace brainyard
