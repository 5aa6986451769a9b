#include "proto/json/command_writer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/value/text.hpp"

namespace brainyard::json {
namespace {

// For a command's own words and two ids, or for a position.
constexpr std::size_t kUsualTextBytes = 160;

template <std::size_t size>
char* write_literal(char* at, const char (&literal)[size]) {
  std::memcpy(at, literal, size - 1);
  return at + size - 1;
}

constexpr std::uint64_t kEightDigits = 100000000;

// For a number under kEightDigits: a digit in each byte, the first in the lowest.
[[gnu::always_inline]] inline std::uint64_t spread_digits(std::uint64_t number) {
  const std::uint64_t fours = number / 10000 | number % 10000 << 32;
  const std::uint64_t hundreds = fours * 10486 >> 20 & 0x0000007F0000007F;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000F;
  return tens | (twos - 10 * tens) << 8;
}

// It touches eight bytes.
[[gnu::always_inline]] inline char* write_digits(char* at, std::uint64_t digits, int left_out = 0) {
  const std::uint64_t text = (digits | 0x3030303030303030) >> 8 * left_out;
  std::memcpy(at, &text, sizeof text);
  return at + 8 - left_out;
}

[[gnu::always_inline]] inline char* write_first_digits(char* at, std::uint64_t number) {
  const std::uint64_t digits = spread_digits(number);
  return write_digits(at, digits, std::countr_zero(digits | 1ULL << 56) / 8);
}

// std::to_chars takes branches that depend on the length, which varies from one id or coordinate to the next.
char* write_unsigned(char* at, std::uint64_t number) {
  if (number < kEightDigits) return write_first_digits(at, number);
  const std::uint64_t high = number / kEightDigits;
  at = high < kEightDigits
           ? write_first_digits(at, high)
           : write_digits(write_first_digits(at, high / kEightDigits), spread_digits(high % kEightDigits));
  return write_digits(at, spread_digits(number % kEightDigits));
}

// As append_number spells it, or null unless it is under a million and a whole number of thousandths. Such a
// decimal has so few digits that no shorter one reads back as the same double.
char* write_short_number(char* at, double number) {
  const double size = std::fabs(number);
  if (!(size < 1e6)) return nullptr;
  const auto thousandths = static_cast<std::uint32_t>(size * 2000 + 1) / 2;
  if (static_cast<double>(thousandths) / 1000 != size || (size == 0 && std::signbit(number))) return nullptr;
  *at = '-';
  at = write_first_digits(at + (number < 0), thousandths / 1000);
  const std::uint32_t part = thousandths % 1000;
  at[0] = '.';
  at[1] = static_cast<char>('0' + part / 100);
  at[2] = static_cast<char>('0' + part / 10 % 10);
  at[3] = static_cast<char>('0' + part % 10);
  return at + 2 * (part != 0) + (part % 100 != 0) + (part % 10 != 0);
}

char* write_plain_number(char* at, const Value& number, std::string& scratch) {
  if (char* const end = write_short_number(at, number.as_number())) return end;
  if (const std::optional<std::uint64_t> id = number.to_unsigned()) return write_unsigned(at, *id);
  scratch.clear();
  append_json(scratch, number);
  return std::copy(scratch.begin(), scratch.end(), at);
}

char* write_position(char* at, const Value& position, std::string& scratch) {
  char* const first = at;
  for (const Value& item : position.as_list()) at = write_plain_number(write_literal(at, ","), item, scratch);
  for (const MapEntry& entry : position.as_map()) {
    at = write_literal(at, ",\"x\":");
    at[-3] = entry.key.as_string().front();
    at = write_plain_number(at, entry.value, scratch);
  }
  *first = position.is_list() ? '[' : '{';
  *at = position.is_list() ? ']' : '}';
  return at + 1;
}

}  // namespace

void CommandWriter::start_frame(const TickOutput& output) {
  names_.start_frame(output);
  quoted_.clear();
  ends_.assign(1, 0);
}

[[gnu::always_inline]] inline std::string_view CommandWriter::quoted(Word word) {
  std::uint32_t number = names_.find(word);
  if (number == 0) number = names_.add(word);
  if (number == ends_.size()) {
    append_json_string(quoted_, names_.text_of(number));
    ends_.push_back(quoted_.size());
  }
  return {quoted_.data() + ends_[number - 1], quoted_.data() + ends_[number]};
}

void CommandWriter::add_value(const Value& value) {
  if (value.is_number() || value.is_big_int())
    return text_.filled_to(write_plain_number(text_.make_room(kUsualTextBytes), value, unusual_));
  if (value.view_shape() != 0)
    return text_.filled_to(write_position(text_.make_room(kUsualTextBytes), value, unusual_));
  if (value.is_list() || value.is_map()) return add_parts(value);
  unusual_.clear();
  append_json(unusual_, value);
  text_.append(unusual_);
}

// A JsonWriter would allocate for each.
void CommandWriter::add_parts(const Value& value) {
  text_.append(value.is_list() ? "[" : "{");
  for (const Value& item : value.as_list()) {
    if (&item != value.as_list().data()) text_.append(",");
    add_value(item);
  }
  for (const MapEntry& entry : value.as_map()) {
    if (&entry != value.as_map().data()) text_.append(",");
    const std::string_view quote = entry.key.is_string() ? "" : "\"";
    text_.append(quote);
    add_value(entry.key);
    text_.append(quote);
    text_.append(":");
    add_value(entry.value);
  }
  text_.append(value.is_list() ? "]" : "}");
}

[[gnu::always_inline]] inline void CommandWriter::add_command(const CommandBatch& batch,
                                                              const Command& command) {
  const bool cancels = command.action == kCancel;
  const std::string_view action = cancels ? "" : quoted(command.action);
  char* at = write_unsigned(write_literal(text_.make_room(kUsualTextBytes + action.size()), ",{\"agent\":"),
                            command.agent);
  if (cancels) {
    at = write_unsigned(write_literal(at, ",\"cancel\":"), batch.id_of(command));
  } else {
    at = std::copy(action.begin(), action.end(), write_literal(at, ",\"action\":"));
    const std::span<const Argument> arguments = batch.arguments_of(command);
    for (const Argument& argument : arguments) {
      text_.filled_to(&argument == arguments.data() ? write_literal(at, ",\"args\":{")
                                                    : write_literal(at, ","));
      const std::string_view name = quoted(argument.name);
      text_.filled_to(
          write_literal(std::copy(name.begin(), name.end(), text_.make_room(name.size() + 1)), ":"));
      add_value(argument.value);
      at = text_.make_room(kUsualTextBytes);
    }
    if (!arguments.empty()) at = write_literal(at, "}");
    if (const CommandId id = batch.id_of(command)) at = write_unsigned(write_literal(at, ",\"id\":"), id);
  }
  text_.filled_to(write_literal(at, "}"));
}

std::string_view CommandWriter::text_of(const CommandBatch& batch, std::span<const Command> commands) {
  text_.clear();
  for (const Command& command : commands) add_command(batch, command);
  return text_.bytes().substr(1);
}

}  // namespace brainyard::json
