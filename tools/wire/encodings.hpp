// What wire.hpp chooses between, and what the two encodings share.
#pragma once

#include "tools/wire/wire.hpp"

namespace brainyard::client {

void encode_json_request(const Request& request, std::string& out);
void encode_protobuf_request(const Request& request, std::string& out);
void decode_json_reply(std::string_view frame, Answer& answer);
void decode_protobuf_reply(std::string_view frame, Answer& answer);

// Throws DecodeError for a code that this client does not know.
RefusalCode refusal_code_named(std::string_view name);

// The body that an earlier part began, or else a new one.
template <class Body>
Body& body_of(Answer& answer) {
  if (!answer.as<Body>()) answer.body = Body{};
  return std::get<Body>(*answer.body);
}

}  // namespace brainyard::client
