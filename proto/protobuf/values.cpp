#include "proto/protobuf/values.hpp"

#include <fmt/core.h>

#include <utility>

namespace brainyard::protobuf {

void ValueReader::refuse_depth() const {
  throw DecodeError(describe_depth_limit(depth_limit), RefusalCode::kLimit);
}

// Takes a message of one short field, which is what encoders write, and leaves all else to read_any.
[[gnu::noinline]] Value ValueReader::read_other(std::string_view bytes, std::uint64_t depth_left) {
  using enum ValueField;
  std::string_view rest = bytes, content;
  if (take_short(rest, kText, content)) {
    if (rest.empty()) {
      if (Value text = maker.string(content); text.is_sendable()) return text;
    }
  } else if (take_short(rest, kList, content)) {
    if (rest.empty()) return read_list(content, depth_left);
  } else if (take_short(rest, kMap, content) && rest.empty()) {
    return read_map(content, depth_left);
  }
  return read_any(bytes, depth_left);
}

[[gnu::noinline]] Value ValueReader::read_any(std::string_view bytes, std::uint64_t depth_left) {
  using enum ValueField;
  Reader reader(bytes, "Value");
  Value value;
  reader.each_field<ValueField>([&](ValueField field) {
    switch (field) {
      case kBoolean:
        value = Value::boolean(reader.boolean());
        break;
      case kInteger:
        value = signed_value(reader.uint64(), maker.store);
        break;
      case kUnsignedInteger:
        value = maker.store.unsigned_integer(reader.uint64());
        break;
      case kNumber:
        value = Value::number(reader.number());
        break;
      case kText:
        value = maker.string(reader.text());
        break;
      case kList:
        value = read_list(reader.bytes(), depth_left);
        break;
      case kMap:
        value = read_map(reader.bytes(), depth_left);
        break;
      default:
        reader.refuse_unknown();
    }
  });
  return value;
}

Value ValueReader::read_list(std::string_view bytes, std::uint64_t depth_left) {
  if (depth_left == 0) refuse_depth();
  const std::size_t mark = maker.mark();
  for (std::string_view item; take_short(bytes, ValueListField::kItems, item);)
    maker.add(read(item, depth_left - 1));
  Reader reader(bytes, "ValueList");
  reader.each_field<ValueListField>([&](ValueListField field) {
    if (field != ValueListField::kItems) reader.refuse_unknown();
    maker.add(read(reader.bytes(), depth_left - 1));
  });
  return maker.list(mark);
}

[[gnu::flatten]] Value ValueReader::read_map(std::string_view bytes, std::uint64_t depth_left) {
  if (depth_left == 0) refuse_depth();
  const std::uint64_t level = depth_limit - depth_left;
  if (level < kLevelsRemembered && last_maps_[level]) {
    const DecodeBudget before = maker.budget;
    if (Value map = read_like_last(bytes, depth_left, *last_maps_[level]); !map.is_null()) return map;
    maker.budget = before;
  }
  return read_new_map(bytes, depth_left);
}

// Null unless it is the last map's keys, and then a short value for each.
Value ValueReader::read_like_last(std::string_view bytes, std::uint64_t depth_left, LastMap& last) {
  if (last.key_bytes.empty() || !bytes.starts_with(last.key_bytes)) return {};
  bytes.remove_prefix(last.key_bytes.size());
  const std::size_t count = last.keys.size();
  for (Value& value : std::span(last.values).first(count)) {
    std::string_view item;
    if (!take_short(bytes, ValueMapField::kValues, item)) return {};
    value = read(item, depth_left - 1);
  }
  if (!bytes.empty()) return {};
  maker.budget.spend(last.price);
  maker.budget.pay_for_boxes(1, count * sizeof(MapEntry));
  return last.keys.map_of(last.values.data(), 1, maker.store);
}

[[gnu::noinline]] Value ValueReader::read_new_map(std::string_view bytes, std::uint64_t depth_left) {
  using enum ValueMapField;
  // Deeper maps share the last place, which is never read.
  auto& kept = last_maps_[std::min<std::uint64_t>(depth_limit - depth_left, kLevelsRemembered)];
  if (!kept) kept = std::make_unique<LastMap>();
  LastMap& last = *kept;
  const std::size_t mark = maker.mark();
  const std::string_view whole = bytes;
  const std::uint64_t spent_before = maker.budget.spent();
  const auto add_key = [&](std::string_view item) {
    Value key = read(item, depth_left - 1);
    if (!key.is_key()) throw DecodeError("ValueMap, field 1: a key must be text or an integer");
    maker.add(std::move(key));
  };
  std::string_view item;
  while (take_short(bytes, kKeys, item)) add_key(item);
  const std::size_t leading_keys = maker.mark() - mark;
  const std::string_view key_bytes = whole.substr(0, whole.size() - bytes.size());
  last.price = maker.budget.spent() - spent_before;
  // Keys that come among the values are read first all the same.
  std::string_view past_values = bytes;
  while (take_short(past_values, kValues, item)) {
  }
  Reader key_reader(past_values, "ValueMap");
  key_reader.each_field<ValueMapField>([&](ValueMapField field) {
    if (field != kKeys && field != kValues) key_reader.refuse_unknown();
    field == kKeys ? add_key(key_reader.bytes()) : key_reader.skip();
  });
  const std::size_t keys = maker.mark() - mark;

  while (take_short(bytes, kValues, item)) maker.add(read(item, depth_left - 1));
  Reader reader(bytes, "ValueMap");
  reader.each_field<ValueMapField>([&](ValueMapField field) {
    field == kValues ? maker.add(read(reader.bytes(), depth_left - 1)) : reader.skip();
  });
  if (const std::size_t values = maker.mark() - mark - keys; values != keys)
    reader.fail(fmt::format("\"keys\" has a length of {}, but \"values\" has {}", keys, values));
  Value map = maker.map_of_halves(mark, last.keys);
  last.key_bytes = leading_keys == keys && last.keys.size() == keys ? key_bytes : std::string_view();
  return map;
}

Value read_value(std::string_view bytes, std::uint64_t value_depth, DecodeBudget& budget) {
  if (bytes.empty()) return {};
  ValueStore store;
  ValueMaker maker(bytes, store, budget);
  Value value = ValueReader(maker, value_depth).read(bytes);
  return std::as_const(value);  // A copy, which needs no store.
}

}  // namespace brainyard::protobuf
