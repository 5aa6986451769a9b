#include "tools/bots/net/event_loop.hpp"

#include "tools/bots/net/connection.hpp"

namespace brainyard::swarm {

EventLoop::~EventLoop() {
  if (handshakes_) handshakes_->abandon();
}

void EventLoop::run_until(Instant deadline) {
  is_due_ = false;
  timer_.expires_at(deadline);
  timer_.async_wait([this](NetError) { is_due_ = true; });
  io_.restart();
  while (!is_due_) io_.run_one();
}

void EventLoop::finish() {
  io_.restart();
  io_.run_for(duration_of(kLongestCloseSeconds));
}

}  // namespace brainyard::swarm
