// The one value type of blackboards, arguments and messages: eight bytes, immutable, cheap to copy.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace brainyard {

struct MapEntry;

// A number is its own IEEE bits, so a column of values is also a column of doubles. Everything else hides
// in a positive quiet NaN, which LuaJIT can load as a plain number (its own tags are negative NaNs).
// Integers up to 2^53 are numbers, so 3 and 3.0 are one value; larger ones are boxed and stay exact.
class Value {
 public:
  enum class Type : std::uint8_t { kNull, kBool, kNumber, kBigInt, kString, kList, kMap };

  static constexpr std::uint64_t kNanBits = 0x7FF8ULL << 48;
  static constexpr std::uint64_t kNullBits = 0x7FF9ULL << 48;
  static constexpr std::uint64_t kFalseBits = 0x7FFAULL << 48;
  static constexpr std::uint64_t kTrueBits = 0x7FFBULL << 48;
  static constexpr std::uint64_t kStringTag = 0x7FFC, kListTag = 0x7FFD, kMapTag = 0x7FFE,
                                 kBigIntTag = 0x7FFF;
  static constexpr std::int64_t kMaxExactInteger = 1LL << 53;

  constexpr Value() = default;
  Value(const Value& other) : bits_(other.bits_) {
    if (is_boxed()) box()->references.fetch_add(1, std::memory_order_relaxed);
  }
  Value(Value&& other) noexcept : bits_(std::exchange(other.bits_, kNullBits)) {}
  Value& operator=(Value other) noexcept {
    std::swap(bits_, other.bits_);
    return *this;
  }
  ~Value() {
    if (is_boxed()) release();
  }

  static Value boolean(bool truth) { return Value(truth ? kTrueBits : kFalseBits); }
  static Value number(double number) {
    return Value(number == number ? std::bit_cast<std::uint64_t>(number) : kNanBits);
  }
  static Value integer(std::int64_t integer) {
    if (integer >= -kMaxExactInteger && integer <= kMaxExactInteger)
      return number(static_cast<double>(integer));
    return big_integer(integer);
  }
  static Value unsigned_integer(std::uint64_t integer) {
    return integer <= kMaxExactInteger ? number(static_cast<double>(integer)) : big_integer(integer);
  }
  static Value string(std::string_view text);
  static Value list(std::vector<Value> items);
  // Sorts by key; the last of equal keys wins. Keys must pass is_key(), and go through as_key().
  static Value map(std::vector<MapEntry> entries);
  // A shared null, for functions that return a reference.
  static const Value& null();

  Type type() const;
  bool is_null() const { return bits_ == kNullBits; }
  bool is_bool() const { return bits_ == kTrueBits || bits_ == kFalseBits; }
  bool is_number() const { return bits_ - kNullBits >= (7ULL << 48); }
  bool is_big_int() const { return bits_ >> 48 == kBigIntTag; }
  bool is_string() const { return bits_ >> 48 == kStringTag; }
  bool is_list() const { return bits_ >> 48 == kListTag; }
  bool is_map() const { return bits_ >> 48 == kMapTag; }
  bool is_boxed() const { return bits_ >> 50 == kStringTag >> 2; }
  // A big integer, or a whole number within 2^53 other than -0.
  bool is_integer() const;
  bool is_key() const { return is_string() || is_integer(); }
  // Only null and false are false.
  bool is_true() const { return bits_ != kNullBits && bits_ != kFalseBits; }

  std::uint64_t bits() const { return bits_; }
  // NaN for anything but a number.
  double as_number() const { return std::bit_cast<double>(bits_); }
  // Like as_number(), but a big integer gives its nearest double.
  double to_double() const { return is_big_int() ? static_cast<double>(as_integer()) : as_number(); }
  // Needs is_integer(). The range is -2^63 to 2^64 - 1.
  __int128 as_integer() const;
  std::optional<std::uint64_t> to_unsigned() const;
  // These three are empty for a value of another type.
  std::string_view as_string() const {
    return is_string() ? std::string_view(payload<char>(), box()->count) : std::string_view();
  }
  std::span<const Value> as_list() const {
    return is_list() ? std::span<const Value>(payload<Value>(), box()->count) : std::span<const Value>();
  }
  std::span<const MapEntry> as_map() const;
  // A string that is a plain decimal integer becomes that integer, as JSON cannot tell such keys apart.
  Value as_key() const;

  // Null if this is no map or lacks the key.
  const Value& field(std::string_view key) const;
  const Value& field(const Value& key) const;
  // A copy of this map with one entry changed; null removes it.
  Value with_field(const Value& key, Value value) const;

  // Makes this list one item longer. If nothing else refers to it, that mostly needs no copy.
  void append(Value item);

  // 0 for a scalar, 1 for a flat list or map.
  std::uint32_t depth() const { return is_boxed() ? box()->depth : 0; }
  // What the value holds beyond its own eight bytes, shared parts counted each time. Saturates.
  std::uint64_t bytes() const { return is_boxed() ? box()->bytes : 0; }
  // Like bytes(), with what each allocation costs beyond its content.
  std::uint64_t footprint() const { return is_boxed() ? box()->bytes + kBoxOverhead * box()->boxes : 0; }
  // False if it holds infinity, NaN or invalid UTF-8 at any depth.
  bool is_sendable() const {
    return is_boxed() ? box()->sendable : !is_number() || as_number() - as_number() == 0;
  }

  // Whether another Value refers to the same memory. That depends on timing, so no result may depend on it.
  bool is_shared() const { return is_boxed() && box()->references.load(std::memory_order_acquire) > 1; }

  // By content. NaN equals NaN, so that "has it changed?" has an answer.
  friend bool operator==(const Value& a, const Value& b) {
    if (a.bits_ == b.bits_) return true;
    return a.is_boxed() || b.is_boxed() ? same_content(a, b) : a.as_number() == b.as_number();
  }

 private:
  struct alignas(8) Box {
    std::atomic<std::uint32_t> references;
    std::uint16_t depth;
    bool sendable;
    bool negative : 1;  // Big integers only; `count` is then the magnitude.
    bool has_room : 1;  // Lists only: its memory reaches to the next power of two of items.
    std::uint64_t count;
    std::uint32_t bytes;
    std::uint32_t boxes;  // This one and all within it.
  };
  static constexpr std::uint64_t kBoxOverhead = sizeof(Box) + 16;

  explicit constexpr Value(std::uint64_t bits) : bits_(bits) {}
  static Value allocate(std::uint64_t tag, std::uint64_t count, std::size_t payload_bytes);
  static Value big_integer(__int128 integer);
  static bool same_content(const Value& a, const Value& b);
  Box* box() const { return reinterpret_cast<Box*>(bits_ & ((1ULL << 48) - 1)); }
  template <class T>
  T* payload() const {
    return reinterpret_cast<T*>(box() + 1);
  }
  void account_for(const Value& part) const;
  void release() noexcept;

  std::uint64_t bits_ = kNullBits;
};

struct MapEntry {
  Value key;
  Value value;
};

inline std::span<const MapEntry> Value::as_map() const {
  return is_map() ? std::span<const MapEntry>(payload<MapEntry>(), box()->count)
                  : std::span<const MapEntry>();
}

// The order of map keys: integers by size, then strings by bytes.
bool key_less(const Value& a, const Value& b);

// "null", "a boolean", "a number", "a string", "a list" or "a map", for messages.
std::string_view describe_type(const Value& value);

}  // namespace brainyard
