// Writes a Request as a frame. No client does this: it lets a test make any request, and show a decoded one.
#pragma once

#include <string>

#include "proto/messages/messages.hpp"

namespace brainyard::test {

enum class ProtobufForm : std::uint8_t {
  kPlain,   // Only numbers are packed.
  kPacked,  // So are ids, booleans and positions, in fields that every server knows.
  kBulk,
};

std::string json_request(const Request& request);
std::string protobuf_request(const Request& request, ProtobufForm form = ProtobufForm::kPlain);

// With its length or line end.
inline std::string write_request(Encoding encoding, const Request& request,
                                 ProtobufForm form = ProtobufForm::kPlain) {
  return encoding == Encoding::kJson ? json_request(request) : protobuf_request(request, form);
}

}  // namespace brainyard::test
