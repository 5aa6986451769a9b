#include "tools/swarm/frames.hpp"

#include <numeric>
#include <stdexcept>

#include "clients/cpp/src/decode.hpp"
#include "clients/cpp/src/notes.hpp"
#include "core/value/json_writer.hpp"
#include "proto/json/reader.hpp"
#include "proto/protobuf/writer.hpp"

namespace brainyard::swarm {
namespace {

std::string json_frame(std::string_view op, std::string_view world, const auto& fill) {
  return JsonWriter::text_of([&](JsonWriter& json) {
           json.field("op", op);
           if (!world.empty()) json.field("world", world);
           fill(json);
         }) +
         '\n';
}

std::string protobuf_frame(std::string_view world, const auto& write_op) {
  std::string out;
  const std::size_t start = protobuf::begin_frame(out, {}, world);
  write_op(out);
  protobuf::end_frame(out, start);
  return out;
}

void write_json_tick(JsonWriter& json, TickNumber tick, std::string_view tree, std::span<const AgentId> ids,
                     std::span<const Perception> agents) {
  std::vector<Value> hps, dists;
  for (const Perception& agent : agents) {
    hps.push_back(Value::number(agent.hp));
    dists.push_back(Value::number(agent.dist));
  }
  json.field("tick", tick);
  json.field("time", tick);
  json.list("spawn", ids.first(tick == 1 ? ids.size() : 0), [&](JsonWriter&, AgentId agent) {
    json.field("agent", agent);
    json.field("tree", tree);
  });
  json.list("columns", std::array{ids}, [&](JsonWriter&, std::span<const AgentId> block) {
    json.list("agents", block);
    json.field("vars", [&](JsonWriter&) {
      json.list("hp", hps);
      json.list("dist", dists);
    });
  });
}

// Each of these two tells whether the reply is a refusal.
bool read_json_reply(std::string_view frame, const TakeCommand& take, ReplySummary& reply) {
  json::Reader reader(frame, kDeepestValue);
  bool refused = false;
  std::string action;
  const auto read_command = [&] {
    AgentId agent = 0;
    action.clear();
    reader.each_member([&](std::string_view key) {
      if (key == "agent")
        agent = reader.id();
      else if (key == "action")
        action = reader.string();
      else
        reader.skip();
    });
    if (take) take(agent, action);
  };
  const auto read_error_field = [&](std::string_view key) {
    if (reply.errors > 0 || (key != "code" && key != "message")) return reader.skip();
    (key == "code" ? reply.code : reply.message).assign(reader.string());
  };
  std::uint64_t left_out = 0;
  reader.each_member([&](std::string_view key) {
    if (key == "op")
      refused = reader.string() == "error";
    else if (key == "world")
      reply.world = reader.string();
    else if (key == "tick")
      reply.tick = reader.whole_number();
    else if (key == "more")
      reply.more = reader.boolean();
    else if (key == "commands")
      reader.each_item(read_command);
    else if (key == "errors_left_out")
      left_out = reader.whole_number();
    else if (key == "errors")
      reader.each_item([&] {
        reader.each_member(read_error_field);
        ++reply.errors;
      });
    else
      read_error_field(key);
  });
  if (!reply.more) reply.errors += left_out;
  return refused;
}

bool read_protobuf_reply(std::string_view frame, const TakeCommand& take, ReplySummary& reply) {
  thread_local game::ReplyPart part;
  part.read(frame);
  for (const game::CommandRun& run : part.commands.runs) {
    for (std::size_t at = 0; take && at < run.agents.size(); ++at)
      take(run.agents[at], part.names[run.action]);
  }
  const game::Notice& first = part.errors.empty() ? part.refusal : part.errors.front();
  const std::uint64_t errors = part.errors.size() + (part.more ? 0 : part.errors_left_out);
  reply = {std::string(part.world), part.tick, part.more, errors, first.code, first.message};
  return part.op == protobuf::ReplyField::kError;
}

}  // namespace

std::string hello_frame(Encoding encoding, std::string_view token) {
  if (encoding == Encoding::kJson)
    return json_frame("hello", "", [&](JsonWriter& json) { json.field("token", token); });
  return protobuf_frame("", [&](std::string& out) { game::write_hello(out, token); });
}

WorldFrames::WorldFrames(Encoding encoding, std::string name, AgentId first)
    : name_(std::move(name)),
      first_(first),
      notes_(encoding == Encoding::kJson ? nullptr : std::make_unique<game::Notes>(0)) {}
WorldFrames::WorldFrames(WorldFrames&&) noexcept = default;
WorldFrames::~WorldFrames() = default;

std::string WorldFrames::open() const {
  if (!notes_) return json_frame("open", name_, [](JsonWriter& json) { json.field("fresh", true); });
  return protobuf_frame(name_, [](std::string& out) {
    game::put_nested(out, protobuf::RequestField::kOpen,
                     [&] { game::put_uint64(out, protobuf::OpenField::kFresh, 1); });
  });
}

std::string WorldFrames::close() const {
  if (!notes_) return json_frame("close", name_, [](JsonWriter&) {});
  return protobuf_frame(name_,
                        [](std::string& out) { game::put_head(out, protobuf::RequestField::kClose, 0); });
}

std::string WorldFrames::tick(TickNumber tick, std::string_view tree, std::span<const Perception> agents) {
  if (!notes_) {
    std::vector<AgentId> ids(agents.size());
    std::iota(ids.begin(), ids.end(), first_);
    return json_frame("tick", name_,
                      [&](JsonWriter& json) { write_json_tick(json, tick, tree, ids, agents); });
  }
  game::Table& table = notes_->agents;
  game::Table::Column &hps = table.column("hp"), &dists = table.column("dist");
  for (std::size_t row = 0; row < agents.size(); ++row) {
    if (tick == 1) notes_->spawn(first_ + row, protobuf::SpawnField::kTree, tree, {});
    // The workload sends every value in every tick, changed or not.
    table.set(first_ + row, hps, agents[row].hp, true);
    table.set(first_ + row, dists, agents[row].dist, true);
  }
  return protobuf_frame(name_, [&](std::string& out) {
    game::write_tick(out, {tick, static_cast<double>(tick), notes_->take()}, tick - 1, false);
  });
}

ReplySummary read_reply(Encoding encoding, std::string_view frame, const TakeCommand& take) {
  ReplySummary reply;
  if ((encoding == Encoding::kJson ? read_json_reply : read_protobuf_reply)(frame, take, reply))
    throw std::runtime_error("the server refused a request: " + reply.code + ": " + reply.message);
  return reply;
}

}  // namespace brainyard::swarm
