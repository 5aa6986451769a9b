#include <random>

#include "tests/unit/proto/outputs.hpp"

namespace brainyard::test {
namespace {

// What a client makes of the frames, written again as one JSON line.
std::string as_received(Encoding encoding, std::string_view bytes) {
  client::Answer answer;
  const std::vector<std::string> frames = frames_of(encoding, bytes);
  for (const std::string& frame : frames) {
    client::decode_reply(encoding, frame, answer);
    EXPECT_EQ(answer.more, &frame != &frames.back());
  }
  if (answer.body) return bytes_of(Encoding::kJson, Reply{answer.ref, answer.world, *answer.body});
  std::string line;
  const TickOutput& output = answer.commands.output;
  encode_commands(Encoding::kJson,
                  {answer.ref, answer.world, output, answer.commands.durable, output.time != 0}, {}, line);
  return line;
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
  for (const Encoding encoding : kEncodings) {
    std::string bytes;
    encode_commands(encoding, {Value::integer(4), "w", output, 0, true}, {}, bytes);
    EXPECT_EQ(
        as_received(encoding, bytes),
        R"({"op":"commands","world":"w","ref":4,"tick":0,"time":1.5,"version":"","durable":0,"errors_left_out":2,"commands":[],)"
        R"("errors":[{"code":"script_error","message":"bad �\n","agent":0},{"code":"limit","message":"full"}]})"
        "\n");
  }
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
  for (const auto& [reply, line] : cases) {
    EXPECT_EQ(bytes_of(Encoding::kJson, reply), line + "\n");
    for (const Encoding encoding : kEncodings)
      EXPECT_EQ(as_received(encoding, bytes_of(encoding, reply)), line + "\n");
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

TEST(Replies, AreSplitToFitTheFrameLimitAndLoseNothing) {
  const auto check = [](const auto& reply) {
    for (const Encoding encoding : kEncodings) {
      for (const std::uint64_t limit : {300, 301, 457, 1000}) {
        const std::string bytes = bytes_of(encoding, reply, {limit});
        const std::vector<std::string> frames = frames_of(encoding, bytes);
        EXPECT_GT(frames.size(), 1U);
        for (const std::string& frame : frames) EXPECT_LE(frame.size(), limit);
        EXPECT_EQ(as_received(encoding, bytes), bytes_of(Encoding::kJson, reply));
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
    EXPECT_EQ(as_received(encoding, bytes), bytes_of(Encoding::kJson, small_output()));
  }
}

TEST(Replies, MayGainFieldsWithoutUpsettingAClient) {
  EXPECT_EQ(as_received(Encoding::kJson, "{\"op\":\"updated\",\"new\":[{\"seq\":1}],\"seq\":2}\n"),
            "{\"op\":\"updated\",\"seq\":2}\n");
  EXPECT_EQ(as_received(Encoding::kProtobuf, from_hex("00000008"
                                                      "320408027801"
                                                      "7801")),
            "{\"op\":\"updated\",\"seq\":2}\n");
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
