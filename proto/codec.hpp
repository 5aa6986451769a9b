// Frames to requests and replies to frames, in either encoding. Every frame stands alone, so these
// functions keep no state and may run on any threads at once.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "proto/messages/messages.hpp"

namespace brainyard {

// `frame` is as FrameReader gives it; the request keeps no pointer into it. After a refusal (bad_message,
// bad_time or limit) only request.ref and request.world mean anything: they are set if they could be read.
std::optional<Refusal> decode_request(Encoding encoding, std::string_view frame, const WireLimits& limits,
                                      Request& request);

// These append whole frames, ready to write: one, or several marked `more` when the reply's commands, agents
// or brains pass limits.frame_bytes. Only a single item larger than that makes a larger frame.
void encode_reply(Encoding encoding, const Reply& reply, const WireLimits& limits, std::string& out);
void encode_commands(Encoding encoding, const CommandsReply& reply, const WireLimits& limits,
                     std::string& out);

// For checkpoints: as much of an output as its reply holds. The copy encodes to the same bytes.
std::string save_output(const TickOutput& output);
std::optional<TickOutput> restore_output(std::string_view bytes);

}  // namespace brainyard
