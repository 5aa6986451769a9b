#include "tests/support/notation.hpp"

#include <cctype>
#include <stdexcept>
#include <vector>

#include "core/value/text.hpp"

namespace brainyard::test {
namespace {

class NotationReader {
 public:
  explicit NotationReader(std::string_view text) : text_(text), rest_(text) {}

  Value value() {
    if (take("{")) return map();
    if (take("[")) return list_until("]", [this] { return value(); });
    if (next_is_quote()) return quoted();
    const std::string_view token = word("+-");
    if (token == "null") return {};
    if (token == "true" || token == "false") return Value::boolean(token == "true");
    std::optional<Value> number = parse_number(token);
    if (!number) expected("a value");
    return *number;
  }

  Value node() {
    const std::string_view name = word("");
    const bool command = std::islower(static_cast<unsigned char>(name.front())) != 0;
    const bool awaited = command && take("!");
    Value args = take("{") ? map() : Value::map({});
    if (command) args = args.with_field(Value::string("action"), Value::string(name));
    if (awaited) args = args.with_field(Value::string("await"), Value::boolean(true));

    std::vector<MapEntry> fields = {{Value::string("id"), Value::integer(++last_id_)},
                                    {Value::string("name"), Value::string(command ? "Command" : name)},
                                    {Value::string("args"), args}};
    if (take("(")) {
      fields.push_back({Value::string("input"), slots()});
      if (take("->")) fields.push_back({Value::string("output"), slots()});
      require(")");
    }
    if (take("[")) fields.push_back({Value::string("children"), list_until("]", [this] { return node(); })});
    return Value::map(std::move(fields));
  }

  void finish() {
    skip_space();
    if (!rest_.empty()) expected("the end");
  }

 private:
  [[noreturn]] void expected(std::string_view what) const {
    throw std::invalid_argument("expected " + std::string(what) + " at offset " +
                                std::to_string(text_.size() - rest_.size()) + " of " + std::string(text_));
  }
  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }
  bool next_is(std::string_view token) {
    skip_space();
    return rest_.starts_with(token);
  }
  bool next_is_quote() { return next_is("\"") || next_is("'"); }
  bool take(std::string_view token) {
    if (!next_is(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  void require(std::string_view token) {
    if (!take(token)) expected(token);
  }

  std::string_view word(std::string_view other_characters) {
    skip_space();
    std::size_t size = 0;
    for (const char c : rest_) {
      const auto byte = static_cast<unsigned char>(c);
      const bool in_name = std::isalnum(byte) || byte >= 0x80 || c == '_' || c == '.';
      if (!in_name && other_characters.find(c) == std::string_view::npos) break;
      ++size;
    }
    if (size == 0) expected("a word");
    const std::string_view found = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return found;
  }

  Value quoted() {
    static constexpr std::string_view kEscapes = "nrt0\\/'\"";
    static constexpr char kEscaped[] = "\n\r\t\0\\/'\"";
    std::string text;
    std::size_t at = 1;
    for (; at < rest_.size() && rest_[at] != rest_.front(); ++at) {
      if (rest_[at] != '\\' || at + 1 == rest_.size()) {
        text += rest_[at];
        continue;
      }
      const std::size_t escape = kEscapes.find(rest_[++at]);
      if (escape == std::string_view::npos) expected("a one-letter escape");
      text += kEscaped[escape];
    }
    if (at == rest_.size()) expected("a closing quote");
    rest_.remove_prefix(at + 1);
    return Value::string(text);
  }

  template <class ReadItem>
  Value list_until(std::string_view closer, ReadItem read_item) {
    std::vector<Value> items;
    while (!take(closer)) {
      if (!items.empty()) require(",");
      items.push_back(read_item());
    }
    return Value::list(std::move(items));
  }

  Value map() {
    std::vector<MapEntry> entries;
    while (!take("}")) {
      if (!entries.empty()) require(",");
      Value key = next_is_quote() ? quoted() : Value::string(word("-"));
      require(":");
      entries.push_back({std::move(key), value()});
    }
    return Value::map(std::move(entries));
  }

  Value slots() {
    std::vector<Value> names;
    while (!next_is("->") && !next_is(")")) {
      if (!names.empty()) require(",");
      const std::string_view name = word("");
      names.push_back(Value::string(name == "_" ? "" : name));
    }
    return Value::list(std::move(names));
  }

  std::string_view text_;
  std::string_view rest_;
  std::int64_t last_id_ = 0;
};

}  // namespace

Value value_of(std::string_view text) {
  NotationReader reader(text);
  Value value = reader.value();
  reader.finish();
  return value;
}

std::string tree_file(std::string_view notation) {
  NotationReader reader(notation);
  const Value root = reader.node();
  reader.finish();
  return "{\"root\":" + to_json(root) + "}";
}

}  // namespace brainyard::test
