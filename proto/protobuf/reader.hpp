// Reads one Protobuf message through protozero, adding the checks that protozero leaves to its caller: wire
// types, ranges and UTF-8. Faults throw a DecodeError that names the message and the field.
#pragma once

#include <bit>
#include <new>
#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <vector>

#include "proto/messages/request_rules.hpp"
#include "proto/protobuf/fields.hpp"
#include "proto/protobuf/varint.hpp"

namespace brainyard::protobuf {

// These two take a field off the front of a message, if it is `field` in its usual form. An inner loop tries
// them for the fields in their usual order, and gives what is left to a Reader.
[[gnu::always_inline]] inline bool take_short(std::string_view& message, Tag field,
                                              std::string_view& content) {
  if (message.size() < 2 || message[0] != key_of(field, Wire::length_delimited)) return false;
  const auto size = static_cast<unsigned char>(message[1]);
  if (size >= 0x80 || size > message.size() - 2) return false;
  content = {message.data() + 2, size};
  message.remove_prefix(2 + size);
  return true;
}

[[gnu::always_inline]] inline bool take_varint(std::string_view& message, Tag field, std::uint64_t& number) {
  if (message.size() < 2 || message[0] != key_of(field, Wire::varint)) return false;
  const std::size_t size = read_varint(message.data() + 1, message.size() - 1, number);
  if (size != 0) message.remove_prefix(1 + size);
  return size != 0;
}

// The same for a name, which must be among the first 128.
[[gnu::always_inline]] inline bool take_name(std::string_view& message, Tag field, std::uint32_t& name) {
  if (message.size() < 2 || message[0] != key_of(field, Wire::varint) || (message[1] & 0x80) != 0)
    return false;
  name = static_cast<unsigned char>(message[1]);
  message.remove_prefix(2);
  return true;
}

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
  [[gnu::always_inline]] void add(Item&& item) {
    if (filled_ == items_.size()) grow();
    new (&items_[filled_++]) Item(std::move(item));
  }
  std::size_t size() const { return filled_; }
  void finish() { items_.resize(filled_); }

 private:
  [[gnu::noinline]] void grow() { items_.emplace_back(); }

  std::vector<Item>& items_;
  std::size_t filled_;
};

template <class Number, class Item, class Convert>
void append_packed(std::string_view packed, Refill<Item>& out, Convert convert) {
  const std::size_t count = packed.size() / sizeof(Number);
  Item* const items = out.take_room(count);
  for (std::size_t at = 0; at < count; ++at)
    new (items + at) Item(convert(load<Number>(packed.data() + at * sizeof(Number))));
}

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
  bool is_packed() const { return reader_.wire_type() == Wire::length_delimited; }
  std::string_view packed(std::size_t item_bytes);

  // Once a field's value has been taken, calls read(bytes) for the short ones of that field that follow it.
  template <class Read>
  void each_short(Tag field, Read&& read) {
    std::string_view rest(reader_.data().data(), reader_.data().size());
    for (std::string_view content; take_short(rest, field, content);) read(content);
    reader_ = {rest.data(), rest.size()};
  }

  // These add convert(item) for each item of a repeated field, packed or not. They make room once, which is
  // several times faster.
  template <class Item, class Convert>
  void append_varints(Refill<Item>& out, Convert convert) {
    if (reader_.wire_type() == Wire::varint) return out.add(convert(uint64()));
    const std::string_view packed = bytes();
    const std::size_t count = count_varints(packed);
    if (count == packed.size()) return append_packed<std::uint8_t>(packed, out, convert);
    Item* item = out.take_room(count);
    const char* const end = packed.data() + packed.size();
    for (const char* at = packed.data(); at != end; ++item) {
      std::uint64_t number = 0;
      const std::size_t size = read_varint(at, end - at, number);
      if (size == 0) fail_varint(end - at);
      at += size;
      new (item) Item(convert(number));
    }
  }
  template <class Number, class Item, class Convert>
  void append_fixed(Refill<Item>& out, Convert convert) {
    if (is_packed()) return append_packed<Number>(packed(sizeof(Number)), out, convert);
    if constexpr (sizeof(Number) == sizeof(std::uint64_t)) {
      out.add(convert(std::bit_cast<Number>(expect(Wire::fixed64).get_fixed64())));
    } else {
      out.add(convert(expect(Wire::fixed32).get_float()));
    }
  }
  void uint64s(std::vector<std::uint64_t>& out);
  void fixed64s(std::vector<std::uint64_t>& out);

  std::uint32_t narrow(std::uint64_t number) const {
    if (number > UINT32_MAX) fail("its number does not fit 32 bits");
    return static_cast<std::uint32_t>(number);
  }

  void skip() { reader_.skip(); }
  [[noreturn]] void refuse_unknown() const;
  [[noreturn]] void fail(std::string_view problem, RefusalCode code = RefusalCode::kBadMessage) const;

 private:
  protozero::pbf_reader& expect(Wire wire) {
    if (reader_.wire_type() != wire) fail("it has the wrong wire type");
    return reader_;
  }

  [[noreturn]] void fail_varint(std::size_t bytes_left) const;

  protozero::pbf_reader reader_;
  std::string_view type_;
  std::uint32_t number_ = 0;
};

}  // namespace brainyard::protobuf
