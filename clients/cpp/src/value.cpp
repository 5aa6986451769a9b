#include "brainyard/value.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

namespace brainyard::game {
namespace {

const Value kNothing;
constexpr double kTwoTo63 = 9223372036854775808.0;

bool is_whole(const Value& value) {
  return value.type() == Value::Type::kDouble && std::trunc(value.as_double()) == value.as_double();
}

void append_quoted(std::string& out, std::string_view text) {
  out += '"';
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) < ' ') {
      out.append("\\u00").append(1, "01"[letter >> 4]).append(1, "0123456789abcdef"[letter & 15]);
    } else {
      if (letter == '"' || letter == '\\') out += '\\';
      out += letter;
    }
  }
  out += '"';
}

}  // namespace

Value::Value(std::string text)
    : type_(Type::kText), contents_(std::make_shared<std::string>(std::move(text))) {}

Value Value::list(std::vector<Value> items) {
  Value value;
  value.type_ = Type::kList;
  value.contents_ = std::make_shared<std::vector<Value>>(std::move(items));
  return value;
}

Value Value::map(std::vector<Entry> entries) {
  for (const auto& [key, item] : entries) {
    if (key.type_ != Type::kText && key.type_ != Type::kInteger && key.type_ != Type::kUnsigned)
      throw std::invalid_argument("a map's key must be text or an integer, not " + to_string(key));
  }
  Value value;
  value.type_ = Type::kMap;
  value.contents_ = std::make_shared<std::vector<Entry>>(std::move(entries));
  return value;
}

std::int64_t Value::as_integer(std::int64_t otherwise) const {
  if (type_ == Type::kInteger) return static_cast<std::int64_t>(bits_);
  const double number = as_double();
  return is_whole(*this) && number >= -kTwoTo63 && number < kTwoTo63 ? static_cast<std::int64_t>(number)
                                                                     : otherwise;
}

std::uint64_t Value::as_id(std::uint64_t otherwise) const {
  if (type_ == Type::kUnsigned || (type_ == Type::kInteger && bits_ <= INT64_MAX)) return bits_;
  const double number = as_double();
  return is_whole(*this) && number >= 0 && number < 2 * kTwoTo63 ? static_cast<std::uint64_t>(number)
                                                                 : otherwise;
}

// A value that has been moved from keeps its type, but has no contents.
std::string_view Value::as_text() const {
  if (type_ != Type::kText || !contents_) return {};
  return *static_cast<const std::string*>(contents_.get());
}

std::span<const Value> Value::as_list() const {
  if (type_ != Type::kList || !contents_) return {};
  return *static_cast<const std::vector<Value>*>(contents_.get());
}

std::span<const Value::Entry> Value::as_map() const {
  if (type_ != Type::kMap || !contents_) return {};
  return *static_cast<const std::vector<Entry>*>(contents_.get());
}

const Value& Value::operator[](std::string_view key) const {
  for (const Entry& entry : as_map()) {
    if (entry.first.type_ == Type::kText && entry.first.as_text() == key) return entry.second;
  }
  return kNothing;
}

const Value& Value::operator[](std::size_t index) const {
  return index < as_list().size() ? as_list()[index] : kNothing;
}

bool Value::operator==(const Value& other) const {
  if (type_ != other.type_) {
    if (other.type_ == Type::kDouble) return other == *this;
    if (type_ != Type::kDouble) return false;
    if (other.type_ == Type::kUnsigned) return as_id(~other.bits_) == other.bits_;
    return other.type_ == Type::kInteger && as_integer(~other.as_integer()) == other.as_integer();
  }
  const auto same = [](auto a, auto b) { return std::equal(a.begin(), a.end(), b.begin(), b.end()); };
  switch (type_) {
    case Type::kDouble:
      return as_double() == other.as_double() || (std::isnan(as_double()) && std::isnan(other.as_double()));
    case Type::kText:
      return as_text() == other.as_text();
    case Type::kList:
      return same(as_list(), other.as_list());
    case Type::kMap:
      return same(as_map(), other.as_map());
    default:
      return bits_ == other.bits_;
  }
}

std::string to_string(const Value& value) {
  std::string out;
  switch (value.type()) {
    case Value::Type::kNull:
      return "null";
    case Value::Type::kBool:
      return value.as_bool() ? "true" : "false";
    case Value::Type::kInteger:
      return std::to_string(value.as_integer());
    case Value::Type::kUnsigned:
      return std::to_string(value.as_id());
    case Value::Type::kDouble: {
      char digits[32];
      out.assign(digits, std::to_chars(digits, std::end(digits), value.as_double()).ptr);
      return std::isfinite(value.as_double()) ? out : '"' + out + '"';
    }
    case Value::Type::kText:
      append_quoted(out, value.as_text());
      return out;
    case Value::Type::kList:
      for (const Value& item : value.as_list()) out.append(out.empty() ? "" : ",").append(to_string(item));
      return '[' + out + ']';
    case Value::Type::kMap:
      for (const auto& [key, item] : value.as_map()) {
        if (!out.empty()) out += ',';
        append_quoted(out, key.is_number() ? to_string(key) : key.as_text());
        out.append(":").append(to_string(item));
      }
      return '{' + out + '}';
  }
  return out;
}

}  // namespace brainyard::game
