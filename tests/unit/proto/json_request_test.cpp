#include <random>

#include "tests/unit/proto/wire_helpers.hpp"

namespace brainyard::test {
namespace {

std::string tick_with(std::string_view fields) {
  return R"({"op":"tick","world":"w","tick":1,"time":1,)" + std::string(fields) + "}";
}

std::string sharing(std::string_view value) {
  return tick_with(R"("shared":{"x":)" + std::string(value) + "}");
}

Value read_json_value(std::string_view text) {
  return request_of(sharing(text)).changes.assignments.at(0).value;
}

TEST(JsonRequest, PutsEveryChangeInItsPlace) {
  const Request request = request_of(kFullTick);
  const TickInput& changes = request.changes;
  EXPECT_EQ(request.world, "森林");
  EXPECT_EQ(request.tick, 3U);
  EXPECT_EQ(request.ack, 1U);
  EXPECT_EQ(changes.time, 1700000000250000);
  EXPECT_EQ(changes.despawn, (std::vector<AgentId>{1, UINT64_MAX}));
  EXPECT_EQ(changes.names[changes.spawn.at(0).tree], "wolf");
  EXPECT_EQ(to_json(changes.vars(changes.spawn.at(0).vars)[1].value), "[1.5,-2]");
  EXPECT_EQ(changes.spawn.at(1).brain.as_string(), "opaque");
  EXPECT_EQ(changes.control.at(0).enabled, false);
  EXPECT_EQ(changes.entities.at(0).ids, (std::vector<EntityId>{9, 10}));
  EXPECT_TRUE(changes.vars(changes.set.at(0).vars)[0].value.is_null());
  EXPECT_EQ(changes.columns.at(0).columns.at(1).values.at(0).as_number(), 0.1);
  EXPECT_TRUE(changes.results.at(0).success);
  EXPECT_EQ(changes.events.at(0).to, EventInput::To::kAgent);
  EXPECT_EQ(changes.events.at(1).to, EventInput::To::kGroup);
  EXPECT_EQ(changes.events.at(2).to, EventInput::To::kWorld);
  EXPECT_EQ(frame_of(Encoding::kJson, request), kFullTick);
}

TEST(JsonRequest, TakesWhatOrdinaryEncodersWrite) {
  const Request request = request_of(
      " { \"despawn\" : [ \"007\" , 8.0 , 1e3 ] ,\t\"set\":{}, \"shared\":[ ], \"spawn\":null, \"ack\":null,"
      "\"time\":1E-1, \"tick\":2.0, \"w\\u006frld\":\"a\\/b\", \"op\":\"tick\" } ");
  EXPECT_EQ(frame_of(Encoding::kJson, request),
            R"({"op":"tick","world":"a/b","tick":2,"time":0.1,"despawn":[7,8,1000]})");
  EXPECT_EQ(request_of(R"({"op":"open","world":"w","seed":-1})").seed, UINT64_MAX);
}

TEST(JsonRequest, NamesTheFieldThatIsWrong) {
  const std::pair<std::string, std::string> cases[] = {
      {tick_with(R"("sett":[])"), R"(unknown field "sett" in "tick"; did you mean "set"?)"},
      {R"({"wrld":"w","op":"list"})", R"(unknown field "wrld" in "list"; did you mean "world"?)"},
      {R"({"op":"ping","\u0000":1})", R"(unknown field "\u0000" in "ping"; the choices are op, ref)"},
      {R"({"op":"list","world":"w","fresh":true})",
       R"(unknown field "fresh" in "list"; the choices are op, world, ref)"},
      {R"({"op":"tik"})", R"(unknown op "tik"; did you mean "tick"?)"},
      {R"({"world":"w"})", R"(the field "op" is missing)"},
      {R"({"op":"tick","world":"w","tick":1})", R"(the field "time" is missing)"},
      {R"({"op":"list","world":""})", "world: expected a name of 1 to 256 bytes"},
      {R"({"op":"open","world":"w","hz":0})", "hz: expected a rate from 0.001 to 1000"},
      {R"({"op":"open","world":"w","fresh":1})", "fresh: expected true or false, not a number"},
      {R"({"op":"ping","ref":[1]})", "ref: expected a number, or a string of up to 1024 bytes"},
      {R"({"op":"ping","op":"ping"})", "op: this field is given twice"},
      {R"({"op":"ping"} x)", "invalid JSON at byte 15: expected the end of the line"},
      {R"({"op":"tick",)", "invalid JSON: the line ends before a name in double quotes"},
      {"[1]", "expected an object, not a list"},
      {tick_with(R"("spawn":[{"agent":1,"tree":"t"},{"agent":2,"tre":"t"}])"),
       R"(spawn[1].tre: unknown field; did you mean "tree"?)"},
      {tick_with(R"("spawn":[{"agent":1}])"), R"(spawn[0]: the field "tree" is missing)"},
      {tick_with(R"("spawn":[{"agent":1,"tree":"t","brain":"b"}])"),
       R"(spawn[0]: give "tree" or "brain", not both)"},
      {tick_with(R"("control":[{"agent":1,"every":0}])"),
       "control[0].every: expected a whole number from 1 to 4294967295"},
      {tick_with(R"("set":{"agent":1})"), "set: expected a list, not an object"},
      {tick_with(R"("despawn":[1,-2])"),
       "despawn[1]: expected a whole number from 0 to 18446744073709551615"},
      {tick_with(R"("despawn":[18446744073709551616])"),
       "despawn[0]: expected a whole number from 0 to 18446744073709551615"},
      {tick_with(R"("despawn":["7x"])"),
       R"(despawn[0]: expected a whole number from 0 to 18446744073709551615, not "7x")"},
      {tick_with(R"("results":[{"agent":1,"id":1,"status":"sucess"}])"),
       R"(results[0].status: unknown status "sucess"; did you mean "success"?)"},
      {tick_with(R"("events":[{"agent":1,"group":"g","name":"n"}])"),
       R"(events[0]: give "agent" or "group", not both)"},
      {tick_with(R"("columns":[{"vars":{"x":[1,2]},"agents":[1]}])"),
       R"(columns[0]: the column "x" has a length of 2, but "agents" has 1)"},
      {sharing("1e999"), "shared.x: a number is too large for a double"},
  };
  for (const auto& [frame, message] : cases) EXPECT_EQ(verdict_on(frame), "bad_message: " + message) << frame;
  EXPECT_TRUE(
      verdict_on(R"({"op":"tick","world":"w","tick":1,"time":1e300})").starts_with("bad_time: time: "));
  EXPECT_NE(verdict_on(R"({"op":"open","world":"w","fresh":true,"epoch":1})"), "accepted");
}

TEST(JsonRequest, RefusesWhatIsNotJson) {
  for (const char* value :
       {"01",      "-",        "1.",        ".5",       "+1",      "1e",        "1e+",         "0x10",
        "NaN",     "Infinity", "-Infinity", "tru",      "nul",     "[1,]",      "[1 2]",       "[1}",
        "{\"a\"}", "{a:1}",    "'a'",       "\"a\tb\"", "\"\\x\"", "\"\\u12\"", "\"\\u-123\"", ""}) {
    EXPECT_TRUE(verdict_on(sharing(value)).starts_with("bad_message: ")) << value;
  }
}

TEST(JsonRequest, RefusesInvalidUtf8AndReadsEveryEscape) {
  for (const char* value :
       {"\"\xFF\"", "\"\xC0\x80\"", "\"\xE7\x8B\"", "\"\\ud800\"", "\"\\udc00\"", "\"\\ud800\\u0041\""}) {
    EXPECT_NE(verdict_on(sharing(value)).find("not valid UTF-8"), std::string::npos) << value;
  }
  EXPECT_EQ(read_json_value(R"("\"\\\/\b\f\n\r\t\u00e9\u72FC\ud83d\udc3a狼")").as_string(),
            "\"\\/\b\f\n\r\té狼🐺狼");
  EXPECT_EQ(read_json_value(R"("\u0000")").as_string(), std::string(1, '\0'));
}

TEST(JsonRequest, KeepsIntegersExact) {
  for (const char* text :
       {"0", "999999999999999", "9007199254740993", "18446744073709551615", "-9223372036854775808"}) {
    EXPECT_EQ(to_json(read_json_value(text)), text);
  }
}

TEST(JsonRequest, ReadsEveryOtherNumberAsTheNearestDouble) {
  std::vector<std::string> texts = {"0.9868011474609375",
                                    "0e100",
                                    "-0",
                                    "-0.0",
                                    "1e-400",
                                    "4.9e-324",
                                    "18446744073709551616",
                                    "1234567890123456789012345678901234567890e-336",
                                    "1.7976931348623157e308"};
  std::mt19937_64 random(1);
  while (texts.size() < 3000) {
    std::string digits = std::to_string(random() >> random() % 50 | 16);
    texts.push_back((random() % 2 ? "-" : "") + digits.insert(1 + random() % (digits.size() - 1), "."));
  }
  for (const std::string& text : texts) {
    EXPECT_EQ(read_json_value(text).bits(), std::bit_cast<std::uint64_t>(std::strtod(text.c_str(), nullptr)))
        << text;
  }
}

TEST(JsonRequest, RefusesDeepNestingByTheLimitsName) {
  const auto lists = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(read_json_value(lists(32)).depth(), 32U);
  for (const std::size_t depth : {33, 200000}) {
    EXPECT_EQ(verdict_on(sharing(lists(depth))),
              "limit: shared.x[0][0][0][0]...: a value's nesting passes the limit value_depth (32)");
  }
}

TEST(JsonRequest, KeepsTheRefAndWorldOfARefusedRequest) {
  const auto address = [](std::string_view frame) {
    Request request;
    EXPECT_TRUE(decode_request(Encoding::kJson, frame, {}, request));
    return to_json(request.ref) + request.world;
  };
  EXPECT_EQ(address(R"({"op":"tick","sett":[{"ref":1,"s":"\"]"}],"ref":"mine","world":"w"})"), "\"mine\"w");
  EXPECT_EQ(address(R"({"ref":12,"op":"ti)"), "12");
  EXPECT_EQ(address(R"({"op":"tick","ref":12)"), "null");
  EXPECT_EQ(address(R"({"op":"ping","ref":true})"), "null");
}

}  // namespace
}  // namespace brainyard::test
