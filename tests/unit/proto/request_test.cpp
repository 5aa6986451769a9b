// What holds for requests in both encodings.
#include <random>

#include "tests/unit/proto/wire_helpers.hpp"

namespace brainyard::test {
namespace {

constexpr std::string_view kEveryOp[] = {
    kFullTick,
    R"({"op":"hello","v":1,"token":"secret"})",
    R"({"op":"open","world":"w","seed":18446744073709551615,"hz":2.5,"fresh":true})",
    R"({"op":"open","world":"w","epoch":0,"min_tick":4})",
    R"({"op":"update","world":"w","seq":0,"ack":2,"columns":[{"agents":[1],"vars":{"a":["x"]}}]})",
    R"({"op":"tick","world":"w","tick":1,"time":0})",
    R"({"op":"inspect","world":"w","ref":-1.5,"agent":7})",
    R"({"op":"list","world":"w"})",
    R"({"op":"export","world":"w","agents":[7,8]})",
    R"({"op":"close","world":"w"})",
    R"({"op":"ping","ref":0})",
};

TEST(Requests, ComeThroughEitherEncodingUnchangedWhateverWasDecodedBefore) {
  Request reused;
  for (const Encoding encoding : kEncodings) {
    for (const std::string_view earlier : kEveryOp) {
      for (const std::string_view text : kEveryOp) {
        ASSERT_FALSE(decode_request(Encoding::kJson, earlier, {}, reused));
        ASSERT_FALSE(decode_request(encoding, frame_of(encoding, request_of(text)), {}, reused)) << text;
        EXPECT_EQ(frame_of(Encoding::kJson, reused), text);
      }
    }
  }
}

TEST(Requests, ReuseTheMemoryOfTheirColumns) {
  for (const Encoding encoding : kEncodings) {
    const std::string frame = frame_of(encoding, request_of(kFullTick));
    Request request = request_of(frame, encoding);
    request.changes.columns.at(0).ids.reserve(1000);
    request.changes.columns.at(0).columns.at(1).values.reserve(1000);
    ASSERT_FALSE(decode_request(encoding, frame, {}, request));
    EXPECT_GE(request.changes.columns.at(0).ids.capacity(), 1000U);
    EXPECT_GE(request.changes.columns.at(0).columns.at(1).values.capacity(), 1000U);
  }
}

TEST(Requests, KeepNothingOfTheColumnsWhoseMemoryTheyReuse) {
  const Value one = Value::number(1), half = Value::number(0.5), text = Value::string("text");
  const std::vector<std::vector<Value>> columns = {
      {one, one, one}, {half}, {text, one}, {half, one, half, one}, {}};
  for (const Encoding encoding : kEncodings) {
    Request sent{.op = Op::kTick, .world = "w", .tick = 1}, received;
    ColumnBlock& block = sent.changes.columns.emplace_back();
    block.columns.push_back({sent.changes.names.intern("hp"), {}});
    for (const std::vector<Value>& values : columns) {
      block.ids.assign(values.size(), 7);
      block.columns.front().values = values;
      ASSERT_FALSE(decode_request(encoding, frame_of(encoding, sent), {}, received));
      EXPECT_EQ(received.changes.columns.at(0).ids, block.ids);
      EXPECT_EQ(received.changes.columns.at(0).columns.at(0).values, values);
    }
  }
}

TEST(Requests, TakeValuesUpToTheNestingLimit) {
  for (const Encoding encoding : kEncodings) {
    Request request = request_of(kFullTick);
    request.changes.events.at(0).data = nested_maps(32);
    EXPECT_EQ(request_of(frame_of(encoding, request), encoding).changes.events.at(0).data, nested_maps(32));
    request.changes.events.at(0).data = nested_maps(33);
    const std::string verdict = verdict_on(frame_of(encoding, request), encoding);
    EXPECT_TRUE(verdict.starts_with("limit: ") && verdict.ends_with("value_depth (32)")) << verdict;
  }
}

TEST(Requests, AreRefusedWhenCutShort) {
  for (const Encoding encoding : kEncodings) {
    const std::string frame = frame_of(encoding, request_of(kFullTick));
    for (std::size_t size = 0; size < frame.size(); ++size) {
      // In a buffer of just its size, where a sanitizer sees any read past the end.
      const std::vector<char> cut(frame.data(), frame.data() + size);
      EXPECT_TRUE(verdict_on({cut.data(), size}, encoding).starts_with("bad_message: ")) << size;
    }
  }
}

TEST(Requests, WithDamagedBytesAreRefusedOrElseWhole) {
  std::mt19937 random(7);
  for (const Encoding encoding : kEncodings) {
    const std::string original = frame_of(encoding, request_of(kFullTick));
    Request request;
    int accepted = 0;
    for (int round = 0; round < 2000; ++round) {
      std::vector<char> bytes(original.begin(), original.end());
      bytes[random() % bytes.size()] =
          round % 2 ? static_cast<char>(random()) : bytes[random() % bytes.size()];
      const std::string_view frame(bytes.data(), bytes.size());
      if (decode_request(encoding, frame, {}, request)) continue;
      ++accepted;
      // Writing it as JSON follows every name index and range.
      EXPECT_EQ(verdict_on(frame_of(Encoding::kJson, request)), "accepted") << round;
    }
    EXPECT_GT(accepted, 100);
  }
}

}  // namespace
}  // namespace brainyard::test
