// A listening TCP port, and the threads that carry bytes between its sockets and their conversations.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "base/settings/settings.hpp"
#include "server/net/conversation.hpp"

struct ssl_ctx_st;

namespace brainyard {

struct Arrival {
  std::size_t thread = 0;  // Which of the port's threads will drive the conversation.
  std::string peer;
  bool has_room = true;  // If not, the conversation should only say so.
};

struct PortSetup {
  const char* name = "";  // Of its threads, and in the log.
  Address address;
  // Unless this is empty, an address beyond loopback is a UsageError with these words.
  std::string loopback_only;
  std::size_t threads = 1;

  std::uint64_t most_served = 1;
  std::uint64_t most_open = 1;  // Those being turned away count too. Any more wait in the kernel's queue.
  double handshake_timeout = 10;
  double idle_timeout = 0;
  double shutdown_timeout = 10;

  // Asked for each connection, so that certificates can change. Null is plain TCP.
  std::function<std::shared_ptr<ssl_ctx_st>()> tls;
  std::function<std::shared_ptr<Conversation>(const Arrival&)> converse;
};

struct PortCounts {
  std::uint64_t open = 0;
  std::uint64_t accepted = 0;
  std::uint64_t turned_away = 0;
  std::uint64_t timed_out = 0;
  std::uint64_t failed_handshakes = 0;
  std::uint64_t failed_accepts = 0;
};

struct AddressTaken : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct PortState;

class Port {
 public:
  // Takes the address, or throws.
  explicit Port(PortSetup setup);
  ~Port();

  void start();
  // Stops accepting, lets each conversation finish what it has in hand, and closes.
  void stop();

  Address address() const;
  PortCounts counts() const;

 private:
  std::unique_ptr<PortState> state_;
};

}  // namespace brainyard
