// The length of a wait that is worked out again at each attempt, as a Cooldown's is. Its variables are read
// each time, but its random numbers stay the same for the whole of one wait. Drawing them anew would end
// nearly every wait at its shortest.
#pragma once

#include "core/nodes/kit.hpp"

namespace brainyard {

// Works out a length with random numbers from `stream`, and leaves the agent's own stream as it was.
std::optional<Micros> span_with_stream(const NumberArg& length, const Agent& agent, std::int64_t stream);

class WaitLength {
 public:
  // Nodes that give the same `shared_name` wait together, and share their draws.
  WaitLength(NodeBuilder& builder, std::string_view arg, std::string_view shared_name = "");

  bool is_constant() const { return length_.is_constant(); }
  Micros constant_span() const { return length_.constant_span(); }
  // For the wait that began at that time. Empty after a fault, which has been reported.
  std::optional<Micros> span(const Agent& agent, Micros began) const {
    return draw_ ? span_with_kept_draw(agent, began) : length_.span(agent);
  }

 private:
  struct Draw {
    WordCell stream;
    WordCell wait_began;
  };

  std::optional<Micros> span_with_kept_draw(const Agent& agent, Micros began) const;

  NumberArg length_;
  std::optional<Draw> draw_;
};

}  // namespace brainyard
