// The values of variables, arguments, results and events.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace brainyard::game {

namespace bulk {
struct ArgumentAccess;
}

// Null, a boolean, a number, text, a list or a map. It never changes, and copies share their contents.
// 3 and 3.0 are equal, and integers from -2^63 to 2^64 - 1 stay exact.
class Value {
 public:
  enum class Type : std::uint8_t { kNull, kBool, kInteger, kUnsigned, kDouble, kText, kList, kMap };
  using Entry = std::pair<Value, Value>;

  Value() = default;
  Value(std::nullptr_t) {}
  template <std::same_as<bool> Bool>
  Value(Bool truth) : type_(Type::kBool), bits_(truth) {}
  template <std::integral Integer>
  requires(!std::same_as<Integer, bool>) Value(Integer integer)
      : type_(std::cmp_greater(+integer, INT64_MAX) ? Type::kUnsigned : Type::kInteger),
        bits_(static_cast<std::uint64_t>(integer)) {}
  template <std::floating_point Number>
  Value(Number number) : type_(Type::kDouble), bits_(std::bit_cast<std::uint64_t>(double{number})) {}
  // Text is UTF-8.
  Value(std::string text);
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const char* text) : Value(std::string(text)) {}

  static Value list(std::vector<Value> items);
  // Keys are text or integers. Throws std::invalid_argument for any other.
  static Value map(std::vector<Entry> entries);

  // kUnsigned is only for integers above 2^63 - 1.
  Type type() const { return type_; }
  bool is_null() const { return type_ == Type::kNull; }
  bool is_number() const { return type_ >= Type::kInteger && type_ <= Type::kDouble; }

  // Each gives `otherwise`, or nothing, if the value is of another kind or does not fit.
  bool as_bool(bool otherwise = false) const { return type_ == Type::kBool ? bits_ != 0 : otherwise; }
  double as_double(double otherwise = 0) const {
    if (type_ == Type::kDouble) return std::bit_cast<double>(bits_);
    if (type_ == Type::kInteger) return static_cast<double>(static_cast<std::int64_t>(bits_));
    return type_ == Type::kUnsigned ? static_cast<double>(bits_) : otherwise;
  }
  std::int64_t as_integer(std::int64_t otherwise = 0) const;
  std::uint64_t as_id(std::uint64_t otherwise = 0) const;
  std::string_view as_text() const;
  std::span<const Value> as_list() const;
  std::span<const Entry> as_map() const;

  // A map's entry by its text key, and a list's item from 0. Null if there is none.
  const Value& operator[](std::string_view key) const;
  const Value& operator[](std::size_t index) const;
  const Value& operator[](int index) const { return (*this)[static_cast<std::size_t>(index)]; }

  // By content. NaN equals NaN, and the order of a map's entries counts.
  bool operator==(const Value& other) const;

 private:
  friend struct bulk::ArgumentAccess;

  Type type_ = Type::kNull;
  std::uint64_t bits_ = 0;
  std::shared_ptr<const void> contents_;
};

// As JSON, for logs.
std::string to_string(const Value& value);

}  // namespace brainyard::game
