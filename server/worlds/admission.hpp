// Whether an `open` may go ahead.
#pragma once

#include <optional>

#include "server/worlds/hosted_world.hpp"

namespace brainyard {

// The world is `held` in memory, or was `found` in the store, or is new if both are null.
std::optional<Refusal> refuse_open(const Request& open, HostedWorld* held, const Resumption* found,
                                   const SharedByWorlds& shared);

}  // namespace brainyard
