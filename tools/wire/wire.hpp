// The client's half of both encodings: requests to frames, and frames to replies. No I/O.
#pragma once

#include <string>
#include <string_view>

#include "proto/messages/messages.hpp"
#include "proto/messages/received_commands.hpp"

namespace brainyard::client {

// One reply, put together from its parts. Receiving into the same object reuses its memory.
struct Answer {
  Value ref;
  std::string world;
  std::optional<ReplyBody> body;  // Nothing for a `commands` reply.
  ReceivedCommands commands;
  bool more = false;  // Further parts are to come.

  // Null if the reply is of another kind.
  template <class Body>
  const Body* as() const {
    return body ? std::get_if<Body>(&*body) : nullptr;
  }
};

// Appends one whole frame.
void encode_request(Encoding encoding, const Request& request, std::string& out);

// Adds to `answer` if answer.more is set, and otherwise replaces it. Fields that it does not know are passed
// over. Throws DecodeError.
void decode_reply(Encoding encoding, std::string_view frame, Answer& answer);

}  // namespace brainyard::client
