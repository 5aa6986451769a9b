#include "core/load/decode_text.hpp"

#include <rapidjson/encodedstream.h>

#include <algorithm>

#include "core/value/json_writer.hpp"
#include "core/value/utf8.hpp"

namespace brainyard {
namespace {

// RapidJSON reads zeros past the end. Counting them tells a zero in the file from its end.
struct CountedBytes : rapidjson::MemoryStream {
  explicit CountedBytes(std::string_view bytes) : MemoryStream(bytes.data(), bytes.size()) {}
  Ch Take() { return ++taken, MemoryStream::Take(); }

  std::size_t taken = 0;
};

using AnyUtf = rapidjson::AutoUTF<unsigned>;
using AnyUtfReader = rapidjson::AutoUTFInputStream<unsigned, CountedBytes>;

}  // namespace

std::optional<std::string> decode_text(std::string_view bytes, std::string_view file,
                                       Diagnostics& diagnostics) {
  constexpr std::size_t kUnitBytes[] = {1, 2, 2, 4, 4};
  CountedBytes source(bytes);
  AnyUtfReader reader(source);
  std::string text;
  bool valid = true;
  for (unsigned code = 0; source.taken <= bytes.size() && (valid = AnyUtf::Decode(reader, &code));) {
    // Some tools add a byte-order mark to a file that has one.
    if (code != 0xFEFF || !text.empty()) append_code_point(text, code);
  }
  // The reader is always one whole unit ahead.
  if (valid && source.taken == bytes.size() + kUnitBytes[reader.GetType()]) return text;

  LineCounter counter(text);
  counter.advance_to(text.size());
  diagnostics.push_back({.position = {std::string(file), counter.line(), counter.column()},
                         .message = "the text is not valid UTF-8 or UTF-16 here; save the file as UTF-8"});
  return std::nullopt;
}

std::string_view encoding_name(std::string_view bytes) {
  constexpr std::string_view kNames[] = {"utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be"};
  CountedBytes source(bytes);
  return kNames[AnyUtfReader(source).GetType()];
}

bool has_byte_order_mark(std::string_view bytes) {
  CountedBytes source(bytes);
  return AnyUtfReader(source).HasBOM();
}

std::string encode_like(std::string_view bytes, std::string_view text) {
  CountedBytes source(bytes);
  const AnyUtfReader original(source);
  std::string encoded;
  JsonOutput output{encoded};
  rapidjson::AutoUTFOutputStream<unsigned, JsonOutput> writer(output, original.GetType(), original.HasBOM());
  rapidjson::MemoryStream utf8(text.data(), text.size());
  while (utf8.Tell() < text.size()) rapidjson::Transcoder<rapidjson::UTF8<>, AnyUtf>::Transcode(utf8, writer);
  return encoded;
}

void LineCounter::advance_to(std::size_t offset) {
  for (offset = std::min(offset, text_.size()); offset_ < offset; ++offset_) {
    const char c = text_[offset_];
    if (c == '\n' || (c == '\r' && !text_.substr(offset_).starts_with("\r\n"))) {
      ++line_;
      column_ = 1;
    } else if (starts_character(c)) {
      ++column_;
    }
  }
}

}  // namespace brainyard
