#include "core/load/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "core/load/decode_text.hpp"
#include "core/value/json_writer.hpp"

// After json_writer.hpp, which takes in their stack with the attribute that it needs.
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

namespace brainyard {
namespace {

using JsonReader = rapidjson::GenericReader<rapidjson::UTF8<>, rapidjson::UTF8<>, JsonAllocator>;

// RapidJSON calls this after each scalar and before each bracket, which is how places are found.
class JsonBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonBuilder> {
 public:
  JsonBuilder(std::string_view text, const rapidjson::MemoryStream& stream, std::size_t max_depth)
      : text_(text), stream_(stream), counter_(text), max_depth_(max_depth), open_(1) {}

  bool Null() { return add_scalar(Value(), stream_.Tell() - 4); }
  bool Bool(bool truth) { return add_scalar(Value::boolean(truth), stream_.Tell() - (truth ? 4 : 5)); }
  // Its own conversion misrounds, so numbers come as text.
  bool RawNumber(const char*, rapidjson::SizeType, bool) {
    const std::size_t start = text_.find_last_not_of("0123456789+-.eE", stream_.Tell() - 1) + 1;
    std::optional<Value> number = parse_number(text_.substr(start, stream_.Tell() - start));
    return number ? add_scalar(std::move(*number), start) : refuse("this number is too large", start);
  }
  bool String(const char* data, rapidjson::SizeType size, bool) {
    return is_whole({data, size}) && add_scalar(Value::string({data, size}), opening_quote());
  }
  bool Key(const char* data, rapidjson::SizeType size, bool) {
    key_ = Value::string({data, size});
    return is_whole({data, size});
  }
  bool StartObject() { return open(Json::Kind::kObject); }
  bool StartArray() { return open(Json::Kind::kList); }
  bool EndObject(rapidjson::SizeType) { return close(); }
  bool EndArray(rapidjson::SizeType) { return close(); }

  Json take_root() { return std::move(open_.front().items.front()); }
  const std::string& refusal() const { return refusal_; }
  std::size_t refusal_offset() const { return refusal_offset_; }

 private:
  Json start(Json::Kind kind, std::size_t offset) {
    counter_.advance_to(offset);
    return {.kind = kind, .line = counter_.line(), .column = counter_.column(), .key = std::move(key_)};
  }
  bool add_scalar(Value value, std::size_t offset) {
    open_.back().items.emplace_back(start(Json::Kind::kScalar, offset)).scalar = std::move(value);
    return true;
  }
  bool open(Json::Kind kind) {
    if (open_.size() > max_depth_) {
      return refuse(fmt::format("lists and objects are nested past the limit of {} levels", max_depth_),
                    stream_.Tell());
    }
    open_.push_back(start(kind, stream_.Tell()));
    return true;
  }
  bool close() {
    open_[open_.size() - 2].items.push_back(std::move(open_.back()));
    open_.pop_back();
    return true;
  }
  // Inside a string, every quote follows a backslash.
  std::size_t opening_quote() const {
    std::size_t at = text_.rfind('"', stream_.Tell() - 2);
    while (at > 0 && text_[at - 1] == '\\') at = text_.rfind('"', at - 1);
    return at;
  }
  bool is_whole(std::string_view string) {
    return is_valid_utf8(string) || refuse("a \\u escape here is half of a character", opening_quote());
  }
  bool refuse(std::string why, std::size_t offset) {
    refusal_ = std::move(why);
    refusal_offset_ = offset;
    return false;
  }

