// Makes and reads the columns of a reply's arguments, whose insides games do not see.
#pragma once

#include <span>
#include <string_view>

#include "brainyard/bulk.hpp"

namespace brainyard::game::bulk {

struct ArgumentAccess {
  // `packed` is floats or doubles. A width of 0 gives plain numbers.
  static Argument numbers(std::string_view name, const char* packed, bool floats, std::size_t width,
                          bool xyz);
  static Argument ids(std::string_view name, const char* packed);
  static Argument values(std::string_view name, const Value* first, std::size_t apart);
  static Argument indexed(std::string_view name, const Value* dictionary, const std::uint32_t* indexes);

  static std::string_view name_of(const Argument& argument) { return argument.name_; }
  static Argument from_row(Argument argument, std::size_t row);
  static void set_arguments(Commands& commands, std::span<const Argument> arguments, std::size_t first_row) {
    commands.arguments_ = arguments;
    commands.first_row_ = first_row;
  }
  // If `value` holds a position that nothing else refers to, its memory is used again.
  static void read(const Argument& argument, std::size_t row, Value& value);

 private:
  static void read_point(const Argument& argument, std::size_t row, Value& value);
};

}  // namespace brainyard::game::bulk
