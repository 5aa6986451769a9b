// Reads a Changes message straight into a TickInput.
#pragma once

#include <string_view>

#include "core/engine/tick_input.hpp"
#include "proto/messages/decode_budget.hpp"

namespace brainyard::protobuf {

// `changes` is as reset_request leaves it. Throws DecodeError.
void decode_changes(std::string_view bytes, std::uint64_t value_depth, DecodeBudget& budget,
                    TickInput& changes);

}  // namespace brainyard::protobuf
