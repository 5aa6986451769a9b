#include "core/game/cell_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/load/fields.hpp"
#include "core/load/json.hpp"
#include "core/value/full_width.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

using CellKind = GameType::Kind;

[[noreturn]] void refuse_cell(std::string_view text, std::string_view why) {
  throw CellError{fmt::format("'{}' {}", shortened(text, 60), why)};
}

bool is_all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// In ASCII, and without a plus sign.
std::string plain_number(std::string_view text) {
  constexpr std::string_view kMinusSign = "\u2212";
  std::string plain = without_full_width(text);
  if (plain.starts_with(kMinusSign)) plain.replace(0, kMinusSign.size(), "-");
  if (plain.starts_with('+') && !plain.starts_with("+-")) plain.erase(0, 1);
  return plain;
}

// Whether it starts with one to three digits, `mark`, and just three more.
bool may_be_grouped(std::string_view number, char mark) {
  if (number.starts_with('-')) number.remove_prefix(1);
  const std::size_t at = number.find(mark);
  if (at > 3 || number.starts_with('0') || number.size() < at + 4) return false;
  return is_all_digits(number.substr(0, at)) && is_all_digits(number.substr(at + 1, 3)) &&
         (number.size() == at + 4 || number[at + 4] == '.' || number[at + 4] == ',');
}

// "250 000" without its spaces, which can only be grouping. Any other text is left as it is.
std::string without_group_spaces(const std::string& number) {
  constexpr std::size_t kLongestGroupedNumber = 64;
  for (const std::string_view space : {" ", "\u00A0", "\u202F"}) {
    if (number.size() > kLongestGroupedNumber || number.find(space) == std::string::npos) continue;
    std::string joined = number;
    for (std::size_t at = joined.find(space); at != std::string::npos; at = joined.find(space)) {
      joined.erase(at, space.size());
      if (std::min(joined.find_first_not_of("0123456789", at), joined.size()) != at + 3) return number;
    }
    return joined;
  }
  return number;
}

// As a spreadsheet shows a long number: 1.23457E+17.
bool looks_rounded(std::string_view text) {
  const std::size_t exponent = text.find("E+");
  return exponent != std::string_view::npos && is_all_digits(text.substr(0, 1)) &&
         is_all_digits(text.substr(exponent + 2)) &&
         (exponent == 1 ||
          ((text[1] == '.' || text[1] == ',') && is_all_digits(text.substr(2, exponent - 2))));
}

[[noreturn]] void refuse_rounded(std::string_view text) {
  refuse_cell(text,
              "may have been rounded by a spreadsheet; format the column as text, and type every digit");
}

// By its digits, since a double would round a long id. "007" and "12.0" are whole.
std::optional<Value> parse_whole(std::string_view number) {
  const bool negative = number.starts_with('-');
  const std::size_t point = std::min(number.find('.'), number.size());
  std::string_view digits = number.substr(negative, point - negative);
  if (!is_all_digits(digits) || number.find_first_not_of('0', point + 1) != std::string_view::npos)
    return std::nullopt;
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size() - 1));
  return parse_plain_integer(fmt::format("{}{}", negative && digits != "0" ? "-" : "", digits));
}

std::vector<std::string_view> split_items(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> items;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_of(separators, start), text.size());
    const std::string_view item = trim_spaces(text.substr(start, end - start));
    if (!item.empty()) items.push_back(item);
  }
  return items;
}

bool has_item_separator(std::string_view text) {
  return text.find_first_of("|;\n") != std::string_view::npos;
}

Value read_json_cell(std::string_view text, const GameType& type) {
  constexpr std::size_t kMostDepth = 16;
  Diagnostics problems;
  const std::optional<Json> json = parse_json(text, "", problems, kMostDepth);
  if (!json)
    refuse_cell(text, fmt::format("is not {} in JSON: {}", to_string(type), problems.back().message));
  Value value = json->to_value();
  if (value.is_null() || !fits(value, type)) refuse_cell(text, "is not " + to_string(type));
  return value;
}

Value read_choice(std::string_view text, const GameType& type) {
  const std::vector<std::string_view> choices(type.choices.begin(), type.choices.end());
  if (std::find(choices.begin(), choices.end(), text) != choices.end()) return Value::string(text);
  for (const std::string_view choice : choices) {
    if (equal_ignoring_case(choice, without_full_width(text))) return Value::string(choice);
  }
  const GameType one{.kind = CellKind::kChoice, .choices = type.choices};
  refuse_cell(text, "is not " + to_string(one) + did_you_mean(text, choices, '\''));
}

}  // namespace

Value CellReader::read(std::string_view text, const GameType& type) {
  if (text.empty() && type.optional) return {};
  if (text.empty())
    throw CellError{"the cell is empty; if it may be, end the column's type with '?' in the game file"};
  return type.list_depth == 0 ? read_item(text, type) : read_list(text, type);
}

