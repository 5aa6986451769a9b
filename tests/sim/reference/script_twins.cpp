// The Lua tasks of tests/sim/project/tasks.lua, written again in C++. Each call costs a step.
#include "tests/sim/reference/kinds.hpp"

namespace brainyard::reference {
namespace {

Value one_field(std::string_view key, const Value& value) {
  return Value().with_field(Value::string(key), value);
}

Status lua_below(Turn& turn) {
  turn.agent.take_step();
  const Value& a = turn.agent.read(turn.node, "a");
  return succeed_if(a.is_number() && a.as_number() < turn.arg("limit").as_number());
}

Status lua_roll(Turn& turn) {
  turn.agent.take_step();
  const Value given = turn.input(0);
  const auto face = static_cast<std::int64_t>(turn.agent.random() * 6);
  if (face == 0) throw Fault();
  turn.agent.write(turn.node, "n", Value::integer(face));
  return turn.succeed_with(given);
}

Status lua_stroll(Turn& turn) {
  turn.agent.take_step();
  turn.memory.index = 1;
  turn.agent.send("stride", one_field("count", Value::number(++turn.memory.count)));
  return turn.memory.count < turn.arg("strides").as_number() ? Status::kRunning : Status::kSuccess;
}

Status lua_fetch(Turn& turn) {
  if (turn.fresh) {
    turn.agent.take_step();
    turn.memory.index = 1;
    turn.memory.command = turn.agent.request("fetch", one_field("what", turn.input(0)));
  }
  const std::optional<Answer>& answer = turn.agent.awaited.at(turn.memory.command);
  if (!answer) return Status::kRunning;
  turn.agent.take_step();
  turn.outputs.assign(answer->values.as_list().begin(), answer->values.as_list().end());
  return succeed_if(answer->success);
}

Status lua_hunt(Turn& turn) {
  turn.agent.take_step();
  const auto read = [&turn](std::string_view key) { return turn.agent.read(turn.node, key); };
  turn.agent.send("hunt", one_field("from", read("pos"))
                              .with_field(Value::string("mood"), read("mood"))
                              .with_field(Value::string("prey"), read("prey"))
                              .with_field(Value::string("skill"), Value::string("bite")));
  return Status::kSuccess;
}

void lua_halt(Agent& agent, Node& node) {
  if (node.memory.index == 0) return;  // It was never called.
  try {
    agent.send("halt", {});
  } catch (const Fault& fault) {
    agent.errors.push_back(fault.code);
  }
}

}  // namespace

void add_script_twins(Kinds& kinds) {
  kinds["LuaBelow"] = {lua_below};
  kinds["LuaRoll"] = {lua_roll};
  kinds["LuaHunt"] = {lua_hunt};
  kinds["LuaStroll"] = {lua_stroll, lua_halt};
  kinds["LuaFetch"] = {lua_fetch, lua_halt};
}

}  // namespace brainyard::reference
