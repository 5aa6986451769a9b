#include "proto/protobuf/reader.hpp"

#include <fmt/core.h>

#include "core/value/text.hpp"

namespace brainyard::protobuf {
namespace {

Value read_list(std::string_view bytes, DepthBudget depth) {
  const DepthBudget inner = depth.inner();
  Reader reader(bytes, "ValueList");
  std::vector<Value> items;
  reader.each_field<ValueListField>([&](ValueListField field) {
    if (field != ValueListField::kItems) reader.refuse_unknown();
    items.push_back(read_value(reader.bytes(), inner));
  });
  return depth.pay_for(Value::list(std::move(items)));
}

}  // namespace

std::string_view Reader::text() {
  const std::string_view text = bytes();
  if (!is_valid_utf8(text)) fail("its text is not valid UTF-8");
  return text;
}

void Reader::uint64s(std::vector<std::uint64_t>& out) {
  Refill more(out, out.size());
  append_varints(more, [](std::uint64_t number) { return number; });
}

void Reader::refuse_unknown() const {
  throw DecodeError(fmt::format(
      "unknown field {} in {}; is the client's brainyard.proto newer than the server's?", number_, type_));
}

void Reader::fail(std::string_view problem, RefusalCode code) const {
  if (number_ == 0) throw DecodeError(fmt::format("{}: {}", type_, problem), code);
  throw DecodeError(fmt::format("{}, field {}: {}", type_, number_, problem), code);
}

DepthBudget DepthBudget::inner() const {
  if (left == 0) throw DecodeError(describe_depth_limit(limit), RefusalCode::kLimit);
  return {limit, memory, left - 1};
}

Value read_value(std::string_view bytes, DepthBudget depth) {
  using enum ValueField;
  Reader reader(bytes, "Value");
  Value value;
  reader.each_field<ValueField>([&](ValueField field) {
    switch (field) {
      case kBoolean:
        value = Value::boolean(reader.boolean());
        break;
      case kInteger:
        value = Value::integer(reader.sint64());
        break;
      case kUnsignedInteger:
        value = Value::unsigned_integer(reader.uint64());
        break;
      case kNumber:
        value = Value::number(reader.number());
        break;
      case kText:
        value = depth.pay_for(Value::string(reader.text()));
        break;
      case kList:
        value = read_list(reader.bytes(), depth);
        break;
      case kMap:
        value = read_map(reader.bytes(), depth);
        break;
      default:
        reader.refuse_unknown();
    }
  });
  return value;
}

Value read_map(std::string_view bytes, DepthBudget depth) {
  const DepthBudget inner = depth.inner();
  Reader reader(bytes, "ValueMap");
  std::vector<MapEntry> entries;
  std::size_t keys = 0, values = 0;
  reader.each_field<ValueMapField>([&](ValueMapField field) {
    if (field == ValueMapField::kKeys) {
      Value key = read_value(reader.bytes(), inner);
      if (!key.is_key()) reader.fail("a key must be text or an integer");
      reuse_next(entries, keys).key = std::move(key);
    } else if (field == ValueMapField::kValues) {
      Value value = read_value(reader.bytes(), inner);
      reuse_next(entries, values).value = std::move(value);
    } else {
      reader.refuse_unknown();
    }
  });
  if (keys != values)
    reader.fail(fmt::format("\"keys\" has a length of {}, but \"values\" has {}", keys, values));
  return depth.pay_for(Value::map(std::move(entries)));
}

}  // namespace brainyard::protobuf
