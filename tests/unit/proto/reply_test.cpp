#include <map>
#include <random>

#include "clients/cpp/src/decode.hpp"
#include "core/load/json.hpp"
#include "proto/messages/received_commands.hpp"
#include "tests/unit/proto/outputs.hpp"

namespace brainyard::test {
namespace {

// The parts of a JSON reply as one: its lists are joined, and its other fields must repeat.
Value joined(std::string_view lines) {
  std::map<std::string, Value> fields;
  const std::vector<std::string> frames = frames_of(Encoding::kJson, lines);
  for (const std::string& frame : frames) {
    const Value part = parse_json_value(frame);
    EXPECT_EQ(part.field("more").is_true(), &frame != &frames.back());
    for (const auto& [key, value] : part.as_map()) {
      const auto [known, is_new] = fields.emplace(key.as_string(), value);
      std::vector<Value> items(known->second.as_list().begin(), known->second.as_list().end());
      items.insert(items.end(), value.as_list().begin(), value.as_list().end());
      if (!is_new && value.is_list()) known->second = Value::list(items);
      EXPECT_TRUE(value.is_list() || known->second == value) << frame;
    }
  }
  fields.erase("more");
  std::vector<MapEntry> entries;
  entries.reserve(fields.size());
  for (const auto& [name, value] : fields) entries.push_back({Value::string(name), value});
  return Value::map(entries);
}

// What a client makes of a reply that may come in parts.
Value as_received(Encoding encoding, std::string_view bytes) {
  if (encoding == Encoding::kJson) return joined(bytes);
  game::ReplyPart part;
  ReceivedCommands commands;
  AgentList list;
  Exported exported;
  const std::vector<std::string> frames = frames_of(encoding, bytes);
  for (const std::string& frame : frames) {
    part.read(frame);
    EXPECT_EQ(part.more, &frame != &frames.back());
    if (part.op == protobuf::ReplyField::kCommands) protobuf::decode_commands(part.body, commands);
    for (const game::ListedAgent& agent : part.listed) list.agents.push_back({agent.agent, agent.tree});
    for (const auto& brain : part.brains) exported.brains.push_back(brain.value_or(""));
  }
  exported.tick = part.tick;
  const Value ref = part.ref ? Value::unsigned_integer(part.ref) : Value();
  if (!list.agents.empty())
    return joined(bytes_of(Encoding::kJson, Reply{ref, std::string(part.world), list}));
  if (!exported.brains.empty())
    return joined(bytes_of(Encoding::kJson, Reply{ref, std::string(part.world), exported}));
  std::string line;
  encode_commands(Encoding::kJson,
                  {ref, part.world, commands.output, commands.durable, commands.output.time != 0}, {}, line);
  return joined(line);
}

TickOutput busy_output(std::size_t batch_size) {
  std::mt19937_64 random(3);
  std::vector<PlannedCommand> commands(300);
  for (PlannedCommand& command : commands) {
    const std::string names[] = {"wander", "move_to", "made \"up\" " + std::to_string(random() % 150), ""};
    command = {random() >> random() % 64, names[random() % 4], random() % 4 == 0 ? random() >> 40 : 0};
    if (random() % 3 == 0)
      command.arguments = {{names[2], nested_maps(2)}, {"target", Value::unsigned_integer(random())}};
    if (random() % 9 == 0) command = {command.agent, {}, 77};
  }
  TickOutput output = output_of(commands, batch_size);
  output.report.errors.assign(20, {ErrorCode::kBudgetExceeded, 4, "it went on and on"});
  output.report.errors_left_out = 5;
  return output;
}

TEST(Replies, ListCommandsAndCancellationsInOrder) {
  EXPECT_EQ(
      bytes_of(Encoding::kJson, small_output()),
      R"({"op":"commands","world":"forest","tick":3,"version":"abc","commands":[{"agent":5,"action":"wander"},)"
      R"({"agent":7,"cancel":1},{"agent":7,"action":"move_to","args":{"target":9},"id":2},{"agent":8,"action":"wander"}]})"
      "\n");
}

TEST(Replies, CarryErrorsAndWhatIsDurableAndStayValidText) {
  TickOutput output;
  output.time = 1500000;
  output.report.errors = {{ErrorCode::kScriptError, 0, "bad \xFF\n"}, {ErrorCode::kLimit, {}, "full"}};
  output.report.errors_left_out = 2;
  const std::string line =
      R"({"op":"commands","world":"w","ref":4,"tick":0,"time":1.5,"version":"","durable":0,"errors_left_out":2,"commands":[],)"
      R"("errors":[{"code":"script_error","message":"bad �\n","agent":0},{"code":"limit","message":"full"}]})"
      "\n";
  std::string json, protobuf;
  encode_commands(Encoding::kJson, {Value::integer(4), "w", output, 0, true}, {}, json);
  encode_commands(Encoding::kProtobuf, {Value::integer(4), "w", output, 0, true}, {}, protobuf);
  EXPECT_EQ(json, line);
  EXPECT_EQ(as_received(Encoding::kProtobuf, protobuf), joined(line));
}

TEST(Replies, OfEveryOtherKindSayTheSameInBothEncodings) {
  const AgentSummary wolf{7, "wolf", {{2, "move_to", nested_maps(1)}, {3, "sit"}}};
  const std::string awaiting =
      R"("awaiting":[{"agent":7,"action":"move_to","args":{"k":1},"id":2},{"agent":7,"action":"sit","id":3}])";
  const std::pair<Reply, std::string> cases[] = {
      {{Value::string("r"), "", Pong{}}, R"({"op":"pong","ref":"r"})"},
      {{{}, "w", Closed{}}, R"({"op":"closed","world":"w"})"},
      {{{}, "", Welcome{1, "by", {{"agents", 4}}}},
       R"({"op":"welcome","v":1,"server":"by","limits":{"agents":4}})"},
      {{{}, "w", Opened{2, 300000, 5, true, 1}},
       R"({"op":"opened","world":"w","tick":2,"time":0.3,"agents":5,"resumed":true,"epoch":1})"},
      {{{}, "w", Updated{0}}, R"({"op":"updated","world":"w","seq":0})"},
      {{{},
        "w",
        AgentDetails{
            wolf, false, true, true, 2, "red", nested_maps(1), {Value::integer(1), Value::string("u")}}},
       R"({"op":"agent","world":"w","agent":7,"tree":"wolf","enabled":false,"paused":true,"asleep":true,"every":2,)"
       R"("group":"red","vars":{"k":1},"running":[1,"u"],)" +
           awaiting + "}"},
      {{{}, "w", AgentList{{wolf}}},
       R"({"op":"agents","world":"w","agents":[{"agent":7,"tree":"wolf",)" + awaiting + "}]}"},
      {{{}, "w", Exported{4, {"abc", ""}}},
       R"({"op":"exported","world":"w","tick":4,"brains":["abc",null]})"},
      {{{}, "w", Refusal{RefusalCode::kBadTick, "no", 2}},
       R"({"op":"error","world":"w","code":"bad_tick","message":"no","expected":2})"},
      {{{}, "w", Refusal{RefusalCode::kMoved, "go", {}, "b:1"}},
       R"({"op":"error","world":"w","code":"moved","message":"go","address":"b:1"})"},
  };
  // From `protoc --encode`, for the same replies.
  const std::string_view messages[] = {
      "0a032a01725a00",
      "1201775200",
      "1a120801120262791a0a0a066167656e74731004",
      "1201772211080211333333333333d33f180520012801",
      "12017732020800",
      ("1201773a4808071204776f6c661a16080212076d6f76655f746f1a090a032a016b120210021a07080312037369742801"
       "3001380242037265644a090a032a016b120210025202100252032a0175"),
      "120177422b0a2908071204776f6c661a16080212076d6f76655f746f1a090a032a016b120210021a0708031203736974",
      "1201774a09080412036162631200",
      "12017762100a086261645f7469636b12026e6f1802",
      "12017762100a056d6f7665641202676f2203623a31",
  };
  static_assert(std::size(messages) == std::extent_v<decltype(cases)>);
  for (std::size_t at = 0; at < std::size(messages); ++at) {
    const auto& [reply, line] = cases[at];
    EXPECT_EQ(bytes_of(Encoding::kJson, reply), line + "\n");
    EXPECT_EQ(frames_of(Encoding::kProtobuf, bytes_of(Encoding::kProtobuf, reply)),
              std::vector{from_hex(messages[at])})
        << line;
  }
}

TEST(Replies, AreTheSameBytesHoweverTheTickWasBatched) {
  for (const Encoding encoding : kEncodings) {
    for (const WireLimits limits : {WireLimits{}, WireLimits{500}}) {
      for (const std::size_t batch_size : {1, 7}) {
        EXPECT_EQ(bytes_of(encoding, busy_output(batch_size), limits),
                  bytes_of(encoding, busy_output(1000), limits));
      }
    }
  }
}

TEST(Replies, AreSplitAtTheSameCommandWhetherWrittenOneOrManyAtATime) {
  const auto one_by_one = busy_output(1), together = busy_output(1000);
  for (std::uint64_t limit = 900; limit < 1500; ++limit) {
    ASSERT_EQ(bytes_of(Encoding::kJson, together, {limit}), bytes_of(Encoding::kJson, one_by_one, {limit}))
        << limit;
  }
}

TEST(Replies, AreSplitToFitTheFrameLimitAndLoseNothing) {
  const auto check = [](const auto& reply) {
    for (const Encoding encoding : kEncodings) {
      for (const std::uint64_t limit : {300, 301, 457, 1000}) {
        const std::string bytes = bytes_of(encoding, reply, {limit});
        const std::vector<std::string> frames = frames_of(encoding, bytes);
        EXPECT_GT(frames.size(), 1U);
        for (const std::string& frame : frames) EXPECT_LE(frame.size(), limit);
        EXPECT_EQ(as_received(encoding, bytes), joined(bytes_of(Encoding::kJson, reply)));
      }
    }
  };
  check(busy_output(40));
  check(Reply{Value::integer(1), "w", AgentList{std::vector<AgentSummary>(200, {7, "wolf"})}});
  check(Reply{Value::integer(1), "w", Exported{4, std::vector<std::string>(50, std::string(90, 'b'))}});
}

TEST(Replies, GiveACommandThatFitsNoFrameAFrameOfItsOwn) {
  for (const Encoding encoding : kEncodings) {
    const std::string bytes = bytes_of(encoding, small_output(), {1});
    EXPECT_EQ(frames_of(encoding, bytes).size(), 4U);
    EXPECT_EQ(as_received(encoding, bytes), joined(bytes_of(Encoding::kJson, small_output())));
  }
}

TEST(Replies, MayGainFieldsWithoutUpsettingAClient) {
  // opened { tick: 2 }, with a field 15 both in it and beside it.
  game::ReplyPart part;
  part.read(from_hex("2204080278017801"));
  EXPECT_EQ(part.op, protobuf::ReplyField::kOpened);
  EXPECT_EQ(part.tick, 2U);
}

TEST(SavedOutput, EncodesToTheSameBytesAsTheOriginal) {
  const TickOutput original = busy_output(7);
  const std::optional<TickOutput> restored = restore_output(save_output(original));
  ASSERT_TRUE(restored);
  EXPECT_EQ(restored->time, original.time);
  for (const Encoding encoding : kEncodings)
    EXPECT_EQ(bytes_of(encoding, *restored), bytes_of(encoding, original));
}

TEST(SavedOutput, IsRefusedWhenCutShortAndSafeToUseWhenDamaged) {
  const std::string saved = save_output(small_output());
  for (std::size_t at = 0; at < saved.size(); ++at) {
    EXPECT_FALSE(restore_output(saved.substr(0, at))) << at;
    for (int bit = 0; bit < 8; ++bit) {
      std::string damaged = saved;
      damaged[at] = static_cast<char>(damaged[at] ^ 1 << bit);
      if (const auto output = restore_output(damaged)) {
        EXPECT_TRUE(bytes_of(Encoding::kJson, *output).ends_with("]}\n"));
      }
    }
  }
}

}  // namespace
}  // namespace brainyard::test
