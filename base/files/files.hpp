// Reads and writes whole files, with errors worded for the user.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace brainyard {

struct FileContent {
  std::string bytes;
  std::string error;  // Empty on success. It does not repeat the path.
};

FileContent read_file(const std::string& path, std::uint64_t most_bytes);
// Throws, naming the file, if it cannot be read.
std::string file_bytes(const std::string& path, std::uint64_t most_bytes);

// Makes missing folders, and replaces the file in one step once its bytes are on disk. The file keeps its
// mode. Throws on failure.
void write_file_atomically(const std::string& path, std::string_view bytes);

// These two give false, with errno set, on failure.
bool write_all(int descriptor, std::string_view bytes);
// Makes the folder's list of names survive a power cut.
bool sync_folder(const std::string& path);

// Raises the process's limit on descriptors as far as it may go, and returns it.
std::uint64_t raise_descriptor_limit();

// Closes its descriptor when it goes.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  void reset(int number = -1);
  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// The system's words for `errno`.
std::string last_system_error();

}  // namespace brainyard
