#include "clients/cpp/src/encode.hpp"

#include <stdexcept>

namespace brainyard::game {
namespace {

constexpr int kDeepestValue = 32;

bool is_utf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    if (lead < 0x80) continue;
    const int more = std::countl_one(lead) - 1;
    if (more < 1 || more > 3 || text.size() - at < static_cast<std::size_t>(more)) return false;
    std::uint32_t code = lead & (0x3F >> more);
    for (int left = more; left > 0; --left, ++at) {
      if ((text[at] & 0xC0) != 0x80) return false;
      code = code << 6 | (text[at] & 0x3F);
    }
    constexpr std::uint32_t kLowest[] = {0, 0x80, 0x800, 0x10000};
    if (code < kLowest[more] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return false;
  }
  return true;
}

void check_levels(const Value& value, int levels_left) {
  if (value.type() == Value::Type::kText) return check_text(value.as_text(), "a value's text");
  if (value.type() < Value::Type::kList) return;
  if (levels_left == 0) throw std::invalid_argument("a value has more than 32 levels of lists and maps");
  for (const Value& item : value.as_list()) check_levels(item, levels_left - 1);
  for (const auto& [key, item] : value.as_map()) {
    check_levels(key, 0);
    check_levels(item, levels_left - 1);
  }
}

void write_kind(std::string& out, const Value& value) {
  using enum protobuf::ValueField;
  switch (value.type()) {
    case Value::Type::kNull:
      return;
    case Value::Type::kBool:
      return put_uint64(out, kBoolean, value.as_bool());
    case Value::Type::kInteger:
      return put_uint64(out, kInteger, protozero::encode_zigzag64(value.as_integer()));
    case Value::Type::kUnsigned:
      return put_uint64(out, kUnsignedInteger, value.as_id());
    case Value::Type::kDouble:
      return put_double(out, kNumber, value.as_double());
    case Value::Type::kText:
      return put_bytes(out, kText, value.as_text());
    case Value::Type::kList:
      return put_nested(out, kList, [&] {
        for (const Value& item : value.as_list()) write_value(out, protobuf::ValueListField::kItems, item);
      });
    case Value::Type::kMap:
      return put_nested(out, kMap, [&] {
        for (const auto& entry : value.as_map())
          write_value(out, protobuf::ValueMapField::kKeys, entry.first);
        for (const auto& entry : value.as_map())
          write_value(out, protobuf::ValueMapField::kValues, entry.second);
      });
  }
}

}  // namespace

void check_text(std::string_view text, std::string_view what) {
  if (!is_utf8(text)) throw std::invalid_argument(std::string(what) + " is not valid UTF-8");
}

void check_value(const Value& value) { check_levels(value, kDeepestValue); }

void check_inner_value(const Value& value) { check_levels(value, kDeepestValue - 1); }

std::size_t bytes_held_by(const Value& value) {
  std::size_t bytes = sizeof value + value.as_text().size();
  for (const Value& item : value.as_list()) bytes += bytes_held_by(item);
  for (const auto& [key, item] : value.as_map()) bytes += bytes_held_by(key) + bytes_held_by(item);
  return bytes;
}

void write_value(std::string& out, protobuf::Tag field, const Value& value) {
  put_nested(out, field, [&] { write_kind(out, value); });
}

void write_hello(std::string& out, std::string_view token) {
  put_nested(out, protobuf::RequestField::kHello,
             [&] { put_bytes(out, protobuf::HelloField::kToken, token); });
}

void write_tick(std::string& out, const TickToSend& tick, std::uint64_t ack, bool bulk_forms) {
  using enum protobuf::TickField;
  const std::string& fields = tick.changes.fields;
  std::size_t likely_bytes = fields.size();
  for (const Block& block : tick.changes.blocks) likely_bytes += block.likely_bytes();
  put_nested(out, protobuf::RequestField::kTick, likely_bytes, [&] {
    put_uint64(out, kTick, tick.number);
    put_double(out, kTime, tick.time);
    put_uint64(out, kAck, ack);
    if (!tick.version.empty()) put_bytes(out, kVersion, tick.version);
    if (bulk_forms) put_uint64(out, kTables, 1);
    put_nested(out, kChanges, likely_bytes, [&] {
      std::size_t written = 0;
      for (const Block& block : tick.changes.blocks) {
        out.append(fields, written, block.place - written);
        written = block.place;
        block.write(out, bulk_forms);
      }
      out.append(fields, written);
    });
  });
}

}  // namespace brainyard::game
