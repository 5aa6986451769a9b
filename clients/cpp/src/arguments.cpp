#include "clients/cpp/src/arguments.hpp"

#include <cmath>

namespace brainyard::game::bulk {
namespace {

constexpr std::array<std::string_view, 3> kAxes = {"x", "y", "z"};

// A whole number is an integer, as it is when the server sends it as a Value.
Value number_value(double number) {
  constexpr double kTwoTo53 = 9007199254740992.0;
  if (!(std::fabs(number) <= kTwoTo53)) return number;
  const auto whole = static_cast<std::int64_t>(number);
  const bool same =
      std::bit_cast<std::uint64_t>(static_cast<double>(whole)) == std::bit_cast<std::uint64_t>(number);
  return same ? Value(whole) : Value(number);
}

// Counting a copy orders this thread after any other that has let go of the contents.
bool is_only_owner(const std::shared_ptr<const void>& contents) {
  return contents.use_count() == 1 && std::shared_ptr<const void>(contents).use_count() == 2;
}

}  // namespace

const Value& Argument::stored(std::size_t row) const {
  static const Value null;
  if (form_ == Form::kValues) return values_[row * values_apart_];
  return form_ == Form::kIndexes ? values_[load<std::uint32_t>(row)] : null;
}

Value Argument::value(std::size_t row) const {
  Value result;
  ArgumentAccess::read(*this, row, result);
  return result;
}

Argument::Point Argument::point_of(const Value& value) {
  Point point{};
  for (std::size_t axis = 0; axis < kAxes.size(); ++axis)
    point[axis] = (value.type() == Value::Type::kList ? value[axis] : value[kAxes[axis]]).as_double();
  return point;
}

Argument Commands::operator[](std::string_view name) const {
  for (const Argument& argument : arguments_) {
    if (ArgumentAccess::name_of(argument) == name) return ArgumentAccess::from_row(argument, first_row_);
  }
  return {};
}

Argument ArgumentAccess::numbers(std::string_view name, const char* packed, bool floats, std::size_t width,
                                 bool xyz) {
  Argument argument = ids(name, packed);
  argument.form_ = floats ? Argument::Form::kFloats : Argument::Form::kDoubles;
  argument.width_ = width;
  argument.xyz_ = xyz;
  return argument;
}

Argument ArgumentAccess::ids(std::string_view name, const char* packed) {
  Argument argument;
  argument.name_ = name;
  argument.form_ = Argument::Form::kIds;
  argument.items_ = packed;
  return argument;
}

Argument ArgumentAccess::values(std::string_view name, const Value* first, std::size_t apart) {
  Argument argument;
  argument.name_ = name;
  argument.form_ = Argument::Form::kValues;
  argument.values_ = first;
  argument.values_apart_ = apart;
  return argument;
}

Argument ArgumentAccess::indexed(std::string_view name, const Value* dictionary,
                                 const std::uint32_t* indexes) {
  Argument argument = ids(name, reinterpret_cast<const char*>(indexes));
  argument.form_ = Argument::Form::kIndexes;
  argument.values_ = dictionary;
  return argument;
}

Argument ArgumentAccess::from_row(Argument argument, std::size_t row) {
  using enum Argument::Form;
  if (argument.form_ == kValues) {
    argument.values_ += row * argument.values_apart_;
  } else {
    const std::size_t item_bytes = argument.form_ == kFloats || argument.form_ == kIndexes ? 4 : 8;
    argument.items_ += row * item_bytes * (argument.width_ == 0 ? 1 : argument.width_);
  }
  return argument;
}

void ArgumentAccess::read(const Argument& argument, std::size_t row, Value& value) {
  if (argument.width_ != 0) {
    read_point(argument, row, value);
  } else if (argument.is_numeric()) {
    value = number_value(argument.item(row));
  } else if (argument.form_ == Argument::Form::kIds) {
    value = argument.load<std::uint64_t>(row);
  } else {
    value = argument.stored(row);
  }
}

void ArgumentAccess::read_point(const Argument& argument, std::size_t row, Value& value) {
  const std::size_t width = argument.width_;
  const auto part = [&](std::size_t axis) { return number_value(argument.item(row * width + axis)); };
  // The contents were made as plain vectors, so they may be changed.
  if (argument.xyz_) {
    bool fits = value.as_map().size() == width && is_only_owner(value.contents_);
    for (std::size_t axis = 0; fits && axis < width; ++axis)
      fits = value.as_map()[axis].first.as_text() == kAxes[axis];
    if (!fits) {
      std::vector<Value::Entry> entries(width);
      for (std::size_t axis = 0; axis < width; ++axis) entries[axis].first = kAxes[axis];
      value = Value::map(std::move(entries));
    }
    auto* const entries = const_cast<Value::Entry*>(value.as_map().data());
    for (std::size_t axis = 0; axis < width; ++axis) entries[axis].second = part(axis);
  } else {
    if (value.as_list().size() != width || !is_only_owner(value.contents_))
      value = Value::list(std::vector<Value>(width));
    auto* const items = const_cast<Value*>(value.as_list().data());
    for (std::size_t axis = 0; axis < width; ++axis) items[axis] = part(axis);
  }
}

}  // namespace brainyard::game::bulk
