#include "base/net/poller.hpp"

#include <sys/epoll.h>
#include <sys/timerfd.h>

#include <array>
#include <stdexcept>

namespace brainyard::sockets {
namespace {

constexpr std::uint64_t kTimerTag = UINT64_MAX;

}  // namespace

Poller::Poller()
    : epoll_(epoll_create1(EPOLL_CLOEXEC)), timer_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) {
  if (!epoll_ || !timer_) throw std::runtime_error("cannot wait for sockets: " + last_system_error());
  watch(timer_.get(), kTimerTag, true, false);
}

void Poller::watch(int descriptor, std::uint64_t tag, bool reads, bool writes) {
  control(EPOLL_CTL_ADD, descriptor, tag, reads, writes);
}

void Poller::change(int descriptor, std::uint64_t tag, bool reads, bool writes) {
  control(EPOLL_CTL_MOD, descriptor, tag, reads, writes);
}

void Poller::control(int operation, int descriptor, std::uint64_t tag, bool reads, bool writes) {
  epoll_event event{};
  if (reads) event.events |= EPOLLIN;
  if (writes) event.events |= EPOLLOUT;
  event.data.u64 = tag;
  if (epoll_ctl(epoll_.get(), operation, descriptor, &event) != 0)
    throw std::runtime_error("cannot watch a socket: " + last_system_error());
}

std::span<const Readiness> Poller::wait(Clock::time_point deadline) {
  const bool waits = deadline > Clock::now();
  // Setting the timer also clears its last expiry.
  if (waits && deadline != timer_set_for_) {
    const std::int64_t nanos = std::chrono::nanoseconds(deadline.time_since_epoch()).count();
    const itimerspec when{{}, {nanos / 1000000000, nanos % 1000000000}};
    timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &when, nullptr);
    timer_set_for_ = deadline;
  }
  std::array<epoll_event, 256> events;
  const int count = epoll_wait(epoll_.get(), events.data(), events.size(), waits ? -1 : 0);
  ready_.clear();
  for (int index = 0; index < count; ++index) {
    const std::uint64_t tag = events[index].data.u64;
    const std::uint32_t flags = events[index].events;
    if (tag == kTimerTag) continue;
    ready_.push_back({tag, (flags & (EPOLLIN | EPOLLERR | EPOLLHUP)) != 0, (flags & EPOLLOUT) != 0});
  }
  return ready_;
}

}  // namespace brainyard::sockets
