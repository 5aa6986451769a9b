// Reads one Protobuf message through protozero, adding the checks that protozero leaves to its caller: wire
// types, ranges and UTF-8. Faults throw a DecodeError that names the message and the field.
#pragma once

#include <bit>
#include <cstring>
#include <new>
#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <vector>

#include "proto/messages/decode_budget.hpp"
#include "proto/messages/request_rules.hpp"
#include "proto/protobuf/fields.hpp"

namespace brainyard::protobuf {

static_assert(std::endian::native == std::endian::little, "packed doubles are copied as they are");

// Fills a vector by writing over items that own nothing, which saves destroying and then clearing each.
template <class Item>
class Refill {
 public:
  // The first `kept` stay.
  Refill(std::vector<Item>& items, std::size_t kept) : items_(items), filled_(kept) {}

  Item* take_room(std::size_t count) {
    filled_ += count;
    if (items_.size() < filled_) items_.resize(filled_);
    return items_.data() + filled_ - count;
  }
  void add(Item item) { *take_room(1) = std::move(item); }
  std::size_t size() const { return filled_; }
  void finish() { items_.resize(filled_); }

 private:
  std::vector<Item>& items_;
  std::size_t filled_;
};

class Reader {
 public:
  // `type` is the message's name in brainyard.proto.
  Reader(std::string_view bytes, std::string_view type) : reader_(bytes.data(), bytes.size()), type_(type) {}

  // Calls read(field) at each field, which must take its value, skip() it or refuse_unknown().
  template <class Field, class Read>
  void each_field(Read&& read) {
    try {
      while (reader_.next()) {
        number_ = reader_.tag();
        read(static_cast<Field>(number_));
        number_ = 0;
      }
    } catch (const protozero::end_of_buffer_exception&) {
      fail("it is cut short");
    } catch (const protozero::exception&) {
      fail("it is not valid Protobuf");
    }
  }

  std::uint64_t uint64() { return expect(Wire::varint).get_uint64(); }
  std::int64_t sint64() { return expect(Wire::varint).get_sint64(); }
  std::uint32_t uint32() { return narrow(uint64()); }
  bool boolean() { return uint64() != 0; }
  double number() { return expect(Wire::fixed64).get_double(); }
  std::string_view bytes() {
    const protozero::data_view view = expect(Wire::length_delimited).get_view();
    return {view.data(), view.size()};
  }
  std::string_view text();

  // These add convert(item) for each item of a repeated field, packed or not. They make room once, which is
  // several times faster.
  template <class Item, class Convert>
  void append_varints(Refill<Item>& out, Convert convert) {
    if (reader_.wire_type() == Wire::varint) return out.add(convert(uint64()));
    const std::string_view packed = bytes();
    std::uint32_t last_bytes = 0;
    for (const char byte : packed) last_bytes += static_cast<unsigned char>(byte) < 0x80;
    Item* item = out.take_room(last_bytes);
    const char* const end = packed.data() + packed.size();
    for (const char* at = packed.data(); at != end; ++item) {
      const std::uint64_t number = next_varint(at, end);
      new (item) Item(convert(number));
    }
  }
  template <class Number, class Item, class Convert>
  void append_fixed(Refill<Item>& out, Convert convert) {
    if (reader_.wire_type() != Wire::length_delimited) {
      return out.add(
          convert(sizeof(Number) == sizeof(double) ? number() : expect(Wire::fixed32).get_float()));
    }
    const std::string_view packed = bytes();
    if (packed.size() % sizeof(Number) != 0) fail("its length is not that of whole numbers");
    Item* const items = out.take_room(packed.size() / sizeof(Number));
    for (std::size_t index = 0; index < packed.size() / sizeof(Number); ++index) {
      Number item;
      std::memcpy(&item, packed.data() + index * sizeof item, sizeof item);
      new (items + index) Item(convert(item));
    }
  }
  void uint64s(std::vector<std::uint64_t>& out);

  std::uint32_t narrow(std::uint64_t number) const {
    if (number > UINT32_MAX) fail("its number does not fit 32 bits");
    return static_cast<std::uint32_t>(number);
  }

  void skip() { reader_.skip(); }
  [[noreturn]] void refuse_unknown() const;
  [[noreturn]] void fail(std::string_view problem, RefusalCode code = RefusalCode::kBadMessage) const;

 private:
  using Wire = protozero::pbf_wire_type;

  protozero::pbf_reader& expect(Wire wire) {
    if (reader_.wire_type() != wire) fail("it has the wrong wire type");
    return reader_;
  }

  // protozero's own decoder makes a call for anything over one byte, which ids always are.
  static std::uint64_t next_varint(const char*& at, const char* end) {
    if (end - at >= 3) {
      const auto byte = [at](int index) -> std::uint64_t { return static_cast<unsigned char>(at[index]); };
      if (byte(0) < 0x80) return at += 1, byte(0);
      if (byte(1) < 0x80) return at += 2, (byte(0) & 0x7F) | byte(1) << 7;
      if (byte(2) < 0x80) return at += 3, (byte(0) & 0x7F) | (byte(1) & 0x7F) << 7 | byte(2) << 14;
    }
    const char* cursor = at;
    const std::uint64_t number = protozero::decode_varint(&cursor, end);
    at = cursor;
    return number;
  }

  protozero::pbf_reader reader_;
  std::string_view type_;
  std::uint32_t number_ = 0;
};

// How much deeper a value may nest, and the limit to name when it does.
struct DepthBudget {
  std::uint64_t limit;
  DecodeBudget* memory = nullptr;  // For a request, what its values are paid from.
  std::uint64_t left = limit;

  DepthBudget inner() const;
  Value pay_for(Value value) const { return memory ? memory->pay_for(std::move(value)) : std::move(value); }
};

// From a Value message, and from a ValueMap.
Value read_value(std::string_view bytes, DepthBudget depth);
Value read_map(std::string_view bytes, DepthBudget depth);

}  // namespace brainyard::protobuf
