#include "server/versions/file_watcher.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/log/log.hpp"

namespace brainyard {
namespace {

// An editor that saves in steps leaves its file missing or empty in between, and may be slow about it.
constexpr int kQuietTimesAfterLoss = 5;
// Where timestamps are this coarse, a second write of the same size can hide behind the first.
constexpr Duration kCoarsestTimestamp = std::chrono::seconds(2);
// Listing the files takes at most 1/N of a core, however large the project or busy its folder.
constexpr int kRestBetweenLooks = 10;
constexpr Duration kShortestRest = std::chrono::milliseconds(20);

constexpr std::uint32_t kWatchedEvents =
    IN_CREATE | IN_DELETE | IN_MOVE | IN_CLOSE_WRITE | IN_ATTRIB | IN_DELETE_SELF | IN_MOVE_SELF;

}  // namespace

FileWatcher::FileWatcher(ProjectFolders folders, Duration quiet, Duration poll, bool use_events)
    : folders_(std::move(folders)),
      quiet_(quiet),
      poll_(poll),
      events_(use_events ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1) {
  if (use_events && !events_)
    log_warn("polling for changed files, as there are no file events: {}", last_system_error());
  interrupted_.reset(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC));
  look();
  settled_files_ = files_;
}

bool FileWatcher::wait(Duration longest) {
  const auto due = [this] { return std::min(next_look_, report_at_.value_or(Instant::max())); };
  sleep_until(std::min(SteadyClock::now() + longest, due()));
  const Instant now = SteadyClock::now();
  if (now < due() || look() || !report_at_ || now < *report_at_) return false;
  settled_files_ = files_;
  report_at_.reset();
  if (std::exchange(second_report_owed_, false)) report_at_ = now + kCoarsestTimestamp;
  return true;
}

bool FileWatcher::still_unchanged() { return !look(); }

void FileWatcher::ask_again() {
  if (!report_at_) report_at_ = SteadyClock::now() + std::max(poll_, kCoarsestTimestamp);
}

void FileWatcher::interrupt() { eventfd_write(interrupted_.get(), 1); }

// True if anything has changed since the last look.
bool FileWatcher::look() {
  std::array<char, 4096> discarded;
  while (events_ && ::read(events_.get(), discarded.data(), discarded.size()) > 0) {
  }
  const Instant began = SteadyClock::now();
  const ProjectListing listing = list_project(folders_);
  const bool new_folders = watch(listing.folders);
  const Instant now = SteadyClock::now();
  // The quicker of two looks, so that a pause of the process during one does not put reloads off.
  const Duration usual_look = std::min<Duration>(now - began, std::exchange(last_look_, now - began));
  earliest_look_ = now + std::max(kShortestRest, usual_look * kRestBetweenLooks);
  // A new folder may have been filled between listing it and watching it.
  next_look_ = new_folders ? earliest_look_ : std::max(earliest_look_, now + poll_);
  files_ = listing.files_with_content;
  if (std::exchange(fingerprint_, listing.fingerprint) == listing.fingerprint) return false;
  report_at_ = now + (files_ < settled_files_ ? quiet_ * kQuietTimesAfterLoss : quiet_);
  second_report_owed_ = true;
  return true;
}

// True if any of the folders was not being watched.
bool FileWatcher::watch(const std::vector<std::string>& folders) {
  if (!events_) return false;
  std::set<int> watches;
  for (const std::string& folder : folders) {
    const int watch = inotify_add_watch(events_.get(), folder.c_str(), kWatchedEvents);
    if (watch >= 0) {
      watches.insert(watch);
    } else if (errno == ENOSPC && !std::exchange(warned_, true)) {
      log_warn("polling some folders for changes, as fs.inotify.max_user_watches is used up");
    }
  }
  for (const int old : watches_) {
    if (!watches.contains(old)) inotify_rm_watch(events_.get(), old);
  }
  watches_.swap(watches);
  return !std::includes(watches.begin(), watches.end(), watches_.begin(), watches_.end());
}

void FileWatcher::sleep_until(Instant until) {
  // If the next listing is already due at the earliest time, more events change nothing.
  const bool listening = next_look_ > earliest_look_;
  std::array<pollfd, 2> sources = {
      {{interrupted_.get(), POLLIN, 0}, {listening ? events_.get() : -1, POLLIN, 0}}};
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(until - SteadyClock::now()).count();
  ::poll(sources.data(), sources.size(),
         static_cast<int>(std::clamp<std::int64_t>(milliseconds, 0, INT32_MAX)));
  eventfd_t count = 0;
  if (sources[0].revents != 0) eventfd_read(interrupted_.get(), &count);
  if (sources[1].revents != 0) next_look_ = earliest_look_;
}

}  // namespace brainyard
