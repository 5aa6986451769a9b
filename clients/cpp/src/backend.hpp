// Where a world's ticks go: to a server, or to an engine in this process.
#pragma once

#include <chrono>

#include "clients/cpp/src/decode.hpp"
#include "clients/cpp/src/encode.hpp"

namespace brainyard::game {

class Backend {
 public:
  virtual ~Backend() = default;

  // Only while connected.
  virtual void send_tick(TickToSend tick) = 0;
  // `op` is that field of a Request.
  virtual void send_request(std::uint64_t ref, std::string op) = 0;

  // Bounds the work that the calls of next() do between two of these.
  virtual void begin_poll() {}
  // Each tick's commands, once and in order, and the answers to requests. It lasts until the next call.
  // Null if there is none now. This may also add notices.
  virtual Reply* next() = 0;
  virtual void wait(std::chrono::milliseconds /*longest*/) {}
  virtual void close() { connected = false; }

  bool connected = false;
  std::uint64_t last_tick = 0;
  double last_time = 0;
  std::deque<Notice> notices;
  std::optional<Notice> failure;
};

}  // namespace brainyard::game
