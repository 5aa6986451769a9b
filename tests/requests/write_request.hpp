// Writes a Request as a frame. No client does this: it lets a test make any request, and show a decoded one.
#pragma once

#include <string>

#include "proto/messages/messages.hpp"

namespace brainyard::test {

std::string json_request(const Request& request);
std::string protobuf_request(const Request& request);

// With its length or line end.
inline std::string write_request(Encoding encoding, const Request& request) {
  return encoding == Encoding::kJson ? json_request(request) : protobuf_request(request);
}

}  // namespace brainyard::test
