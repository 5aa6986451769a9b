// Writes a JSON object straight into text. For answers that are asked for many times a second, where building
// a Value first would cost several times as much.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include "core/value/text.hpp"

namespace brainyard::console {

class JsonWriter {
 public:
  // `fill` gets a writer, and gives it the object's fields.
  template <class Fill>
  static std::string text_of(Fill fill) {
    JsonWriter writer;
    writer.write(fill);
    return std::move(writer.text_);
  }

  // `name` must need no escapes. `content` is text, a Value, a truth, a count, or a `fill` for an object.
  template <class Content>
  void field(std::string_view name, const Content& content) {
    begin_field(name);
    write(content);
  }

  // A list with an object for each item, from fill(writer, item); or with the items themselves.
  template <class Items, class... Fill>
  void list(std::string_view name, const Items& items, Fill... fill) {
    begin_field(name);
    text_ += '[';
    for (const auto& item : items) {
      if (text_.back() != '[') text_ += ',';
      write(item, fill...);
    }
    text_ += ']';
  }

 private:
  void begin_field(std::string_view name) {
    text_.append(text_.back() == '{' ? "\"" : ",\"").append(name).append("\":");
  }

  void write(std::string_view text) { append_json_string(text_, text); }
  void write(const Value& value) { append_json(text_, value); }
  void write(std::same_as<bool> auto truth) { text_ += truth ? "true" : "false"; }
  void write(std::uint64_t count) { text_ += std::to_string(count); }
  void write(const std::invocable<JsonWriter&> auto& fill) {
    text_ += '{';
    fill(*this);
    text_ += '}';
  }
  template <class Item, class Fill>
  void write(const Item& item, Fill fill) {
    write([&](JsonWriter& inner) { fill(inner, item); });
  }

  std::string text_;
};

}  // namespace brainyard::console
