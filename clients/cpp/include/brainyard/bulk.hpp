// A game's own arrays, for World's calls that take many agents at once, and many commands as columns.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "brainyard/value.hpp"

namespace brainyard::game::bulk {

// Items that lie evenly apart: a whole array, or one member of each struct in an array. It copies nothing.
template <class Item>
struct Array {
  Array(const Item* first_item, std::size_t count, std::size_t bytes_apart = sizeof(Item))
      : first(first_item), size(count), stride(bytes_apart) {}
  template <std::ranges::contiguous_range Items>
  requires std::same_as<std::ranges::range_value_t<Items>, Item> Array(const Items& items)
      : Array(std::ranges::data(items), std::ranges::size(items)) {}
  template <std::ranges::contiguous_range Structs, class Struct>
  Array(const Structs& structs, Item Struct::*member)
      : Array(std::ranges::empty(structs) ? nullptr : &(std::ranges::data(structs)->*member),
              std::ranges::size(structs), sizeof(std::ranges::range_value_t<Structs>)) {}

  const Item* first;
  std::size_t size;
  std::size_t stride;
};

template <std::ranges::contiguous_range Items>
Array(const Items&) -> Array<std::ranges::range_value_t<Items>>;

using Ids = Array<std::uint64_t>;

// An Array, with its items' type as a value.
struct AnyArray {
  // clang-format off
  enum class Type : std::uint8_t {
    kInt8, kInt16, kInt32, kInt64, kUint8, kUint16, kUint32, kUint64,
    kBool, kFloat, kDouble, kString, kStringView, kValue,
  };
  // clang-format on

  AnyArray() = default;
  template <class Item>
  AnyArray(Array<Item> items)
      : first(reinterpret_cast<const char*>(items.first)),
        size(items.size),
        stride(items.stride),
        type(type_of<std::remove_const_t<Item>>()) {}
  template <std::ranges::contiguous_range Items>
  AnyArray(const Items& items) : AnyArray(Array(items)) {}
  template <std::ranges::contiguous_range Structs, class Item, class Struct>
  AnyArray(const Structs& structs, Item Struct::*member) : AnyArray(Array<Item>(structs, member)) {}

  template <class Item>
  static constexpr Type type_of() {
    if constexpr (std::is_enum_v<Item>) {
      return type_of<std::underlying_type_t<Item>>();
    } else if constexpr (std::same_as<Item, bool>) {
      return Type::kBool;
    } else if constexpr (std::integral<Item> && sizeof(Item) <= sizeof(std::uint64_t)) {
      return static_cast<Type>(std::countr_zero(sizeof(Item)) + (std::is_signed_v<Item> ? 0 : 4));
    } else if constexpr (std::same_as<Item, float> || std::same_as<Item, double>) {
      return std::same_as<Item, float> ? Type::kFloat : Type::kDouble;
    } else if constexpr (std::same_as<Item, std::string> || std::same_as<Item, std::string_view>) {
      return std::same_as<Item, std::string> ? Type::kString : Type::kStringView;
    } else {
      static_assert(std::same_as<Item, Value>, "items must be numbers, enums, bools, strings or Values");
      return Type::kValue;
    }
  }

  const char* first = nullptr;
  std::size_t size = 0;
  std::size_t stride = 0;
  Type type = Type::kDouble;
};

// One key's value for each row. It only points to the game's memory, which the call that takes it copies.
struct Column {
  // Of numbers, 64-bit ids, bools, strings or Values.
  Column(std::string_view name, AnyArray items) : key(name), parts{items} {}

