// Streams of requests in each encoding, through framing and decoding into a world; and replies, into a
// client.
#include <fmt/core.h>

#include "clients/cpp/src/decode.hpp"
#include "core/load/json.hpp"
#include "proto/codec.hpp"
#include "proto/frame_reader.hpp"
#include "proto/messages/request_rules.hpp"
#include "tests/fuzz/examples.hpp"
#include "tests/fuzz/player.hpp"
#include "tests/requests/write_request.hpp"

namespace brainyard::fuzz {
namespace {

constexpr WireLimits kFuzzedWire{.frame_bytes = 4096};

struct Framed {
  std::vector<std::string> frames;
  bool failed = false;

  bool operator==(const Framed&) const = default;
};

Framed cut_into_frames(std::string_view stream, std::size_t piece, Encoding& encoding) {
  FrameReader reader(kFuzzedWire.frame_bytes);
  Framed framed;
  for (bool ended = false; !ended && !reader.failure();) {
    ended = stream.empty();
    ended ? reader.finish() : reader.append(stream.substr(0, piece));
    stream.remove_prefix(std::min(piece, stream.size()));
    while (const auto frame = reader.next()) framed.frames.emplace_back(*frame);
  }
  framed.failed = reader.failure().has_value();
  encoding = reader.encoding();
  return framed;
}

std::string frame_of(Encoding encoding, const Request& request,
                     test::ProtobufForm form = test::ProtobufForm::kPlain) {
  const std::string frame = test::write_request(encoding, request, form);
  return encoding == Encoding::kJson ? frame.substr(0, frame.size() - 1) : frame.substr(4);
}

// False if the frame is refused.
bool decode_checked(Encoding encoding, std::string_view frame, Request& request) {
  // A copy of the exact size, so that the sanitizer sees a read past its end.
  const std::vector<char> copy(frame.begin(), frame.end());
  frame = {copy.data(), copy.size()};
  if (const auto refusal = decode_request(encoding, frame, kFuzzedWire, request)) {
    std::string reply;
    encode_reply(encoding, {request.ref, request.world, *refusal}, kFuzzedWire, reply);
    expect(!refusal->message.empty(), "a refusal says why");
    return false;
  }
  Request again;
  const auto refusal = decode_request(encoding, frame_of(encoding, request), kFuzzedWire, again);
  expect(!refusal, "a decoded request can be sent again", refusal ? refusal->message : "");
  // The bulk forms may cost more of the budget, so they are given the usual limits.
  const bool taken = !decode_request(
      Encoding::kProtobuf, frame_of(Encoding::kProtobuf, request, test::ProtobufForm::kBulk), {}, again);
  expect(taken && test::json_request(again) == test::json_request(request), "the bulk forms say the same");
  return true;
}

void serve_frames(Encoding encoding, const std::vector<std::string>& frames) {
  Request request;
  std::optional<World> world;
  for (const std::string& frame : frames) {
    if (!decode_checked(encoding, frame, request)) continue;
    if (request.op != Op::kTick && request.op != Op::kUpdate) continue;
    if (!world) spawn_on(world.emplace(example_library(), 1), {"monster"});
    tick_and_encode(*world, request.changes);
  }
}

void fuzz_stream(std::string_view stream) {
  Encoding encoding{};
  const Framed whole = cut_into_frames(stream, stream.size(), encoding);
  expect(whole == cut_into_frames(stream, 1 + stream.size() % 31, encoding),
         "frames do not depend on how the bytes arrive");
  serve_frames(encoding, whole.frames);
}

void fuzz_protobuf(std::string_view input) {
  fuzz_stream(std::string(kProtobufPreamble).append(input));
  // Few mutations keep a frame's length right, so the input is also tried as one frame without it.
  serve_frames(Encoding::kProtobuf, {std::string(input)});
}

void fuzz_reply(std::string_view input) {
  try {
    game::ReplyPart part;
    part.read(input);
    for (const game::CommandRun& run : part.commands.runs) {
      for (const game::bulk::Argument& argument : part.commands.arguments_of(run)) {
        for (std::size_t row = 0; row < run.agents.size(); ++row) argument.value(run.first_row + row);
      }
    }
  } catch (const game::BadReply& error) {
    expect(*error.what() != '\0', "a refusal says why");
  }
  if (const std::optional<TickOutput> output = restore_output(input)) {
    std::string reply;
    encode_commands(Encoding::kJson, {{}, "w", *output}, kFuzzedWire, reply);
    expect(restore_output(save_output(*output)).has_value(), "a restored reply can be saved again");
  }
}

Seeds manual_lines(std::string_view prompt) {
  Seeds lines;
  for (const SourceFile& page : checkout_files("docs", ".md")) {
    for (std::string_view rest = page.bytes; !rest.empty();) {
      const std::string_view line = take_until(rest, "\n");
      if (line.starts_with(prompt)) lines.emplace_back(line.substr(2));
    }
  }
  return lines;
}

Seeds request_lines() {
  Seeds lines = manual_lines("> {");
  for (const char* line :
       {R"({"op":"hello","v":1,"token":"t","ref":"\u72fc\ud83d\ude00"})", R"({"op":"ping","ref":1.5})",
        R"({"op":"open","world":"w","hz":10,"epoch":2,"min_tick":3})",
        R"({"op":"open","world":"w","fresh":true})", R"({"op":"list","world":"w"})",
        R"({"op":"inspect","world":"w","agent":"18446744073709551615"})",
        R"({"op":"export","world":"w","agents":[1,2]})", R"({"op":"close","world":"w"})",
        R"({"op":"update","world":"w","seq":1,"ack":1,"despawn":[1]})"}) {
    lines.emplace_back(line);
  }
  for (
      const char* changes :
      {R"("despawn":[2],"spawn":[{"agent":2,"tree":"boss/dragon","vars":{"hp":5},"group":"g","every":2}])",
       R"("spawn":[{"agent":3,"brain":"QlJOWUJSQU4B"}],"ack":1,"version":"0123456789abcdef")",
       R"("control":[{"agent":1,"enabled":false,"paused":true},{"agent":2,"tree":"mob/wolf","reset":true}])",
       R"("shared":{"a.b":{"1":[true,null,-1e300],"k":-9223372036854775808}},"forget":[9])",
       R"("entities":[{"ids":[9,10],"vars":{"hp":[80,5],"pos":[[1,2],[3,4]]}}])",
       R"("columns":[{"agents":[1,2],"vars":{"hp":[10,90],"dist":[1.5,0.1],"on":[true,false],"s":["a",null]}}])",
       R"("columns":[{"agents":[1,2],"vars":{"at":[{"x":1,"y":2},null],"target":[18446744073709551615,9]}}])",
       R"("results":[{"agent":1,"id":1,"status":"success","values":[1,"x"]}])",
       R"("events":[{"agent":1,"name":"hit","data":{"from":9,"at":[1,2]}},{"agent":2,"name":"hit","data":{"from":8}}])",
       R"("events":[{"agent":1,"name":"hit","data":"a"},{"agent":2,"name":"hit"},{"agent":2,"name":"left"}])",
       R"("events":[{"agent":1,"name":"hit","data":{"n":1}},{"group":"red","name":"hit"},{"name":"all"}])"}) {
    lines.push_back(fmt::format(R"({{"op":"tick","world":"w","tick":2,"time":0.5,{}}})", changes));
  }
  return lines;
}

Seeds json_seeds() {
  Seeds seeds = request_lines();
  std::string stream = "\xEF\xBB\xBF\r\n";
  for (const std::string& line : seeds) stream += line + "\r\n";
  seeds.push_back(stream);
  return seeds;
}

Seeds protobuf_seeds() {
  Seeds seeds;
  std::string stream;
  for (const std::string& line : request_lines()) {
    Request request;
    if (decode_request(Encoding::kJson, line, kFuzzedWire, request)) continue;
    seeds.push_back(frame_of(Encoding::kProtobuf, request));
    stream += test::protobuf_request(request);
    request.tables = true;
    if (request.op == Op::kTick)
      seeds.push_back(frame_of(Encoding::kProtobuf, request, test::ProtobufForm::kBulk));
  }
  seeds.push_back(stream);
  return seeds;
}

Seeds reply_seeds() {
  World world(example_library(), 1);
  spawn_on(world, {"monster", "boss/dragon"});
  TickInput input;
  input.control = {{.agent = 1, .reset = true}, {.agent = 99, .reset = true}};
  TickOutput output;
  world.tick(input, output, only_workspace());

  Seeds seeds = {save_output(output)};
  CommandBatch& batch = output.batches.emplace_back();
  for (const char* argument :
       {"1.5", "0.1", "true", R"("a")", "[1,2]", R"({"x":1,"y":2})", "9007199254740993", "[]"}) {
    batch.details.push_back({2, static_cast<std::uint32_t>(batch.arguments.size()), 1});
    batch.arguments.push_back({0, parse_json_value(argument)});
    batch.commands.push_back({1, 0, static_cast<std::uint32_t>(batch.details.size())});
  }
  for (const bool tables : {false, true}) {
    encode_commands(Encoding::kProtobuf, {{}, "w", output, 1, false, tables}, kFuzzedWire,
                    seeds.emplace_back());
    seeds.back().erase(0, game::kLengthBytes);
  }
  for (const ReplyBody& body : std::vector<ReplyBody>{
           Welcome{1, "s", {{"agents", 5}}}, Opened{1, 2, 3, true, 4}, Updated{1}, *world.inspect(1),
           AgentList{world.list()}, Exported{1, {"abc", ""}}, Refusal{RefusalCode::kBadTick, "no", 3}}) {
    encode_reply(Encoding::kProtobuf, {Value::integer(1), "w", body}, kFuzzedWire, seeds.emplace_back());
    seeds.back().erase(0, game::kLengthBytes);
  }
  return seeds;
}

}  // namespace

std::vector<Target> wire_targets() {
  return {{"json", fuzz_stream, json_seeds, 80},
          {"protobuf", fuzz_protobuf, protobuf_seeds, 80},
          {"reply", fuzz_reply, reply_seeds, 300}};
}

}  // namespace brainyard::fuzz
