#include "tools/wire/wire.hpp"

#include <algorithm>

#include "proto/messages/request_rules.hpp"
#include "tools/wire/encodings.hpp"

namespace brainyard::client {

void encode_request(Encoding encoding, const Request& request, std::string& out) {
  (encoding == Encoding::kJson ? encode_json_request : encode_protobuf_request)(request, out);
}

void decode_reply(Encoding encoding, std::string_view frame, Answer& answer) {
  if (!std::exchange(answer.more, false)) {
    answer.ref = {};
    answer.world.clear();
    answer.body.reset();
    answer.commands.clear();
  }
  (encoding == Encoding::kJson ? decode_json_reply : decode_protobuf_reply)(frame, answer);
}

RefusalCode refusal_code_named(std::string_view name) {
  const auto* found = std::find(std::begin(kRefusalNames), std::end(kRefusalNames), name);
  if (found == std::end(kRefusalNames)) throw DecodeError("the server refused with " + quote_name(name));
  return static_cast<RefusalCode>(found - kRefusalNames);
}

}  // namespace brainyard::client
