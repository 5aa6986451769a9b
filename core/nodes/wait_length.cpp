#include "core/nodes/wait_length.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/engine/random.hpp"

namespace brainyard {

WaitLength::WaitLength(NodeBuilder& builder, std::string_view arg, std::string_view shared_name)
    : length_(builder, arg) {
  if (!length_.draws_random()) return;
  const auto word = [&](const char* name, Unit unit, std::int64_t initial) {
    return shared_name.empty()
               ? builder.lasting_word(name, unit, initial)
               : builder.shared_word(fmt::format("{} of {}", name, shared_name), unit, initial);
  };
  draw_ = {word("draw", Unit::kPlain, 0), word("time of draw", Unit::kTime, kNotYet)};
}

std::optional<Micros> WaitLength::span_with_kept_draw(const Agent& agent, Micros began) const {
  if (std::exchange(agent[draw_->wait_began], began) != began) {
    agent[draw_->stream] =
        static_cast<std::int64_t>(scramble(~static_cast<std::uint64_t>(agent[kRandomStream])));
    agent.random();  // Moves the agent's stream on, so that the next wait gets other numbers.
  }
  return span_with_stream(length_, agent, agent[draw_->stream]);
}

std::optional<Micros> span_with_stream(const NumberArg& length, const Agent& agent, std::int64_t stream) {
  const std::int64_t own_stream = std::exchange(agent[kRandomStream], stream);
  const std::optional<Micros> span = length.span(agent);
  agent[kRandomStream] = own_stream;
  return span;
}

}  // namespace brainyard
