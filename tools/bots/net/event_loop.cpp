#include "tools/bots/net/event_loop.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <optional>

#include "tools/bots/net/connection.hpp"
#include "tools/bots/net/handshake_thread.hpp"
#include "tools/bots/net/resolver.hpp"

namespace brainyard::swarm {

struct EventLoop::Parts {
  std::optional<HandshakeThread> handshakes;  // Reads that are pending in `io` refer to it.
  boost::asio::io_context io{1};
  // io_context::run_until() counts in whole milliseconds, which would show in latencies.
  boost::asio::steady_timer timer{io};
  Resolver resolver{io};
  bool is_due = false;
};

EventLoop::EventLoop() : parts_(std::make_unique<Parts>()) {}

EventLoop::~EventLoop() {
  if (parts_->handshakes) parts_->handshakes->abandon();
}

void EventLoop::run_until(Instant deadline) {
  parts_->is_due = false;
  parts_->timer.expires_at(deadline);
  parts_->timer.async_wait([this](boost::system::error_code) { parts_->is_due = true; });
  parts_->io.restart();
  while (!parts_->is_due) parts_->io.run_one();
}

void EventLoop::finish() {
  parts_->io.restart();
  parts_->io.run_for(duration_of(kLongestCloseSeconds));
}

void EventLoop::look_up(const std::string& host) { parts_->resolver.look_up_now(host); }

boost::asio::io_context& EventLoop::io() { return parts_->io; }

Resolver& EventLoop::resolver() { return parts_->resolver; }

HandshakeThread& EventLoop::handshake_thread() {
  return parts_->handshakes ? *parts_->handshakes : parts_->handshakes.emplace();
}

}  // namespace brainyard::swarm
