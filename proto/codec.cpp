#include "proto/codec.hpp"

#include "proto/json/codec.hpp"
#include "proto/messages/request_rules.hpp"
#include "proto/protobuf/codec.hpp"

namespace brainyard {

std::optional<Refusal> decode_request(Encoding encoding, std::string_view frame, const WireLimits& limits,
                                      Request& request) {
  const bool is_json = encoding == Encoding::kJson;
  reset_request(request);
  try {
    DecodeBudget budget(limits.frame_bytes);
    (is_json ? json::decode_request : protobuf::decode_request)(
        frame, std::min(limits.value_depth, kDeepestValue), budget, request);
    request.least_bytes = budget.spent() / kDecodedBytesOfAByte;
    check_request(request);
    return std::nullopt;
  } catch (const DecodeError& error) {
    request = {};
    (is_json ? json::salvage_address : protobuf::salvage_address)(frame, request);
    if (!is_ref(request.ref)) request.ref = {};
    if (!is_world_name(request.world)) request.world.clear();
    return Refusal{error.code, error.what()};
  }
}

void encode_reply(Encoding encoding, const Reply& reply, const WireLimits& limits, std::string& out) {
  (encoding == Encoding::kJson ? json::encode_reply : protobuf::encode_reply)(reply, limits.frame_bytes, out);
}

void encode_commands(Encoding encoding, const CommandsReply& reply, const WireLimits& limits,
                     std::string& out) {
  (encoding == Encoding::kJson ? json::encode_commands : protobuf::encode_commands)(reply, limits.frame_bytes,
                                                                                    out);
}

}  // namespace brainyard
