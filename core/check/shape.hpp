// What is known at load about the values that an expression or a variable can have.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/game/game_file.hpp"

namespace brainyard {

// Any value may also be unset, so a shape with no kinds is that of something that is never set.
struct Shape {
  using Kinds = std::uint8_t;
  static constexpr Kinds kBool = 1, kNumber = 2, kString = 4, kList = 8, kMap = 16, kAny = 31;

  static Shape any() { return {kAny}; }
  static Shape list_of(Shape item);
  static Shape of(const Value& value);
  static Shape of(const GameType& type);
  static Shape of(const GameTable& table);
  static Shape of(const GameEvent& event);

  bool can_be(Kinds wanted) const { return kinds == 0 || (kinds & wanted) != 0; }
  // Of an element, or of a row of a table.
  Shape item_shape() const { return item ? *item : kinds == 0 ? Shape() : any(); }
  friend bool operator==(const Shape& a, const Shape& b);

  Kinds kinds = 0;
  const GameType* type = nullptr;      // If it is a declared single value, such as a choice.
  const GameTable* table = nullptr;    // If it is a whole table.
  const GameFields* fields = nullptr;  // If it is a row, or an event's data.
  std::string owner;                   // Of `fields`, for messages: "the table 'mobs' has no column".
  std::shared_ptr<const Shape> item;
};

// The shape of a value that may have either.
Shape either(const Shape& a, const Shape& b);

// "a number", "a list or a map".
std::string describe_kinds(Shape::Kinds kinds);

}  // namespace brainyard
