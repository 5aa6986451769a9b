// Reads the fields of one message of a reply. Bytes that are no reply throw BadReply.
#pragma once

#include <protozero/pbf_reader.hpp>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "brainyard/value.hpp"

namespace brainyard::game {

struct BadReply : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// protozero leaves the checking of wire types to its caller.
class Fields {
 public:
  explicit Fields(std::string_view bytes) : reader_(bytes.data(), bytes.size()) {}

  bool next() { return reader_.next(); }
  template <class Field>
  Field field() const {
    return static_cast<Field>(reader_.tag());
  }
  void skip() { reader_.skip(); }

  std::uint64_t integer() { return expect(Wire::varint).get_uint64(); }
  double number() { return expect(Wire::fixed64).get_double(); }
  std::string_view bytes() {
    const protozero::data_view view = expect(Wire::length_delimited).get_view();
    return {view.data(), view.size()};
  }
  template <class Number>
  void append_to(std::vector<Number>& column) {
    if (reader_.wire_type() == Wire::varint) return column.push_back(static_cast<Number>(integer()));
    const std::string_view packed = bytes();
    const char* const end = packed.data() + packed.size();
    for (const char* at = packed.data(); at != end;)
      column.push_back(static_cast<Number>(protozero::decode_varint(&at, end)));
  }

 private:
  using Wire = protozero::pbf_wire_type;

  protozero::pbf_reader& expect(Wire wire) {
    if (reader_.wire_type() != wire) throw BadReply("a field of the reply has the wrong wire type");
    return reader_;
  }

  protozero::pbf_reader reader_;
};

Value read_value(std::string_view bytes, int depth = 0);

}  // namespace brainyard::game
