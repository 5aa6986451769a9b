#include "server/worlds/admission.hpp"

#include <fmt/core.h>

#include "server/worlds/shared_by_worlds.hpp"

namespace brainyard {

std::optional<Refusal> refuse_open(const Request& open, HostedWorld* held, const Resumption* found,
                                   const SharedByWorlds& shared) {
  const auto lost = [&open](const std::string& why) {
    return Refusal{RefusalCode::kStateLost, fmt::format("world '{}' {}", open.world, why)};
  };
  if (open.epoch) {
    if (!held && !found) return lost("is gone");
    const std::uint64_t current = found ? found->claim.epoch : held->epoch();
    if (*open.epoch > current) return lost(fmt::format("has no state of epoch {}", *open.epoch));
    if (*open.epoch < current) {
      return Refusal{RefusalCode::kNotOwner, fmt::format("epoch {} of world '{}' was superseded by {}",
                                                         *open.epoch, open.world, current)};
    }
  }
  const TickNumber tick = found ? found->checkpoint.tick : held ? held->world().tick_number() : 0;
  if (!open.fresh && tick < open.min_tick) {
    return lost(fmt::format("is at tick {}, before min_tick {}", tick, open.min_tick));
  }
  if (held) return std::nullopt;
  if (shared.takes_no_worlds()) {
    return Refusal{RefusalCode::kDraining,
                   "this server is draining, and takes up no world that it does not hold already"};
  }
  const std::uint64_t agents = found && found->world ? found->world->agent_count() : 0;
  if (agents > 0 && shared.agents.taken + agents > shared.agents.most) {
    return Refusal{RefusalCode::kLimit,
                   fmt::format("this world's {} agents would pass the server's limit of {} (--max-agents)",
                               agents, shared.agents.most)};
  }
  if (shared.memory.free_bytes() <= (found && found->world ? found->world->memory_bytes() : 0)) {
    return Refusal{RefusalCode::kLimit,
                   fmt::format("this world would pass the server's limit of {} bytes (--max-memory-bytes)",
                               shared.memory.bytes.most)};
  }
  return std::nullopt;
}

}  // namespace brainyard