Value CellReader::read_item(std::string_view text, const GameType& type) {
  switch (type.kind) {
    case CellKind::kBool:
      if (const std::optional<bool> truth = loose_bool(Value::string(without_full_width(text))))
        return Value::boolean(*truth);
      refuse_cell(text, "is not true or false");
    case CellKind::kInt:
    case CellKind::kId:
      return read_number(text, true);
    case CellKind::kFloat:
      return read_number(text, false);
    case CellKind::kString:
      if (looks_rounded(text)) refuse_rounded(text);
      return Value::string(text);
    case CellKind::kChoice:
      return read_choice(text, type);
    case CellKind::kVec:
      return read_vector(text);
    case CellKind::kList:
      return read_list(text, {.list_depth = 1});
    case CellKind::kMap:
      return read_json_cell(text, {.kind = CellKind::kMap});
    case CellKind::kAny:
      break;
  }
  return read_any(text);
}

Value CellReader::read_number(std::string_view text, bool whole) {
  std::string number = plain_number(text);
  if (may_be_grouped(number, ',') || (may_group_with_points_ && may_be_grouped(number, '.'))) {
    refuse_cell(text,
                "is ambiguous, as its comma or point may group thousands; write it without grouping, "
                "or with more or fewer than three decimals");
  }
  number = without_group_spaces(number);
  const bool decimal_comma = number.find(',') != std::string::npos;
  std::replace(number.begin(), number.end(), ',', '.');
  std::optional<Value> value = parse_whole(number);
  if (!value) value = parse_number(number);
  if (!value) refuse_cell(text, "is not a number");
  if (whole && number.find_first_of("eE") != std::string::npos) refuse_rounded(text);
  if (whole && !parse_whole(number)) refuse_cell(text, "is not a whole number of at most 64 bits");
  may_group_with_points_ |= decimal_comma;
  return std::move(*value);
}

Value CellReader::read_any(std::string_view text) {
  if (text.starts_with('[') || text.starts_with('{')) return read_json_cell(text, {});
  if (equal_ignoring_case(text, "true") || equal_ignoring_case(text, "false"))
    return Value::boolean(text.size() == 4);
  std::string number = plain_number(text);
  std::replace(number.begin(), number.end(), ',', '.');
  if (looks_rounded(text)) refuse_rounded(text);
  return parse_number(number) ? read_number(text, false) : Value::string(text);
}

Value CellReader::read_vector(std::string_view text) {
  if (text.starts_with('[') || text.starts_with('{')) return read_json_cell(text, {.kind = CellKind::kVec});
  const std::string_view bare =
      text.starts_with('(') && text.ends_with(')') ? text.substr(1, text.size() - 2) : text;
  // With spaces between the numbers, a comma within one is a decimal comma.
  std::vector<std::string_view> items = split_items(bare, has_item_separator(bare) ? "|;\n" : " ");
  if (items.size() == 1 || bare.find(", ") != std::string_view::npos) items = split_items(bare, ",");
  if (items.size() != 2 && items.size() != 3) refuse_cell(text, "is not two or three numbers, such as 1 2 3");
  std::vector<Value> numbers;
  numbers.reserve(items.size());
  for (const std::string_view item : items) numbers.push_back(read_number(item, false));
  return Value::list(std::move(numbers));
}

Value CellReader::read_list(std::string_view text, const GameType& type) {
  if (type.kind == CellKind::kVec && !text.starts_with("[[") && type.list_depth == 1 && text != "[]") {
    std::vector<Value> points;
    for (const std::string_view item : split_items(text, "|;\n")) points.push_back(read_vector(item));
    return Value::list(std::move(points));
  }
  if (text.starts_with('[') || type.list_depth > 1 || type.kind == CellKind::kMap ||
      type.kind == CellKind::kList)
    return read_json_cell(text, type);
  // Between numbers that may have decimals, a comma separates only if a space follows it.
  const bool commas_separate = type.kind == CellKind::kFloat || type.kind == CellKind::kAny
                                   ? text.find(", ") != std::string_view::npos
                                   : !may_be_grouped(text, ',');
  if (type.kind == CellKind::kFloat && !has_item_separator(text) && !commas_separate &&
      text.find(',') != std::string_view::npos) {
    refuse_cell(text, "is ambiguous, as its comma may be a decimal one; put | between or after the numbers");
  }
  std::vector<Value> items;
  for (const std::string_view item :
       split_items(text, commas_separate && !has_item_separator(text) ? "," : "|;\n"))
    items.push_back(read_item(item, type));
  return Value::list(std::move(items));
}

}  // namespace brainyard
