// The few requests that the load test writes, and what it reads of a reply. Protobuf goes through the C++
// client's own encoder and decoder, but not its World, which takes a whole connection for one world.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "proto/messages/messages.hpp"
#include "tools/swarm/skirmish.hpp"

namespace brainyard::game {
class Notes;
}

namespace brainyard::swarm {

std::string hello_frame(Encoding encoding, std::string_view token);

// The requests for one world, whose agents are numbered from `first`.
class WorldFrames {
 public:
  WorldFrames(Encoding encoding, std::string name, AgentId first);
  WorldFrames(WorldFrames&&) noexcept;
  ~WorldFrames();

  std::string open() const;
  std::string close() const;
  // A tick is one second. The first one spawns the agents on `tree`.
  std::string tick(TickNumber tick, std::string_view tree, std::span<const Perception> agents);

 private:
  std::string name_;
  AgentId first_;
  std::unique_ptr<game::Notes> notes_;  // Null for JSON.
};

struct ReplySummary {
  std::string world;
  TickNumber tick = 0;
  bool more = false;  // Further parts are to come.
  std::uint64_t errors = 0;
  std::string code;  // Of the first error, as is the message.
  std::string message;
};

// Gets each command's agent and action. A cancellation's action is empty.
using TakeCommand = std::function<void(AgentId, std::string_view)>;

// Throws std::runtime_error if the frame is a refusal, or no reply.
ReplySummary read_reply(Encoding encoding, std::string_view frame, const TakeCommand& take = {});

}  // namespace brainyard::swarm