  std::string_view text_;
  const rapidjson::MemoryStream& stream_;
  LineCounter counter_;
  std::size_t max_depth_;
  std::vector<Json> open_;  // The first holds the root.
  Value key_;
  std::string refusal_;
  std::size_t refusal_offset_ = 0;
};

std::string_view explain_syntax_error(rapidjson::ParseErrorCode code, std::string_view rest) {
  if (rest.empty() && code != rapidjson::kParseErrorDocumentEmpty) return "the file ends too soon";
  if (rest.starts_with("```")) return "remove this Markdown fence";
  if (rest.starts_with("NaN") || rest.starts_with("Infinity")) return "a number must be finite";
  if (rest.starts_with("<<<<<<<")) return "the file holds an unresolved merge conflict";
  if (rest.starts_with('\'') || rest.starts_with("“") || rest.starts_with("”")) {
    return "text needs straight double quotes";
  }
  if (rest.starts_with("，") || rest.starts_with("："))
    return "this punctuation is full-width; type it in ASCII";
  if (rest.starts_with("\xC2\xA0") || rest.starts_with("\xE3\x80\x80")) {
    return "this is a non-breaking or full-width space; type a plain one";
  }
  switch (code) {
    case rapidjson::kParseErrorDocumentEmpty:
      return rest.empty() ? "the file is empty" : "expected a value";
    case rapidjson::kParseErrorDocumentRootNotSingular:
      return "there is more text after the end of the document";
    case rapidjson::kParseErrorObjectMissName:
      return "expected a name in double quotes";
    case rapidjson::kParseErrorObjectMissColon:
      return "expected ':' after the name";
    case rapidjson::kParseErrorObjectMissCommaOrCurlyBracket:
      return "expected ',' or '}' before this";
    case rapidjson::kParseErrorArrayMissCommaOrSquareBracket:
      return "expected ',' or ']' before this";
    case rapidjson::kParseErrorStringUnicodeEscapeInvalidHex:
    case rapidjson::kParseErrorStringUnicodeSurrogateInvalid:
      return "this \\u escape is not a character";
    case rapidjson::kParseErrorStringEscapeInvalid:
    case rapidjson::kParseErrorStringInvalidEncoding:
    case rapidjson::kParseErrorStringMissQuotationMark:
      return rest.starts_with('\\') ? "unknown escape; write a backslash as \\\\"
                                    : "a string lacks its closing quote, or holds a raw tab or line break";
    case rapidjson::kParseErrorNumberTooBig:
      return "this number is too large";
    case rapidjson::kParseErrorNumberMissFraction:
    case rapidjson::kParseErrorNumberMissExponent:
      return "expected a digit";
    default:
      return "expected a value: text in double quotes, a number, true, false, null, a list or an object";
  }
}

using PrettyJsonWriter =
    rapidjson::PrettyWriter<JsonOutput, rapidjson::UTF8<>, rapidjson::UTF8<>, JsonAllocator>;

void write_pretty_json(PrettyJsonWriter& writer, std::string& out, const Json& json) {
  const auto is_scalar = [](const Json& item) { return item.kind == Json::Kind::kScalar; };
  if (is_scalar(json)) {
    begin_json_scalar(writer);
    return append_json(out, json.scalar);
  }
  json.is_list() ? writer.StartArray() : writer.StartObject();
  if (json.is_list() && std::all_of(json.items.begin(), json.items.end(), is_scalar))
    writer.SetFormatOptions(rapidjson::kFormatSingleLineArray);
  for (const Json& item : json.items) {
    if (json.is_object()) write_pretty_json(writer, out, Json::string(item.key.as_string()));
    write_pretty_json(writer, out, item);
  }
  json.is_list() ? writer.EndArray() : writer.EndObject();
  writer.SetFormatOptions(rapidjson::kFormatDefault);
}

}  // namespace

Json Json::from_value(const Value& value, std::uint32_t line, std::uint32_t column) {
  const Kind kind = value.is_list() ? Kind::kList : value.is_map() ? Kind::kObject : Kind::kScalar;
  Json json{.kind = kind, .line = line, .column = column};
  if (kind == Kind::kScalar) json.scalar = value;
  for (const Value& item : value.as_list()) json.items.push_back(from_value(item, line, column));
  for (const MapEntry& entry : value.as_map())
    json.add(to_text(entry.key), from_value(entry.value, line, column));
  return json;
}

const Json& Json::operator[](std::string_view name) const {
  static const Json absent;
  if (!is_object()) return absent;
  const auto member = std::find_if(items.rbegin(), items.rend(),
                                   [&](const Json& item) { return item.key.as_string() == name; });
  return member == items.rend() ? absent : *member;
}

void Json::add(std::string_view name, Json value) {
  value.key = Value::string(name);
  items.push_back(std::move(value));
}

Value Json::to_value() const {
  if (is_list()) {
    std::vector<Value> values;
    values.reserve(items.size());
    for (const Json& item : items) values.push_back(item.to_value());
    return Value::list(std::move(values));
  }
  if (!is_object()) return scalar;
  std::vector<MapEntry> entries;
  entries.reserve(items.size());
  for (const Json& item : items) entries.push_back({item.key.as_key(), item.to_value()});
  return Value::map(std::move(entries));
}

std::optional<Json> parse_json(std::string_view bytes, std::string_view file, Diagnostics& diagnostics,
                               std::size_t max_depth) {
  const std::optional<std::string> decoded = decode_text(bytes, file, diagnostics);
  if (!decoded) return std::nullopt;
  const std::string_view text = *decoded;

  constexpr unsigned kFlags = rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag |
                              rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag;
  rapidjson::MemoryStream stream(text.data(), text.size());
  JsonBuilder builder(text, stream, max_depth);
  rapidjson::ParseResult result = JsonReader().Parse<kFlags>(stream, builder);
  // RapidJSON takes a zero byte for the end.
  if (!result.IsError() && stream.Tell() < text.size()) {
    result.Set(rapidjson::kParseErrorDocumentRootNotSingular, stream.Tell());
  }
  if (!result.IsError()) return builder.take_root();

  const bool refused = !builder.refusal().empty();
  const std::size_t offset = std::min(refused ? builder.refusal_offset() : result.Offset(), text.size());
  LineCounter counter(text);
  counter.advance_to(offset);
  diagnostics.push_back(
      {.position = {std::string(file), counter.line(), counter.column()},
       .message = refused ? builder.refusal()
                          : fmt::format("invalid JSON: {}",
                                        explain_syntax_error(result.Code(), text.substr(offset)))});
  return std::nullopt;
}

std::optional<Value> parse_json_value(std::string_view bytes, std::string_view file,
                                      Diagnostics& diagnostics) {
  const std::optional<Json> json = parse_json(bytes, file, diagnostics);
  return json ? std::optional(json->to_value()) : std::nullopt;
}

Value parse_json_value(std::string_view text) {
  Diagnostics diagnostics;
  std::optional<Value> value = parse_json_value(text, "text", diagnostics);
  if (!value) throw std::invalid_argument(to_string(diagnostics.front()));
  return std::move(*value);
}

std::string to_pretty_json(const Json& json) {
  std::string out;
  JsonOutput output{out};
  PrettyJsonWriter writer(output);
  writer.SetIndent(' ', 2);
  write_pretty_json(writer, out, json);
  return out + '\n';
}

}  // namespace brainyard