  // Positions, from structs such as `struct Vec3 { float x, y, z; }` that start with `count` Numbers.
  template <std::floating_point Number, std::size_t count, class Point>
  static Column points(std::string_view name, Array<Point> points) {
    static_assert(count >= 2 && count <= 4 && count * sizeof(Number) <= sizeof(Point));
    const AnyArray xs =
        Array<Number>(reinterpret_cast<const Number*>(points.first), points.size, points.stride);
    return side_by_side(name, xs, count, sizeof(Number));
  }
  // Positions, from floats or doubles in the order x, y, z, x, y, z..., with 2 to 4 for each.
  static Column points(std::string_view name, AnyArray flat, std::size_t count);
  // Positions, from an array of floats or doubles for each axis.
  static Column points(std::string_view name, AnyArray x, AnyArray y, std::optional<AnyArray> z = {}) {
    Column column(name, x);
    column.parts = {x, y, z.value_or(AnyArray())};
    column.width = z ? 3 : 2;
    return column;
  }
  // Strings, each given by its place in the dictionary: an integer or an enum.
  static Column texts(std::string_view name, std::span<const std::string_view> dictionary, AnyArray indexes) {
    Column column(name, indexes);
    column.dictionary = dictionary;
    return column;
  }

  // Makes each position the map {x, y} or {x, y, z}, in place of a list.
  Column as_xyz() const {
    Column column = *this;
    column.xyz = true;
    return column;
  }
  // Makes the rows null in which `flags` is true, or an integer other than 0.
  Column unset_where(AnyArray flags) const {
    Column column = *this;
    column.unset = flags;
    return column;
  }

  std::string_view key;
  std::array<AnyArray, 4> parts;
  std::size_t width = 0;  // Of a position.
  bool xyz = false;
  std::optional<std::span<const std::string_view>> dictionary;
  std::optional<AnyArray> unset;

 private:
  static Column side_by_side(std::string_view name, AnyArray xs, std::size_t count, std::size_t apart);
};

// One argument of many commands. Reading a row allocates nothing, but for value() of a list or map.
class Argument {
 public:
  using Point = std::array<double, 3>;

  // Each gives `otherwise`, or nothing, if the row's value is of another kind.
  double number(std::size_t row, double otherwise = 0) const {
    return is_numeric() && width_ == 0 ? item(row) : value(row).as_double(otherwise);
  }
  std::uint64_t id(std::size_t row, std::uint64_t otherwise = 0) const {
    return form_ == Form::kIds ? load<std::uint64_t>(row) : value(row).as_id(otherwise);
  }
  bool boolean(std::size_t row, bool otherwise = false) const { return value(row).as_bool(otherwise); }
  std::string_view text(std::size_t row) const { return stored(row).as_text(); }
  // From a list or an {x, y, z} map. A coordinate that it lacks is 0.
  Point point(std::size_t row) const {
    if (width_ < 2) return point_of(stored(row));
    return {item(row * width_), item(row * width_ + 1), width_ > 2 ? item(row * width_ + 2) : 0};
  }
  Value value(std::size_t row) const;

 private:
  friend struct ArgumentAccess;
  enum class Form : std::uint8_t { kNull, kFloats, kDoubles, kIds, kValues, kIndexes };

  bool is_numeric() const { return form_ == Form::kFloats || form_ == Form::kDoubles; }
  template <class Item>
  Item load(std::size_t index) const {
    Item loaded;
    std::memcpy(&loaded, items_ + index * sizeof loaded, sizeof loaded);
    return loaded;
  }
  double item(std::size_t index) const {
    return form_ == Form::kFloats ? load<float>(index) : load<double>(index);
  }
  // Null unless the column is held as Values.
  const Value& stored(std::size_t row) const;
  static Point point_of(const Value& value);

  std::string_view name_;
  Form form_ = Form::kNull;
  bool xyz_ = false;
  std::size_t width_ = 0;
  const char* items_ = nullptr;
  const Value* values_ = nullptr;
  std::size_t values_apart_ = 1;
};

// Commands that follow one another in a reply, with one action and the same arguments. They last until the
// handler returns.
class Commands {
 public:
  std::size_t size() const { return agents.size(); }
  // All its rows are null if there is none of that name.
  Argument operator[](std::string_view name) const;

  std::string_view action;
  std::span<const std::uint64_t> agents;
  std::span<const std::uint64_t> ids;  // Empty unless the brains await results.

 private:
  friend struct ArgumentAccess;

  std::span<const Argument> arguments_;
  std::size_t first_row_ = 0;
};

}  // namespace brainyard::game::bulk
