// The golden frames are the output of `protoc --encode` for the text beside each, after a length.
#include "core/load/json.hpp"
#include "tests/unit/proto/outputs.hpp"

namespace brainyard::test {
namespace {

std::string protobuf_as_json(std::string_view frame) {
  return frame_of(Encoding::kJson, request_of(frame, Encoding::kProtobuf));
}

void expect_golden_request(std::string_view hex, std::string_view json) {
  EXPECT_EQ(protobuf_request(request_of(json)), from_hex(hex));
  EXPECT_EQ(protobuf_as_json(from_hex(hex).substr(4)), json);
}

// A length-delimited field of under 128 bytes.
std::string wrapped(int field, const std::string& body) {
  return std::string{static_cast<char>(field << 3 | 2), static_cast<char>(body.size())} + body;
}

// Tick 0 of world "w", whose names are "a" and "b". They come last, which no stock encoder would do.
std::string tick_changing(const std::string& changes) {
  return wrapped(5, wrapped(5, changes + wrapped(1, "a") + wrapped(1, "b"))) + wrapped(2, "w");
}

TEST(Protobuf, RequestsMatchGoldenFrames) {
  // world: "forest" open { seed: 42 fresh: true }
  expect_golden_request("0000000e1206666f726573742204082a1801",
                        R"({"op":"open","world":"forest","seed":42,"fresh":true})");
  // ref { integer: 5 } world: "w" tick { tick: 2 time: 0.5 changes {
  //   names: ["wolf", "hp", "dist"] spawn { agent: 300 tree: 0 }
  //   columns { ids: [7, 300] vars { key: 1 floats: [10, 90] } vars { key: 2 numbers: [0.1, 12] } } } }
  expect_golden_request(
      "000000580a02100a1201772a4f080211000000000000e03f2a420a04776f6c660a0268700a04646973741a0508ac0210"
      "004a290a0307ac02120c08011a08000020410000b4421214080212109a9999999999b93f0000000000002840",
      R"({"op":"tick","world":"w","ref":5,"tick":2,"time":0.5,"spawn":[{"agent":300,"tree":"wolf"}],)"
      R"("columns":[{"agents":[7,300],"vars":{"hp":[10,90],"dist":[0.1,12]}}]})");
}

TEST(Protobuf, ReadsEveryKindOfColumn) {
  // world: "w" tick { tick: 1 changes { names: ["a", "b", "c", "d", "unused"] columns { ids: [1, 2]
  //   vars { integers: [-1, 9007199254740993] } vars { key: 1 unsigned_integers: [0, 18446744073709551615] }
  //   vars { key: 2 booleans: [true, false] } vars { key: 3 floats: [1, 2, 3, 4.5] width: 2 } } } }
  const std::string frame = from_hex(
      "000000611201772a5c08012a580a01610a01620a01630a01640a06756e757365644a420a020102120b22090182808080"
      "80808020120f08012a0b00ffffffffffffffffff011206080232020100121608031a100000803f000000400000404000"
      "0090404002");
  EXPECT_EQ(
      protobuf_as_json(frame.substr(4)),
      R"({"op":"tick","world":"w","tick":1,"time":0,"columns":[{"agents":[1,2],"vars":{"a":[-1,9007199254740993],)"
      R"("b":[0,18446744073709551615],"c":[true,false],"d":[[1,2],[3,4.5]]}}]})");
}

TEST(Protobuf, RepliesMatchGoldenFrames) {
  // world: "forest" commands { tick: 3 version: "abc" names: ["", "wander", "move_to", "target"]
  //   agents: [5, 7, 7, 8] actions: [1, 0, 2, 1] ids: [0, 1, 2, 0] argument_counts: [0, 0, 1, 0]
  //   argument_keys: [3] argument_values { integer: 9 } }
  EXPECT_EQ(
      bytes_of(Encoding::kProtobuf, small_output()),
      from_hex(
          "0000004b1206666f726573742a4108031a036162633200320677616e64657232076d6f76655f746f3206746172676574"
          "3a04050707084204010002014a04000102005204000001005a010362021012"));
  // ref { text: "r" } error { code: "bad_tick" message: "no" expected: 2 }
  EXPECT_EQ(
      bytes_of(Encoding::kProtobuf, Reply{Value::string("r"), "", Refusal{RefusalCode::kBadTick, "no", 2}}),
      from_hex("000000170a032a017262100a086261645f7469636b12026e6f1802"));
  // pong {}
  EXPECT_EQ(bytes_of(Encoding::kProtobuf, Reply{}), from_hex("000000025a00"));
}

TEST(Protobuf, TakesUnpackedListsAndFieldsInAnyOrder) {
  const std::string shared_a = wrapped(5, wrapped(2, from_hex("0801")));
  const std::string shared_b = wrapped(5, from_hex("0801"));
  const std::string set = wrapped(8, wrapped(2, "") + from_hex("0809"));
  const std::string columns = wrapped(9, wrapped(2, from_hex("1d0000803f"
                                                             "1d00000040")) +
                                             from_hex("0807"
                                                      "0808"));
  EXPECT_EQ(
      protobuf_as_json(tick_changing(shared_a + set + columns + shared_b)),
      R"({"op":"tick","world":"w","tick":0,"time":0,"shared":{"a":true,"b":null},"set":[{"agent":9,"vars":{"a":null}}],)"
      R"("columns":[{"agents":[7,8],"vars":{"a":[1,2]}}]})");
}

TEST(Protobuf, TakesEmptyPackedListsBesideAFullOne) {
  const std::string empty = wrapped(2, "") + wrapped(3, "") + wrapped(5, "") + wrapped(6, "");
  const std::string full = wrapped(4, from_hex("0204"));
  for (const std::string& lists : {empty + full, full + empty}) {
    EXPECT_EQ(
        protobuf_as_json(
            tick_changing(wrapped(2, "") + wrapped(9, wrapped(1, "\x07\x08") + wrapped(2, lists)))),
        R"({"op":"tick","world":"w","tick":0,"time":0,"columns":[{"agents":[7,8],"vars":{"a":[1,2]}}]})");
  }
}

// The decoders remember the last map's keys at each depth.
TEST(Protobuf, AMapReadsAlikeWhateverMapCameBeforeIt) {
  for (const char* key : {"a", "b", "7"}) Value::lasting_string(key);
  const std::vector<std::string> maps = {R"({"a":1,"b":18446744073709551615})",
                                         R"({"a":null,"b":{"a":{"x":1,"y":2},"b":{"a":{"a":{"a":1}}}}})",
                                         R"({"a":"long)" + std::string(200, 'g') + R"(","b":[1,2]})",
                                         R"({"a":1})",
                                         R"({"a":1,"b":2,"x":3})",
                                         R"({"7":1,"a":2})",
                                         R"({"x":1,"y":2})",
                                         R"({"x":1,"y":"far"})",
                                         "{}"};
  for (const std::string& before : maps) {
    for (const std::string& map : maps) {
      Request request{.op = Op::kTick, .world = "w", .tick = 1};
      for (const std::string* data : {&before, &map, &map})
        request.changes.events.push_back(
            {.name = request.changes.names.intern("hit"), .data = parse_json_value(*data)});
      for (const Encoding encoding : kEncodings) {
        const Request read = request_of(frame_of(encoding, request), encoding);
        ASSERT_EQ(read.changes.events.size(), 3U);
        EXPECT_EQ(to_json(read.changes.events[0].data), before);
        EXPECT_EQ(to_json(read.changes.events[1].data), map);
        EXPECT_EQ(to_json(read.changes.events[2].data), map);
      }
    }
  }
}

TEST(Protobuf, ReadsAnyNanAsAPlainNumber) {
  // These bits would otherwise be taken for a pointer to a string.
  const std::string column = wrapped(2, wrapped(2, from_hex("080000000000fc7f")));
  const Request request =
      request_of(tick_changing(wrapped(9, from_hex("0801") + column)), Encoding::kProtobuf);
  EXPECT_EQ(request.changes.columns.at(0).columns.at(0).values.at(0).bits(), Value::kNanBits);
}

TEST(Protobuf, NamesTheMessageAndFieldThatIsWrong) {
  const auto column = [](std::string_view hex) {
    return tick_changing(wrapped(9, from_hex("0801") + wrapped(2, from_hex(hex))));
  };
  const auto map = [](std::string_view hex) {
    return tick_changing(wrapped(5, wrapped(2, wrapped(7, from_hex(hex)))));
  };
  const std::pair<std::string, std::string> cases[] = {
      {"", "Request: it has no op"},
      {from_hex("5a005a00"), "Request, field 11: a request has only one op"},
      {from_hex("5a007801"), "unknown field 15 in Request"},
      {from_hex("5a020801"), "unknown field 1 in Ping"},
      {from_hex("5801"), "Request, field 11: it has the wrong wire type"},
      {from_hex("5a05"), "Request, field 11: it is cut short"},
      {from_hex("5b"), "Request: it is not valid Protobuf"},
      {from_hex("1201ff4200"), "Request, field 2: its text is not valid UTF-8"},
      {from_hex("1201775a00"), "Request: ping takes no \"world\""},
      {from_hex("4200"), "world: expected a name"},
      {tick_changing(wrapped(3, from_hex("3801"))), "unknown field 7 in Spawn"},
      {tick_changing(wrapped(3, from_hex("0807"))), "Spawn: agent 7 needs either \"tree\" or \"brain\""},
      {tick_changing(wrapped(3, from_hex("1002"))),
       "Changes: the name 2 is used, but \"names\" has a length of 2"},
      {tick_changing(wrapped(3, from_hex("108080808010"))),
       "Spawn, field 2: its number does not fit 32 bits"},
      {tick_changing(wrapped(4, from_hex("3800"))), "Control, field 7: \"every\" must be at least 1"},
      {tick_changing(wrapped(1, "a")), "Changes, field 1: \"names\" lists \"a\" twice"},
      {column("1203000000"), "Column, field 2: its length is not that of whole numbers"},
      {column("20013001"), "Column, field 6: only one list may hold items"},
      {column("20014002"), "Column: 1 items do not make lists of width 2"},
      {column("20012001"), "columns[0]: the column \"a\" has a length of 2"},
      {map("0a021002"), "ValueMap: \"keys\" has a length of 1, but \"values\" has 0"},
      {map("0a001200"), "ValueMap, field 1: a key must be text or an integer"},
  };
  for (const auto& [frame, message] : cases) {
    const std::string verdict = verdict_on(frame, Encoding::kProtobuf);
    EXPECT_TRUE(verdict.starts_with("bad_message: " + message)) << verdict << "\nwanted: " << message;
  }
}

TEST(Protobuf, KeepsTheRefAndWorldOfARefusedRequest) {
  Request request;
  EXPECT_TRUE(decode_request(Encoding::kProtobuf,
                             from_hex("7801"
                                      "0a02100a"
                                      "120177"
                                      "2a7f"),
                             {}, request));
  EXPECT_EQ(request.ref, Value::integer(5));
  EXPECT_EQ(request.world, "w");
}

}  // namespace
}  // namespace brainyard::test
