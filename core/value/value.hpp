// The one value type of blackboards, arguments and messages: eight bytes, immutable, cheap to copy.
#pragma once

#include <array>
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
//
// What games send most needs no box of its own, and the low bits of the address say so. None of this can be
// told from a value's content, size or type.
// - A lasting string is kept once for the whole process, and is never freed.
// - A view is a position or a large id whose words lie in a column, a ValueStore or the map that holds it,
//   and it lasts only as long as they do. A copy of a view is an ordinary value, but a moved one is still a
//   view.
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

  static constexpr std::size_t kLongestLastingString = 32;
  static constexpr std::size_t kMostViewWords = 6;

  // What is left of a view's bits without its address: its type, and how many items it has.
  static constexpr std::uint64_t kShapeMask = 0xFFFFULL << 48 | 7;
  static constexpr std::uint64_t kIdShape = kBigIntTag << 48 | 1;  // One word, above 2^53.
  static constexpr std::uint64_t kLastingShape = kStringTag << 48 | 1;
  // Two to four finite doubles.
  static constexpr std::uint64_t list_shape(std::size_t count) { return kListTag << 48 | count; }
  // The entries of `x` and `y`, or also `z`: each a lasting key and a finite double.
  static constexpr std::uint64_t map_shape(std::size_t count) { return kMapTag << 48 | count; }
  static constexpr std::size_t words_in(std::uint64_t shape) {
    return (shape & 7) << (shape >> 48 == kMapTag);
  }

  constexpr Value() = default;
  Value(const Value& other) : bits_(other.bits_) {
    if (!is_boxed()) return;
    if (is_counted()) {
      box()->references.fetch_add(1, std::memory_order_relaxed);
    } else if (!is_string()) {
      bits_ = other.box_view();
    }
  }
  Value(Value&& other) noexcept : bits_(std::exchange(other.bits_, kNullBits)) {}
  Value& operator=(Value other) noexcept {
    std::swap(bits_, other.bits_);
    return *this;
  }
  ~Value() {
    if (is_counted()) release();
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
  // For a name or word that a brain spells out. It is a lasting one if it is short, while there is room.
  static Value lasting_string(std::string_view text);
  // For what a game sends. It becomes a lasting one once this thread has seen it often.
  static Value repeated_string(std::string_view text);
  static Value list(std::vector<Value> items) { return list_from(items); }
  // Sorts by key; the last of equal keys wins. Keys must pass is_key(), and go through as_key().
  static Value map(std::vector<MapEntry> entries);
  // These two spare a vector. They may move from the caller's memory, or change its order.
  static Value list_from(std::span<Value> items);
  static Value map_from(std::span<MapEntry> entries);
  // From a key, its value, the next key, and so on. The keys must be distinct, in order, and as as_key()
  // gives them. It is one allocation, with any positions and large ids inside it.
  static Value map_in_order(std::span<const Value* const> parts);
  // The words must be as the shape says.
  static Value view(std::uint64_t shape, const std::uint64_t* words) {
    return Value(shape | reinterpret_cast<std::uint64_t>(words));
  }
  // The id, as a view of it if it is too large to be a number.
  static Value id_at(const std::uint64_t* id) {
    return *id > kMaxExactInteger ? view(kIdShape, id) : unsigned_integer(*id);
  }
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
  // Only such a value has anything to do when it is dropped.
  bool is_counted() const { return (bits_ & (0xFFFCULL << 48 | 7)) == kStringTag << 48; }
  bool is_view() const { return bits_ - (kListTag << 48) < (3ULL << 48) && (bits_ & 7) != 0; }
  // A big integer, or a whole number within 2^53 other than -0.
  bool is_integer() const;
  bool is_key() const { return is_string() || is_integer(); }
  // Only null and false are false.
  bool is_true() const { return bits_ != kNullBits && bits_ != kFalseBits; }

  std::uint64_t bits() const { return bits_; }
  std::uint64_t shape() const { return bits_ & kShapeMask; }
  // The shape that a view of it would have, or 0 if there can be none.
  std::uint64_t view_shape() const { return is_view() ? shape() : is_counted() ? shape_of_box() : 0; }
  // What such a view would point to.
  const std::uint64_t* view_words() const {
    return (bits_ & 7) != 0 ? reinterpret_cast<const std::uint64_t*>(box())
           : is_big_int()   ? &box()->count
                            : payload<std::uint64_t>();
  }
  // NaN for anything but a number.
  double as_number() const { return std::bit_cast<double>(bits_); }
  // Like as_number(), but a big integer gives its nearest double.
  double to_double() const { return is_big_int() ? static_cast<double>(as_integer()) : as_number(); }
  // Needs is_integer(). The range is -2^63 to 2^64 - 1.
  __int128 as_integer() const;
  std::optional<std::uint64_t> to_unsigned() const {
    if (shape() == kIdShape) return *view_words();
    if (is_big_int()) return box()->negative ? std::nullopt : std::optional(box()->count);
    const double number = as_number();
    if (!(number >= 0 && number <= static_cast<double>(kMaxExactInteger))) return std::nullopt;
    const auto whole = static_cast<std::int64_t>(number);
    if (std::bit_cast<std::uint64_t>(static_cast<double>(whole)) != bits_) return std::nullopt;
    return whole;
  }
  // These three are empty for a value of another type.
  std::string_view as_string() const {
    return is_string() ? std::string_view(payload<char>(), box()->count) : std::string_view();
  }
  std::span<const Value> as_list() const { return is_list() ? items<Value>() : std::span<const Value>(); }
  std::span<const MapEntry> as_map() const;
  // A string that is a plain decimal integer becomes that integer, as JSON cannot tell such keys apart.
  Value as_key() const;

  // Null if this is no map or lacks the key.
  const Value& field(std::string_view key) const;
  const Value& field(const Value& key) const;
  // A copy of this map with one entry changed; null removes it.
  Value with_field(const Value& key, const Value& value) const;

  // Makes this list one item longer. If nothing else refers to it, that mostly needs no copy.
  void append(Value item);

  // 0 for a scalar, 1 for a flat list or map.
  std::uint32_t depth() const { return is_view() ? !is_big_int() : is_boxed() ? box()->depth : 0; }
  // What the value holds beyond its own eight bytes, shared parts counted each time. Saturates.
  std::uint64_t bytes() const {
    if (is_view()) return is_big_int() ? 0 : (bits_ & 7) * (is_map() ? 2 * sizeof(Value) + 1 : sizeof(Value));
    return is_boxed() ? box()->bytes : 0;
  }
  // Like bytes(), with what each allocation costs beyond its content.
  std::uint64_t footprint() const {
    if (is_view()) return bytes() + kBoxOverhead * (is_map() ? 1 + (bits_ & 7) : 1);
    return is_boxed() ? box()->bytes + kBoxOverhead * box()->boxes : 0;
  }
  // False if it holds infinity, NaN or invalid UTF-8 at any depth.
  bool is_sendable() const {
    return is_boxed() ? !is_counted() || box()->sendable : !is_number() || as_number() - as_number() == 0;
  }

  // Whether another Value refers to the same memory. That depends on timing, so no result may depend on it.
  bool is_shared() const { return is_counted() && box()->references.load(std::memory_order_acquire) > 1; }

  // By content. NaN equals NaN, so that "has it changed?" has an answer.
  friend bool operator==(const Value& a, const Value& b) {
    if (a.bits_ == b.bits_) return true;
    if (a.shape() == kIdShape && b.shape() == kIdShape) return *a.view_words() == *b.view_words();
    if (a.shape() == kLastingShape && b.shape() == kLastingShape) return false;
    return a.is_boxed() || b.is_boxed() ? same_content(a, b) : a.as_number() == b.as_number();
  }

 private:
  struct alignas(8) Box {
    std::atomic<std::uint32_t> references;
    std::uint16_t depth;
    bool sendable;
    bool negative : 1;            // Big integers only; `count` is then the magnitude.
    bool has_room : 1;            // Lists only: its memory reaches to the next power of two of items.
    bool holds_counted : 1;       // Some part has to be released with it.
    std::uint8_t size_class : 4;  // See box_memory.hpp.
    std::uint64_t count;
    std::uint32_t bytes;
    std::uint32_t boxes;  // This one and all within it.
  };
  static constexpr std::uint64_t kBoxOverhead = sizeof(Box) + 16;

  explicit constexpr Value(std::uint64_t bits) : bits_(bits) {}
  static Value allocate(std::uint64_t tag, std::uint64_t count, std::size_t payload_bytes);
  static Value big_integer(__int128 integer);
  static Value map_of_any_parts(std::span<const Value* const> parts);
  static Value counted_string(std::string_view text);
  // Null if it is not in the table, and either `most_kept` are there already or it is not text.
  static Value find_lasting(std::string_view text, std::uint64_t hash, std::size_t most_kept);
  std::uint64_t box_view() const;
  std::uint64_t shape_of_box() const;
  static bool same_content(const Value& a, const Value& b);
  Box* box() const { return reinterpret_cast<Box*>(bits_ & ~kShapeMask); }
  template <class T>
  T* payload() const {
    return reinterpret_cast<T*>(box() + 1);
  }
  template <class T>
  std::span<const T> items() const {
    if (const std::size_t count = bits_ & 7) return {reinterpret_cast<const T*>(box()), count};
    return {payload<T>(), box()->count};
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
  return is_map() ? items<MapEntry>() : std::span<const MapEntry>();
}

inline Value Value::map(std::vector<MapEntry> entries) { return map_from(entries); }

// Looks at another value's bits as a Value, without owning anything. That value must outlast this.
class Borrowed {
 public:
  explicit Borrowed(std::uint64_t bits) { __builtin_memcpy(static_cast<void*>(&value_), &bits, sizeof bits); }
  explicit Borrowed(double raw) : Borrowed(std::bit_cast<std::uint64_t>(raw)) {}
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() { __builtin_memcpy(static_cast<void*>(&value_), &Value::kNullBits, sizeof value_); }

  const Value& operator*() const { return value_; }
  const Value* operator->() const { return &value_; }

 private:
  Value value_;
};

// The same value, as a lasting one if it is a short string.
inline Value lasting(const Value& value) {
  return value.is_string() && value.bytes() <= Value::kLongestLastingString
             ? Value::lasting_string(value.as_string())
             : value;
}

// "x", "y" and "z", as lasting strings.
const std::array<Value, 3>& axis_names();

// The order of map keys: integers by size, then strings by bytes.
bool key_less(const Value& a, const Value& b);

// "null", "a boolean", "a number", "a string", "a list" or "a map", for messages.
std::string_view describe_type(const Value& value);

}  // namespace brainyard
