#include "base/threads/alarm_clock.hpp"

#include <new>

#include "base/threads/thread_role.hpp"

namespace brainyard {
namespace {

constexpr std::chrono::milliseconds kWaitForMemory(100);

}  // namespace

AlarmClock::AlarmClock(bool threaded) {
  if (threaded) thread_ = std::thread([this] { run(); });
}

Alarm AlarmClock::set(Instant when, std::function<void(Alarm)> ring) {
  const std::lock_guard lock(mutex_);
  const auto added = alarms_.emplace(Alarm(when, ++last_number_), std::move(ring)).first;
  if (added == alarms_.begin()) changed_.notify_one();
  return added->first;
}

void AlarmClock::cancel(Alarm alarm) {
  const std::lock_guard lock(mutex_);
  alarms_.erase(alarm);
}

void AlarmClock::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void AlarmClock::ring_due() {
  const Instant now = SteadyClock::now();
  std::unique_lock lock(mutex_);
  while (!stopping_ && !alarms_.empty() && alarms_.begin()->first.first <= now) {
    auto due = alarms_.extract(alarms_.begin());
    lock.unlock();
    try {
      due.mapped()(due.key());
    } catch (const std::bad_alloc&) {
      // A script may hold the last of the memory until its call fails. Putting the alarm back needs none.
      lock.lock();
      alarms_.insert(std::move(due));
      changed_.wait_for(lock, kWaitForMemory, [this] { return stopping_; });
      continue;
    }
    lock.lock();
  }
}

void AlarmClock::run() {
  set_thread_role("alarms", ThreadRole::kPrompt);
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    if (alarms_.empty()) {
      changed_.wait(lock);
    } else if (const Instant next = alarms_.begin()->first.first; next > SteadyClock::now()) {
      changed_.wait_until(lock, next);
    } else {
      lock.unlock();
      ring_due();
      lock.lock();
    }
  }
}

}  // namespace brainyard
