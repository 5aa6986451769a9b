// Writes values as a Column message.
#pragma once

#include <span>
#include <string>

#include "proto/protobuf/writer.hpp"
#include "tests/requests/write_request.hpp"

namespace brainyard::test {

// In the cheapest way that the form has and that loses nothing.
void put_column(std::string& out, protobuf::Tag tag, InputName key, std::span<const Value> values,
                ProtobufForm form);
void put_varints(std::string& out, protobuf::Tag tag, std::span<const std::uint64_t> numbers);

template <class Number>
void put_fixed(std::string& out, protobuf::Tag tag, const std::vector<Number>& numbers) {
  if (numbers.empty()) return;
  protobuf::put_bytes(out, tag,
                      {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)});
}

}  // namespace brainyard::test
