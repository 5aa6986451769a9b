// The JSON-lines side of proto/codec.hpp.
#pragma once

#include "proto/messages/decode_budget.hpp"
#include "proto/messages/messages.hpp"

namespace brainyard::json {

// Throws DecodeError.
void decode_request(std::string_view frame, std::uint64_t value_depth, DecodeBudget& budget,
                    Request& request);

// Sets request.ref and request.world from a frame that was refused, as far as they can be read.
void salvage_address(std::string_view frame, Request& request);

void encode_reply(const Reply& reply, std::uint64_t frame_bytes, std::string& out);
void encode_commands(const CommandsReply& reply, std::uint64_t frame_bytes, std::string& out);

}  // namespace brainyard::json
