#include "server/versions/reload_thread.hpp"

#include "base/log/log.hpp"
#include "base/threads/thread_role.hpp"

namespace brainyard {
namespace {

// The longest that a faulty version runs before its faults are counted.
constexpr Duration kTendingInterval = std::chrono::milliseconds(100);

}  // namespace

ReloadThread::ReloadThread(FileWatcher& watcher, Releases& releases)
    : watcher_(watcher), releases_(releases), thread_([this] { run(); }) {}

ReloadThread::~ReloadThread() {
  stopping_ = true;
  watcher_.interrupt();
  thread_.join();
}

void ReloadThread::run() {
  set_thread_role("reload", ThreadRole::kBulk);
  LimitedLog failures(0.1, 3);
  while (!stopping_) {
    try {
      const auto still_unchanged = [this] { return watcher_.still_unchanged(); };
      if (watcher_.wait(kTendingInterval) && !releases_.offer(still_unchanged)) watcher_.ask_again();
      releases_.tend();
    } catch (const std::exception& error) {
      failures.write(LogLevel::kError, std::string("a reload failed: ") + error.what());
      watcher_.ask_again();
    }
  }
}

}  // namespace brainyard
