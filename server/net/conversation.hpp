// One side of a connection that takes bytes and gives bytes, and knows nothing of sockets.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace brainyard {

// One thread, its driver, calls all of these.
class Conversation {
 public:
  enum class Next : std::uint8_t {
    kRead,   // Give it more bytes before advancing again.
    kAgain,  // Let others have a turn, then advance again.
    kWait,   // Advance again after its output has been taken, or when it wakes the driver.
    kEnd,    // Send what is left of its output, and close.
  };

  virtual ~Conversation() = default;

  // Any thread may call `wake`, until close() returns, to say that there is output or that waiting is over.
  virtual void start(std::function<void()> wake) = 0;

  // Where to read into, and then how many bytes came.
  virtual std::span<char> prepare() = 0;
  virtual void commit(std::size_t bytes) = 0;
  // No more bytes will come; those that came are still answered.
  virtual void finish() = 0;
  // Answer the requests that have come whole, and end. advance() may follow even while a read is under way.
  virtual void wind_up() = 0;
  // True once it wants to end of its own accord, which likewise cannot wait for a read.
  virtual bool hanging_up() const { return false; }

  virtual Next advance() = 0;
  // Replaces `buffer`, all of which has been sent, with more to send. False if there is nothing.
  virtual bool take_output(std::string& buffer) = 0;
  // The connection is gone.
  virtual void close() = 0;

  // False until the peer has shown its right to be here; the handshake deadline applies till then.
  virtual bool established() const = 0;
  // True while the silence is the server's doing, so that the idle deadline does not apply.
  virtual bool working() const = 0;
};

}  // namespace brainyard
