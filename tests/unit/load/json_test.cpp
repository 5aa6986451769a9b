#include "core/load/json.hpp"

#include <gtest/gtest.h>

#include "core/load/decode_text.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

std::string json_error(std::string_view bytes) {
  Diagnostics diagnostics;
  EXPECT_FALSE(parse_json(bytes, "f", diagnostics));
  return diagnostics.size() == 1 ? to_string(diagnostics[0]) : "not exactly one error";
}

std::string as_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    const char high = static_cast<char>(unit >> 8), low = static_cast<char>(unit);
    bytes += {big_endian ? high : low, big_endian ? low : high};
  }
  return bytes;
}

TEST(DecodeText, EveryUnicodeFormReadsAlike) {
  for (const std::string& bytes :
       {std::string("\uFEFF{\"狼🐺"), as_utf16(u"\uFEFF{\"狼🐺", false), as_utf16(u"\uFEFF{\"狼🐺", true),
        as_utf16(u"{\"狼🐺", false), as_utf16(u"{\"狼🐺", true)}) {
    Diagnostics diagnostics;
    EXPECT_EQ(decode_text(bytes, "f", diagnostics), "{\"狼🐺");
  }
}

TEST(DecodeText, ACodePageIsRefusedAtItsFirstByte) {
  EXPECT_EQ(json_error("{\r\n\"狼\": \"\xC0\xC7\"}"),
            "f:2:7: error: the text is not valid UTF-8 or UTF-16 here; save the file as UTF-8");
  EXPECT_TRUE(json_error(as_utf16(u"\uFEFF[1]", false) + "x").starts_with("f:1:4: error: the text is not"));
}

TEST(Json, CommentsAndTrailingCommasAreAllowed) {
  EXPECT_EQ(
      to_json(parse_json_value("// a\n{/* b **/\"x\": [1, \"//\", ], // c\n \"y\": {\"z\": null,},} // d")),
      R"({"x":[1,"//"],"y":{"z":null}})");
}

TEST(Json, EveryValueKnowsItsLineAndCharacter) {
  Diagnostics diagnostics;
  const Json json =
      *parse_json("{\"狼\": \"a\\\"b\\\\\",\r\n \"n\": -1.5e3, \"l\": [false, \"\"]}", "f", diagnostics);
  const auto place = [](const Json& value) { return std::pair<int, int>(value.line, value.column); };
  EXPECT_EQ(place(json["狼"]), std::pair(1, 7));
  EXPECT_EQ(place(json["n"]), std::pair(2, 7));
  EXPECT_EQ(place(json["l"]), std::pair(2, 20));
  EXPECT_EQ(place(json["l"].items[0]), std::pair(2, 21));
  EXPECT_EQ(place(json["l"].items[1]), std::pair(2, 28));
}

TEST(Json, AwkwardNumbersBecomeTheNearestDouble) {
  EXPECT_EQ(parse_json_value("0.9868011474609375").as_number(), 0.9868011474609375);
  EXPECT_EQ(parse_json_value("0e100").as_number(), 0);
  EXPECT_EQ(parse_json_value("1234567890123456789012345678901234567890e-336").as_number(),
            1234567890123456789012345678901234567890e-336);
  EXPECT_EQ(parse_json_value("1.5e-99999999999").as_number(), 0);
  EXPECT_EQ(to_json(parse_json_value("[18446744073709551615]")), "[18446744073709551615]");
  EXPECT_EQ(json_error("[9e308]"), "f:1:2: error: this number is too large");
}

TEST(Json, SyntaxErrorsNameTheirPlaceAndCause) {
  EXPECT_EQ(json_error("{\"a\": 1\n \"b\": 2}"),
            "f:2:2: error: invalid JSON: expected ',' or '}' before this");
  EXPECT_EQ(json_error("{\"a\": [1"), "f:1:9: error: invalid JSON: the file ends too soon");
  EXPECT_EQ(json_error("[NaN]"), "f:1:2: error: invalid JSON: a number must be finite");
  EXPECT_EQ(json_error(" "), "f:1:2: error: invalid JSON: the file is empty");
  EXPECT_EQ(json_error("{'a': 1}"), "f:1:2: error: invalid JSON: text needs straight double quotes");
  EXPECT_EQ(json_error("[1，2]"),
            "f:1:3: error: invalid JSON: this punctuation is full-width; type it in ASCII");
  EXPECT_EQ(json_error(R"(["a\d"])"),
            R"(f:1:4: error: invalid JSON: unknown escape; write a backslash as \\)");
  EXPECT_EQ(json_error(R"(["\udc00"])"), R"(f:1:2: error: a \u escape here is half of a character)");
  EXPECT_EQ(json_error(std::string_view("[1]\0x", 5)),
            "f:1:4: error: invalid JSON: there is more text after the end of the document");
}

TEST(Json, DepthIsBoundedWithoutRecursion) {
  EXPECT_EQ(parse_json_value(std::string(256, '[') + std::string(256, ']')).depth(), 256U);
  EXPECT_EQ(json_error(std::string(200000, '[')),
            "f:1:257: error: lists and objects are nested past the limit of 256 levels");
}

TEST(Json, PrettyTextKeepsTheOrderOfMembers) {
  Diagnostics diagnostics;
  EXPECT_EQ(to_pretty_json(*parse_json(R"({"z":[1,2],"a":[{"b":{}}]})", "f", diagnostics)),
            "{\n  \"z\": [1, 2],\n  \"a\": [\n    {\n      \"b\": {}\n    }\n  ]\n}\n");
}

}  // namespace
}  // namespace brainyard
