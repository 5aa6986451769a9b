// The bulk forms say exactly what the plain ones do, and the codecs' short cuts agree with their long ways.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "clients/cpp/src/arguments.hpp"
#include "clients/cpp/src/decode.hpp"
#include "core/load/json.hpp"
#include "proto/protobuf/write_values.hpp"
#include "tests/requests/protobuf_columns.hpp"
#include "tests/unit/proto/outputs.hpp"

namespace brainyard::test {
namespace {

constexpr std::size_t kValueKinds = 12;

// Of one kind for each `kind`, as a column's values mostly are.
Value value_of_kind(std::size_t kind, std::mt19937_64& random) {
  const auto number = [&] {
    constexpr double kEdges[] = {-0.0,  0.1,     0.001,      0.0005, 63,   64,
                                 -8193, 1048576, 999999.999, 1e6,    1e22, 9007199254740992.0};
    return Value::number(random() % 4 == 0 ? kEdges[random() % std::size(kEdges)]
                                           : static_cast<double>(random() % 800) / 4 - 50);
  };
  const auto key = [](const char* name) { return Value::string(name); };
  // clang-format off
  switch (kind % kValueKinds) {
    case 0: return number();
    case 1: return Value::unsigned_integer(random() >> random() % 14);
    case 2: return Value::integer(static_cast<std::int64_t>(random()) >> random() % 64);
    case 3: return Value::boolean(random() % 2 == 0);
    case 4: return Value::string(std::string(random() % 3 * 20 % 39, 'a') + "狼\"" + std::to_string(random() % 3));
    case 5: return Value::list({number(), number()});
    case 6: return Value::list({number(), number(), number(), number()});
    case 7: return Value::map({{key("x"), number()}, {key("y"), number()}, {key("z"), number()}});
    case 8: return Value::map({{key("y"), value_of_kind(random() % 2 * 3, random)}, {key("x"), number()}});
    case 9: return Value::map({{key("from"), value_of_kind(1, random)}, {key(random() % 2 ? "7" : "at"), value_of_kind(5, random)}});
    case 10: return Value::list(std::vector<Value>(random() % 30, value_of_kind(random() % 10, random)));
    default: return random() % 2 ? Value() : value_of_kind(random() % 11, random);
  }
  // clang-format on
}

Request random_bulk_tick(std::mt19937_64& random) {
  Request request{.op = Op::kTick, .world = "w", .tick = 1};
  TickInput& changes = request.changes;
  const std::size_t rows = random() % 40, kind = random(), unset = random() % 3 * 10;
  const auto value = [&](std::size_t shift) {
    return random() % 100 < unset ? Value() : value_of_kind(kind + shift, random);
  };
  changes.columns.push_back({{}, {{changes.names.intern("a")}, {changes.names.intern("b")}}});
  for (std::uint32_t row = 0; row < rows; ++row) {
    const AgentId agent = random() >> random() % 64;
    changes.columns[0].ids.push_back(agent);
    for (Column& column : changes.columns[0].columns) column.values.push_back(value(column.key));
    changes.assignments.push_back({0, value(2)});
    changes.set.push_back({agent, {row, 1}});
    changes.results.push_back(
        {agent, row, row % 2 == 0, row < 9 ? Value() : Value::list({value(3), value(0)})});
    changes.events.push_back({row % 9 ? EventInput::To::kAgent : EventInput::To::kWorld, row % 9 ? agent : 0,
                              0, row / 30, value(4)});
  }
  return request;
}

TEST(BulkForms, RandomTicksDecodeAlikeInEveryForm) {
  std::mt19937_64 random(1);
  Request reused;
  for (int round = 0; round < 72; ++round) {
    const Request request = random_bulk_tick(random);
    const std::string json = frame_of(Encoding::kJson, request);
    ASSERT_FALSE(decode_request(Encoding::kJson, json, {}, reused));
    ASSERT_EQ(frame_of(Encoding::kJson, reused), json);
    for (const ProtobufForm form : {ProtobufForm::kPlain, ProtobufForm::kPacked, ProtobufForm::kBulk}) {
      const auto refusal =
          decode_request(Encoding::kProtobuf, protobuf_request(request, form).substr(4), {}, reused);
      ASSERT_FALSE(refusal) << refusal->message;
      ASSERT_EQ(frame_of(Encoding::kJson, reused), json) << "form " << static_cast<int>(form);
    }
  }
}

TEST(BulkForms, ThatAreDamagedAreRefusedOrMeanSomethingThatThePlainFormsCanSay) {
  std::mt19937_64 random(3);
  Request decoded, again;
  int refused = 0, accepted = 0;
  for (std::size_t round = 0; round < 24; ++round) {
    const std::string frame = protobuf_request(random_bulk_tick(random), ProtobufForm::kBulk).substr(4);
    for (int tries = 0; tries < 12; ++tries) {
      std::string damaged = frame;
      damaged[random() % frame.size()] ^= static_cast<char>(1 << random() % 8);
      const bool is_refused = decode_request(Encoding::kProtobuf, damaged, {}, decoded).has_value();
      ++(is_refused ? refused : accepted);
      if (is_refused) continue;
      for (const ProtobufForm form : {ProtobufForm::kPlain, ProtobufForm::kBulk}) {
        ASSERT_FALSE(
            decode_request(Encoding::kProtobuf, protobuf_request(decoded, form).substr(4), {}, again));
        ASSERT_EQ(json_request(again), json_request(decoded));
      }
    }
  }
  EXPECT_GT(refused, 30);
  EXPECT_GT(accepted, 30);
}

TEST(BulkForms, PositionsIdsAndRepeatedStringsNeedNoBoxInAnyForm) {
  Request request{.op = Op::kTick, .world = "w", .tick = 1};
  ColumnBlock& block = request.changes.columns.emplace_back(ColumnBlock{std::vector<AgentId>(100)});
  for (const char* text : {"[1,2.5]", R"({"x":1,"y":2,"z":3})", "18446744073709551615", R"("unboxed")"})
    block.columns.push_back(
        {request.changes.names.intern(text), std::vector<Value>(100, parse_json_value(text))});
  for (const auto& [encoding, form] : {std::pair{Encoding::kProtobuf, ProtobufForm::kBulk},
                                       {Encoding::kProtobuf, ProtobufForm::kPacked},
                                       {Encoding::kProtobuf, ProtobufForm::kPlain},
                                       {Encoding::kJson, ProtobufForm::kPlain}}) {
    const Request decoded =
        request_of(frames_of(encoding, write_request(encoding, request, form)).at(0), encoding);
    for (const Column& column : decoded.changes.columns.at(0).columns)
      EXPECT_TRUE(std::ranges::none_of(column.values, &Value::is_counted))
          << decoded.changes.names[column.key];
  }
}

TEST(BulkForms, ARefOutlastsTheChangesThatCameWithIt) {
  for (const Encoding encoding : kEncodings) {
    const Request sent{.ref = Value::unsigned_integer(UINT64_MAX)};
    Request request = request_of(frame_of(encoding, sent), encoding);
    request.changes = {};
    EXPECT_FALSE(request.ref.is_view());
    EXPECT_EQ(request.ref, sent.ref);
  }
}

std::string field_of(int number, const std::string& body) {
  std::string field;
  protobuf::put_bytes(field, number, body);
  return field;
}

// Its names are "a" and "b".
std::string update_of(const std::string& changes) {
  return field_of(2, "w") + field_of(6, field_of(3, changes + field_of(1, "a") + field_of(1, "b")));
}

TEST(BulkForms, FaultsNameTheMessageAndWhatIsWrong) {
  const std::string one_id(8, '\1');
  const auto column = [&](std::string_view hex) {
    return field_of(9, field_of(3, one_id) + field_of(2, from_hex(hex)));
  };
  const auto events = [&](const std::string& rest) { return field_of(13, field_of(2, one_id) + rest); };
  const std::string one_true = from_hex("3001");
  const std::pair<std::string, std::string> cases[] = {
      {field_of(9, field_of(3, "1234567")), "Block, field 3: its length is not that of whole numbers"},
      {field_of(9, field_of(3, one_id) + from_hex("0801")),
       "Block, field 1: give \"ids\" or \"fixed_ids\", not both"},
      {field_of(9, field_of(1, "\x01\x80")), "Block, field 1: it is cut short"},
      {field_of(9, field_of(1, std::string(10, '\x80') + '\1')), "Block, field 1: it is not valid Protobuf"},
      {column("50015a0161"), "Column: the text 1 is used, but \"texts\" has a length of 1"},
      {column("50005a01ff"), "Column, field 11: its text is not valid UTF-8"},
      {column("3a032a01ff"), "Value, field 5: its text is not valid UTF-8"},
      {column("30016001"), "Column: \"unset\" has the row 1, but there are 1 rows"},
      {column("30016801"), "Column: \"xyz\" needs a width of 2 or 3"},
      {column("1a040000803f5000"), "Column, field 10: only one list may hold items"},
      {field_of(12, field_of(1, one_id)), "ResultBlock: \"ids\" has a length of 0, but \"agents\" has 1"},
      {field_of(12, field_of(1, one_id) + from_hex("1001")), "ResultBlock: \"successes\" has a length of 0"},
      {field_of(12, field_of(4, one_true)), "ResultBlock: a column of \"values\" has a length of 1"},
      {events(from_hex("0802")), "EventBlock: the name 2 is used"},
      {events(field_of(3, one_true + from_hex("0802"))), "EventBlock: the name 2 is used"},
      {events(field_of(3, "")), "EventBlock: the field \"a\" has a length of 0, but \"agents\" has 1"},
      {events(field_of(3, one_true) + field_of(3, one_true)), "EventBlock: the field \"a\" is given twice"},
      {events(field_of(3, one_true) + field_of(4, one_true)),
       "EventBlock: give either \"fields\" or one \"data\""},
      {events(field_of(4, "")), "EventBlock: \"data\" has a length of 0"},
      {events(from_hex("2801")), "unknown field 5 in EventBlock"},
  };
  for (const auto& [changes, message] : cases) {
    const std::string verdict = verdict_on(update_of(changes), Encoding::kProtobuf);
    EXPECT_TRUE(verdict.starts_with("bad_message: " + message)) << verdict << "\nwanted: " << message;
  }
}

TEST(BulkForms, NumbersThatAreNotFiniteArriveInPositionsAsPlainNumbers) {
  std::string column;
  put_fixed(column, protobuf::ColumnField::kNumbers,
            std::vector{1.0, 2.0, HUGE_VAL, std::bit_cast<double>(Value::kStringTag << 48)});
  const Request request =
      request_of(update_of(field_of(9, field_of(1, "\1\2") + field_of(2, column + from_hex("40026801")))),
                 Encoding::kProtobuf);
  EXPECT_EQ(to_json(Value::list(request.changes.columns.at(0).columns.at(0).values)),
            R"([{"x":1,"y":2},{"x":"inf","y":"nan"}])");
}

TEST(BulkForms, CannotPassTheLimitsThatThePlainFormsHave) {
  const auto verdict = [](const TickInput& changes) {
    Request decoded;
    const std::string frame =
        protobuf_request({.op = Op::kUpdate, .world = "w", .changes = changes}, ProtobufForm::kBulk);
    const auto refusal =
        decode_request(Encoding::kProtobuf, frame.substr(4), {.frame_bytes = 64 << 10}, decoded);
    return refusal ? refusal->message.substr(0, 16) : "accepted";
  };
  const std::string long_text(2000, 'x');
  for (const std::size_t rows : {100, 300}) {
    TickInput texts, events;
    texts.columns.push_back({std::vector<AgentId>(rows),
                             {{texts.names.intern("a"), std::vector(rows, Value::string(long_text))}}});
    events.events.assign(rows, {.to = EventInput::To::kAgent,
                                .name = events.names.intern("a"),
                                .data = Value::map({{Value::string(long_text), Value::integer(1)}})});
    EXPECT_EQ(verdict(texts), rows == 100 ? "accepted" : "decoded, the mes");
    EXPECT_EQ(verdict(events), rows == 100 ? "accepted" : "decoded, the mes");
  }
  for (const int depth : {32, 33}) {
    TickInput deep;
    deep.events.push_back(
        {.to = EventInput::To::kAgent, .name = deep.names.intern("a"), .data = nested_maps(depth)});
    EXPECT_EQ(verdict(deep), depth == 32 ? "accepted" : "a value's nestin");
  }
}

TEST(BulkForms, JsonIdsAreExactUpToTheLargestAndRefusedPastIt) {
  const auto inspect = [](const std::string& id) {
    return R"({"op":"inspect","world":"w","agent":)" + id + "}";
  };
  for (const std::uint64_t id :
       {UINT64_MAX, std::uint64_t{10000000000000000000U}, std::uint64_t{9999999999999999999U}})
    EXPECT_EQ(request_of(inspect(std::to_string(id))).agent, id);
  for (const char* id :
       {"18446744073709551616", "29000000000000000000", "110000000000000000000", "0000000001", "1234567:1"})
    EXPECT_TRUE(verdict_on(inspect(id)).starts_with("bad_message")) << id;
}

TEST(JsonNumbers, OfEveryLengthAreReadExactlyOrRefusedWhereverTheyStand) {
  const auto line = [](const std::string& number, std::size_t blanks) {
    return R"({"op":"update","world":"w","shared":{"a":)" + number + "}" + std::string(blanks, ' ') + "}";
  };
  const std::string digits = "90817263540918273";
  for (const std::size_t blanks : {0, 20}) {
    for (std::size_t whole = 1; whole <= 10; ++whole) {
      for (std::size_t decimals = 0; decimals <= 10; ++decimals) {
        const std::string number = (decimals % 2 ? "-" : "") + digits.substr(0, whole) +
                                   (decimals ? "." + digits.substr(whole % 5, decimals) : "") +
                                   (whole == decimals ? "E2" : "");
        EXPECT_EQ(request_of(line(number, blanks)).changes.assignments.at(0).value.as_number(),
                  std::stod(number))
            << number;
      }
    }
    EXPECT_TRUE(std::signbit(request_of(line("-0.0", blanks)).changes.assignments.at(0).value.as_number()));
    for (const char* bad : {"-", "1.", "01", "-01.5", "1.e3", "-.5", "1.5.5", "1:", "1.5/", "1e"})
      EXPECT_TRUE(verdict_on(line(bad, blanks)).starts_with("bad_message")) << bad;
  }
}

TEST(JsonNumbers, IdsOfEveryLengthAreWrittenAndReadExactly) {
  for (std::uint64_t power = 1, digits = 1; digits <= 20; power *= 10, ++digits) {
    for (const std::uint64_t id : {power - 1, power, UINT64_MAX / power}) {
      const std::string field = R"("agent":)" + std::to_string(id) + ",";
      EXPECT_NE(bytes_of(Encoding::kJson, output_of({{id, "wander"}})).find(field), std::string::npos) << id;
      EXPECT_EQ(request_of("{" + field + R"("op":"inspect","world":"w"})").agent, id);
    }
  }
}

TEST(Varints, AgreeWithProtozeroAtEveryLength) {
  for (int bits = 0; bits < 64; ++bits) {
    for (const std::uint64_t number : {std::uint64_t{1} << bits, UINT64_MAX >> bits}) {
      std::string right;
      protozero::add_varint_to_buffer(&right, number);
      char written[protobuf::kLongestVarint];
      EXPECT_EQ(std::string(written, protobuf::write_varint(written, number)), right);
      for (const std::string& bytes : {right, right + std::string(9, '\xFF')}) {
        std::uint64_t read = 0;
        EXPECT_EQ(protobuf::read_varint(bytes.data(), bytes.size(), read), right.size());
        EXPECT_EQ(read, number);
        EXPECT_EQ(protobuf::count_varints(bytes), 1U);
      }
    }
  }
}

TEST(Arguments, AreSpeltAsAnyOtherValueIs) {
  std::mt19937_64 random(2);
  for (std::size_t round = 0; round < 1200; ++round) {
    const Value value = round == 0 ? Value::string("\xFF") : value_of_kind(round, random);
    std::string right;
    protobuf::put_value(right, 1, value);
    ByteBuffer written;
    protobuf::append_value(written, 1, value);
    ASSERT_EQ(written.bytes(), right) << to_json(value);
    if (const std::uint64_t shape = value.view_shape()) {
      written.clear();
      protobuf::append_value(written, 1, Value::view(shape, value.view_words()));
      ASSERT_EQ(written.bytes(), right) << "as a view: " << to_json(value);
    }
    const std::string line = bytes_of(Encoding::kJson, output_of({{1, "wander", 0, {{"target", value}}}}));
    ASSERT_TRUE(line.ends_with(R"("args":{"target":)" + to_json(value) + "}}]}\n")) << line;
  }
}

std::vector<PlannedCommand> runs_of_commands() {
  std::mt19937_64 random(4);
  std::vector<PlannedCommand> commands;
  for (std::size_t kind = 0; kind < 40; ++kind) {
    const std::string action = kind % 3 == 0 ? "wander" : "made up " + std::to_string(kind % 5);
    for (std::size_t left = random() % 9; left > 0; --left) {
      commands.push_back({random(), action, kind % 4 == 0 ? random() >> 30 : 0});
      if (kind % 7 != 0)
        commands.back().arguments = {{action, value_of_kind(kind, random)},
                                     {"target", value_of_kind(kind / 3, random)}};
      if (random() % 9 == 0) commands.push_back({random(), {}, 77});
    }
  }
  return commands;
}

std::string tables_of(const TickOutput& output, WireLimits limits = {}) {
  std::string bytes;
  encode_commands(Encoding::kProtobuf, {.world = "forest", .output = output, .tables = true}, limits, bytes);
  return bytes;
}

// Each command as the C++ client reads it.
std::vector<std::string> commands_in(std::string_view bytes) {
  std::vector<std::string> lines;
  game::ReplyPart part;
  for (const std::string& frame : frames_of(Encoding::kProtobuf, bytes)) {
    part.read(frame);
    for (const game::CommandRun& run : part.commands.runs) {
      for (std::size_t row = 0; row < run.agents.size(); ++row) {
        std::string& line = lines.emplace_back(
            fmt::format("{} {} {}", run.agents[row], part.names[run.action], run.ids ? run.ids[row] : 0));
        for (const game::bulk::Argument& argument : part.commands.arguments_of(run)) {
          const game::Value value = argument.value(run.first_row + row);
          line += fmt::format(" {}={}:{}", game::bulk::ArgumentAccess::name_of(argument),
                              static_cast<int>(value.type()), game::to_string(value));
        }
      }
    }
  }
  return lines;
}

TEST(CommandTables, HoldThePlainFormsCommandsInOrderHoweverTheyAreSplit) {
  const TickOutput output = output_of(runs_of_commands(), 11);
  const std::vector<std::string> plain = commands_in(bytes_of(Encoding::kProtobuf, output));
  ASSERT_EQ(plain.size(), output.command_count());
  for (const std::uint64_t limit : {1, 1500, 2001, 1 << 20}) {
    const std::string bytes = tables_of(output, {limit});
    EXPECT_EQ(commands_in(bytes), plain);
    game::ReplyPart part;
    for (const std::string& frame : frames_of(Encoding::kProtobuf, bytes)) {
      if (frame.size() <= limit) continue;
      part.read(frame);  // A command that does not fit comes alone.
      ASSERT_EQ(part.commands.runs.size(), 1U) << limit;
      EXPECT_EQ(part.commands.runs[0].agents.size(), 1U) << limit;
    }
  }
}

TEST(CommandTables, AreTheSameBytesHoweverTheTickWasBatchedOrStored) {
  const std::vector<PlannedCommand> commands = runs_of_commands();
  const TickOutput whole = output_of(commands);
  for (const WireLimits limits : {WireLimits{}, WireLimits{700}}) {
    for (const TickOutput& other : {output_of(commands, 1), output_of(commands, 7),
                                    restore_output(save_output(whole)).value_or(TickOutput())})
      EXPECT_EQ(tables_of(other, limits), tables_of(whole, limits));
  }
}

TEST(CommandTables, ThatAreDamagedAreRefusedByTheClientOrSafeToRead) {
  std::vector<PlannedCommand> commands = runs_of_commands();
  commands.resize(24);
  const std::string bytes = tables_of(output_of(commands));
  std::mt19937 random(5);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string damaged = bytes;
    damaged[4 + random() % (bytes.size() - 4)] ^= static_cast<char>(1 << random() % 8);
    try {
      commands_in(damaged);
    } catch (const game::BadReply&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 30);
}

}  // namespace
}  // namespace brainyard::test
