#include "proto/protobuf/reader.hpp"

#include <fmt/core.h>

#include "core/value/utf8.hpp"

namespace brainyard::protobuf {

std::string_view Reader::text() {
  const std::string_view text = bytes();
  if (!is_valid_utf8(text)) fail("its text is not valid UTF-8");
  return text;
}

void Reader::uint64s(std::vector<std::uint64_t>& out) {
  Refill more(out, out.size());
  append_varints(more, [](std::uint64_t number) { return number; });
}

void Reader::fixed64s(std::vector<std::uint64_t>& out) {
  Refill more(out, out.size());
  append_fixed<std::uint64_t>(more, [](std::uint64_t number) { return number; });
}

std::string_view Reader::packed(std::size_t item_bytes) {
  const std::string_view items = bytes();
  if (items.size() % item_bytes != 0) fail("its length is not that of whole numbers");
  return items;
}

void Reader::fail_varint(std::size_t bytes_left) const {
  fail(bytes_left < kLongestVarint ? "it is cut short" : "it is not valid Protobuf");
}

void Reader::refuse_unknown() const {
  throw DecodeError(fmt::format(
      "unknown field {} in {}; is the client's brainyard.proto newer than the server's?", number_, type_));
}

void Reader::fail(std::string_view problem, RefusalCode code) const {
  if (number_ == 0) throw DecodeError(fmt::format("{}: {}", type_, problem), code);
  throw DecodeError(fmt::format("{}, field {}: {}", type_, number_, problem), code);
}

}  // namespace brainyard::protobuf
