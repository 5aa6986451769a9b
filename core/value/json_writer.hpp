// Writes JSON straight into text, through RapidJSON's writer.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/value/text.hpp"

// RapidJSON 1.1 adds to a null pointer to find that its stack needs allocating.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/prettywriter.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

namespace brainyard {

// A string as one of RapidJSON's output streams.
struct JsonOutput {
  using Ch = char;
  void Put(char c) { text += c; }
  void Flush() {}

  std::string& text;
};

// A type of our own, so that the linker cannot swap in a stack compiled without the pragma above.
struct JsonAllocator : rapidjson::CrtAllocator {};

// Lets `writer` put the comma or colon before a key or scalar that the caller then appends itself. RapidJSON
// spells some doubles and control characters otherwise than the released text does.
void begin_json_scalar(auto& writer) { writer.RawValue("", 0, rapidjson::kStringType); }

class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_{out} {}
  JsonWriter(const JsonWriter&) = delete;

  static std::string text_of(const auto& content) {
    std::string text;
    JsonWriter(text).write(content);
    return text;
  }

  // `content` is anything that write() takes.
  void field(std::string_view name, const auto& content) {
    writer_.Key(name.data(), static_cast<rapidjson::SizeType>(name.size()));
    write(content);
  }

  // A list with an object for each item, from fill(writer, item); or with the items themselves.
  void list(std::string_view name, const auto& items, const auto&... fill) {
    writer_.Key(name.data(), static_cast<rapidjson::SizeType>(name.size()));
    writer_.StartArray();
    for (const auto& item : items) write(item, fill...);
    writer_.EndArray();
  }

  void write(std::string_view text);
  void write(const Value& value);
  void write(std::same_as<bool> auto truth) { writer_.Bool(truth); }
  void write(std::uint64_t count) { writer_.Uint64(count); }
  // An object, whose fields `fill` gives.
  void write(const std::invocable<JsonWriter&> auto& fill) {
    writer_.StartObject();
    fill(*this);
    writer_.EndObject();
  }

 private:
  void write(const auto& item, const auto& fill) {
    write([&](JsonWriter& inner) { fill(inner, item); });
  }

  JsonOutput out_;
  rapidjson::Writer<JsonOutput, rapidjson::UTF8<>, rapidjson::UTF8<>, JsonAllocator> writer_{out_};
};

}  // namespace brainyard
