#include "proto/protobuf/writer.hpp"

#include "core/value/text.hpp"

namespace brainyard::protobuf {
namespace {

constexpr std::size_t kFrameLengthBytes = 4;

void write_value(std::string& out, const Value& value) {
  using enum ValueField;
  if (value.is_integer()) {
    const __int128 integer = value.as_integer();
    if (integer > INT64_MAX) return put_uint64(out, kUnsignedInteger, static_cast<std::uint64_t>(integer));
    put_uint64(out, kInteger, protozero::encode_zigzag64(static_cast<std::int64_t>(integer)));
  } else if (value.is_number()) {
    put_double(out, kNumber, value.as_number());
  } else if (value.is_bool()) {
    put_uint64(out, kBoolean, value.is_true());
  } else if (value.is_string()) {
    value.is_sendable() ? put_bytes(out, kText, value.as_string()) : put_text(out, kText, value.as_string());
  } else if (value.is_list()) {
    put_nested(out, kList, [&] {
      for (const Value& item : value.as_list()) put_value(out, ValueListField::kItems, item);
    });
  } else if (value.is_map()) {
    put_map(out, kMap, value);
  }
}

}  // namespace

void put_text(std::string& out, Tag tag, std::string_view text) {
  is_valid_utf8(text) ? put_bytes(out, tag, text) : put_bytes(out, tag, repaired_utf8(text, U'\uFFFD'));
}

void put_value(std::string& out, Tag tag, const Value& value) {
  put_nested(out, tag, [&] { write_value(out, value); });
}

void put_map(std::string& out, Tag tag, const Value& map) {
  put_nested(out, tag, [&] {
    for (const MapEntry& entry : map.as_map()) put_value(out, ValueMapField::kKeys, entry.key);
    for (const MapEntry& entry : map.as_map()) put_value(out, ValueMapField::kValues, entry.value);
  });
}

std::size_t begin_frame(std::string& out, const Value& ref, std::string_view world) {
  const std::size_t start = out.append(kFrameLengthBytes, '\0').size();
  if (!ref.is_null()) put_value(out, ReplyField::kRef, ref);
  if (!world.empty()) put_bytes(out, ReplyField::kWorld, world);
  return start;
}

void end_frame(std::string& out, std::size_t start) {
  const std::size_t length = out.size() - start;
  for (std::size_t byte = 0; byte < kFrameLengthBytes; ++byte) {
    out[start - 1 - byte] = static_cast<char>(length >> (8 * byte));
  }
}

}  // namespace brainyard::protobuf
