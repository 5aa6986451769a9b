#include "core/load/fields.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/value/text.hpp"

namespace brainyard {

std::string_view trim_spaces(std::string_view text) {
  // The last two are the non-breaking and the full-width space.
  constexpr std::string_view kSpaces[] = {" ", "\t", "\r", "\n", "\xC2\xA0", "\xE3\x80\x80"};
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [&](char x, char y) { return lower(x) == lower(y); });
}

std::optional<bool> loose_bool(const Value& value) {
  if (value.is_bool()) return value.is_true();
  if (!value.is_string() && !value.is_number()) return std::nullopt;
  const std::string text = to_text(value);
  for (const std::string_view word : {"true", "yes", "on", "1"}) {
    if (equal_ignoring_case(trim_spaces(text), word)) return true;
  }
  for (const std::string_view word : {"false", "no", "off", "0"}) {
    if (equal_ignoring_case(trim_spaces(text), word)) return false;
  }
  return std::nullopt;
}

std::optional<Value> loose_number(const Value& value) {
  if (value.is_number() || value.is_big_int()) return value;
  std::string_view text = trim_spaces(value.as_string());
  if (text.starts_with('+')) text.remove_prefix(1);
  return text.empty() ? std::nullopt : parse_number(text);
}

std::string loose_text(const Json& json) {
  return json.scalar.is_null() ? "" : std::string(trim_spaces(to_text(json.scalar)));
}

std::optional<Category> parse_category(std::string_view text) {
  constexpr std::pair<std::string_view, Category> kCategories[] = {{"action", Category::kAction},
                                                                   {"condition", Category::kCondition},
                                                                   {"decorator", Category::kDecorator},
                                                                   {"composite", Category::kComposite}};
  for (const auto& [word, category] : kCategories) {
    if (equal_ignoring_case(trim_spaces(text).substr(0, word.size()), word)) return category;
  }
  return std::nullopt;
}

bool is_repeating_slot(std::string_view label) { return label.ends_with("...") || label.ends_with("...?"); }

bool is_required_slot(std::string_view label) { return !label.ends_with('?') && !is_repeating_slot(label); }

bool FieldReader::flag(const Json& member) const {
  if (member.kind == Json::Kind::kScalar && loose_text(member).empty()) return false;
  const std::optional<bool> truth = loose_bool(member.scalar);
  if (!truth) expected(member, "true or false");
  return truth.value_or(false);
}

std::string FieldReader::text(const Json& member) const {
  if (member.kind != Json::Kind::kScalar) expected(member, "text");
  return loose_text(member);
}

std::vector<std::string> FieldReader::names(const Json& member) const {
  if (member.scalar.is_string()) return {loose_text(member)};
  std::vector<std::string> names;
  for (const Json& item : list(member)) {
    const Json& name = item["name"].is_null() ? item : item["name"];
    if (name.kind != Json::Kind::kScalar) expected(member, "a list of names");
    names.push_back(loose_text(name));
  }
  return names;
}

std::vector<WrittenArg> FieldReader::args(const Json& member) const {
  std::vector<WrittenArg> args;
  for (const Json& item : object(member)) {
    args.push_back({std::string(trim_spaces(item.key.as_string())), item.to_value(), item.position(file_)});
  }
  return args;
}

// Lua cannot tell an empty list from an empty object, so either stands for the other.
std::span<const Json> FieldReader::list(const Json& member) const {
  if (member.is_list() || (member.items.empty() && loose_text(member).empty())) return member.items;
  expected(member, "a list");
  return {};
}

std::span<const Json> FieldReader::object(const Json& member) const {
  if (member.is_object() || (member.items.empty() && loose_text(member).empty())) return member.items;
  expected(member, "an object");
  return {};
}

NodeFields FieldReader::node_fields(const Json& json) const {
  return {.desc = loose_text(json["desc"]),
          .args = args(json["args"]),
          .input = names(json["input"]),
          .output = names(json["output"]),
          .debug = flag(json["debug"]),
          .disabled = flag(json["disabled"])};
}

void FieldReader::error(const Json& at, std::string message) const {
  report_.add(Severity::kError, at.position(file_), std::move(message));
}

void FieldReader::warn_of_slips(const Json& object, std::span<const std::string_view> known) const {
  for (const Json& member : object.items) {
    const std::string_view key = member.key.as_string();
    if (std::find(known.begin(), known.end(), key) != known.end()) continue;
    // Editors and teams add fields of their own, so only what is nearly a known one is worth a warning.
    const std::optional<std::string_view> nearest = nearest_name(key, known);
    if (!nearest || !equal_ignoring_case(trim_spaces(key).substr(0, 2), nearest->substr(0, 2))) continue;
    report_.add(Severity::kWarning, member.position(file_),
                fmt::format("the field \"{}\" is ignored{}", key, did_you_mean(*nearest, '"')));
  }
}

void FieldReader::expected(const Json& member, std::string_view shape) const {
  error(member, fmt::format("\"{}\" must be {}, not {}", member.key.as_string(), shape,
                            show_value(member.to_value())));
}

FieldReader file_fields(const Position& position, Reporter& reporter) {
  static const std::string no_name;
  return {{reporter, Value::null(), no_name, position}, position.file};
}

void rename_arg(std::vector<WrittenArg>& args, std::string_view from, std::string_view to) {
  if (find_arg(args, to)) return;
  std::erase_if(args, [&](const WrittenArg& arg) { return arg.name == to; });
  for (WrittenArg& arg : args) {
    if (arg.name == from) arg.written_as = std::exchange(arg.name, to);
  }
}

const WrittenArg* find_arg(const std::vector<WrittenArg>& args, std::string_view name) {
  const auto arg =
      std::find_if(args.rbegin(), args.rend(), [&](const WrittenArg& each) { return each.name == name; });
  return arg == args.rend() || arg->value.is_null() ? nullptr : &*arg;
}

}  // namespace brainyard
