// Tells when a project's files have changed and then been left alone for a moment.
//
// File events only prompt a look. What counts as a change is decided by listing the files, which also
// happens on a timer, so no lost event, replaced folder or swapped link can hide one.
#pragma once

#include <optional>
#include <set>

#include "base/files/files.hpp"
#include "base/project/read_project.hpp"
#include "base/threads/clock.hpp"

namespace brainyard {

class FileWatcher {
 public:
  // Make it before the files are first read, so that no change falls between the two.
  FileWatcher(ProjectFolders folders, Duration quiet, Duration poll, bool use_events);

  // Sleeps for at most `longest`. True if the files are worth reading now; they may yet prove the same.
  bool wait(Duration longest);
  // For after reading: false if they changed meanwhile. wait() will then tell when they have settled.
  bool still_unchanged();
  // Makes wait() give true again after a while, even with no change.
  void ask_again();
  // Ends a wait early. The one function that another thread may call.
  void interrupt();

 private:
  bool look();
  bool watch(const std::vector<std::string>& folders);
  void sleep_until(Instant until);

  const ProjectFolders folders_;
  const Duration quiet_;
  const Duration poll_;
  Descriptor events_;
  Descriptor interrupted_;
  std::set<int> watches_;
  bool warned_ = false;

  std::uint64_t fingerprint_ = 0;
  std::size_t settled_files_ = 0;
  std::size_t files_ = 0;
  std::optional<Instant> report_at_;
  bool second_report_owed_ = false;
  Instant next_look_;
  Instant earliest_look_;
  Duration last_look_{};  // How long it took.
};

}  // namespace brainyard
