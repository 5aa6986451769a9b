#include "core/check/shape.hpp"

#include <fmt/core.h>

#include <utility>

namespace brainyard {
namespace {

Shape container_shape(Shape::Kinds kinds, Shape item) {
  return {.kinds = kinds, .item = std::make_shared<const Shape>(std::move(item))};
}

Shape single_shape(const GameType& type) {
  using enum GameType::Kind;
  switch (type.kind) {
    case kBool:
      return {Shape::kBool, &type};
    case kInt:
    case kFloat:
    case kId:
      return {Shape::kNumber, &type};
    case kString:
    case kChoice:
      return {Shape::kString, &type};
    case kVec:
      return container_shape(Shape::kList | Shape::kMap, {Shape::kNumber});
    case kList:
      return {Shape::kList};
    case kMap:
      return {Shape::kMap};
    case kAny:
      break;
  }
  return Shape::any();
}

}  // namespace

Shape Shape::list_of(Shape item) { return container_shape(kList, std::move(item)); }

Shape Shape::of(const Value& value) {
  if (value.is_null()) return {};
  if (value.is_bool()) return {kBool};
  if (value.is_string()) return {kString};
  if (value.is_list()) return {kList};
  return {value.is_map() ? kMap : kNumber};
}

Shape Shape::of(const GameType& type) {
  Shape shape = single_shape(type);
  for (int depth = 0; depth < type.list_depth; ++depth) shape = container_shape(kList, std::move(shape));
  return shape;
}

Shape Shape::of(const GameTable& table) {
  Shape row{.kinds = kMap,
            .fields = &table.columns,
            .owner = fmt::format("the table '{}' has no column", table.name)};
  Shape shape =
      container_shape(kMap, table.grouped ? container_shape(kList, std::move(row)) : std::move(row));
  shape.table = &table;
  return shape;
}

Shape Shape::of(const GameEvent& event) {
  if (event.fields.empty()) return any();
  return {.kinds = kMap,
          .fields = &event.fields,
          .owner = fmt::format("the event '{}' has no field", event.name)};
}

bool operator==(const Shape& a, const Shape& b) {
  return a.kinds == b.kinds && a.type == b.type && a.table == b.table && a.fields == b.fields &&
         (a.item && b.item ? *a.item == *b.item : a.item == b.item);
}

Shape either(const Shape& a, const Shape& b) {
  if (a.kinds == 0) return b;
  if (b.kinds == 0 || a == b) return a;
  const auto kinds = static_cast<Shape::Kinds>(a.kinds | b.kinds);
  return a.item && b.item ? container_shape(kinds, either(*a.item, *b.item)) : Shape{kinds};
}

std::string describe_kinds(Shape::Kinds kinds) {
  std::string text;
  unsigned bit = 1;
  for (const char* name : {"a boolean", "a number", "a string", "a list", "a map"}) {
    if ((kinds & bit) != 0) text.append(text.empty() ? "" : " or ").append(name);
    bit <<= 1;
  }
  return text;
}

}  // namespace brainyard
