// A frame may take eight times the frame limit once it is decoded.
#include <fmt/core.h>

#include <functional>

#include "tests/unit/proto/wire_helpers.hpp"

namespace brainyard::test {
namespace {

// A budget of 512 KiB. The decoders leave the frame's own size to FrameReader.
constexpr WireLimits kSmallFrames{.frame_bytes = 64 << 10};

// Fills the changes with `count` of something that is far larger in memory than on the wire.
struct Swelling {
  std::string_view name;
  std::size_t too_many;
  std::function<void(TickInput&, std::size_t count)> fill;
};

ColumnBlock block_of(const Value& value, std::size_t count) {
  return {std::vector<AgentId>(count), {{0, std::vector<Value>(count, value)}}};
}

Swelling in_an_event(std::string_view name, std::size_t too_many, const Value& item) {
  return {name, too_many, [item](TickInput& changes, std::size_t count) {
            changes.events.push_back({.data = Value::list(std::vector<Value>(count, item))});
          }};
}

TEST(DecodeBudget, RefusesEachWayForASmallFrameToSwell) {
  const Value empty = Value::list({});
  const Swelling swellings[] = {
      {"controls", 13500, [](TickInput& changes, std::size_t count) { changes.control.resize(count); }},
      {"blocks", 11300, [](TickInput& changes, std::size_t count) { changes.columns.resize(count); }},
      {"lists in a column", 9700,
       [](TickInput& changes, std::size_t count) {
         changes.columns.push_back(block_of(Value::list({Value::integer(0)}), count));
       }},
      in_an_event("lists", 13500, empty),
      in_an_event("strings", 13500, Value::string("")),
      in_an_event("maps", 13500, Value::map({})),
  };
  for (const Swelling& swelling : swellings) {
    for (const std::size_t count : {swelling.too_many, swelling.too_many / 100}) {
      Request request{.op = Op::kUpdate, .ref = Value::integer(5), .world = "w"};
      request.changes.names.intern("k");
      swelling.fill(request.changes, count);
      for (const Encoding encoding : kEncodings) {
        SCOPED_TRACE(fmt::format("{} {} in encoding {}", count, swelling.name, static_cast<int>(encoding)));
        Request decoded;
        const auto refusal = decode_request(encoding, frame_of(encoding, request), kSmallFrames, decoded);
        EXPECT_EQ(decoded.ref, request.ref);
        ASSERT_EQ(refusal.has_value(), count == swelling.too_many);
        if (refusal) {
          EXPECT_EQ(refusal->code, RefusalCode::kLimit);
          EXPECT_NE(refusal->message.find("524288 bytes that the limit frame_bytes"), std::string::npos);
        } else {
          EXPECT_GE(decoded.least_bytes, (64 << 10) / 100);
        }
      }
    }
  }
}

TEST(DecodeBudget, AllowsAFullFrameOfTheSmallestNumbers) {
  Request request{.op = Op::kUpdate, .world = "w"};
  request.changes.columns.push_back({std::vector<AgentId>((64 << 10) - 100)});
  const std::string frame = frame_of(Encoding::kProtobuf, request);
  ASSERT_NEAR(frame.size(), 64 << 10, 100);
  EXPECT_FALSE(decode_request(Encoding::kProtobuf, frame, kSmallFrames, request));
}

}  // namespace
}  // namespace brainyard::test
