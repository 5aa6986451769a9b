// Nodes that change, bound or remember what one child does. A node that ends aborts its child by doing so.
#include "core/engine/random.hpp"
#include "core/value/text.hpp"
#include "tests/sim/reference/kinds.hpp"
#include "tests/sim/reference/world.hpp"

namespace brainyard::reference {
namespace {

template <Status kOnSuccess, Status kOnFailure>
Status translate(Turn& turn) {
  if (turn.node.children.empty()) return kOnSuccess;
  const Status status = turn.child();
  if (status == Status::kRunning) return status;
  return status == Status::kSuccess ? kOnSuccess : kOnFailure;
}

Status assertion(Turn& turn) {
  const Status status = turn.child();
  if (status == Status::kFailure) throw Fault();
  return status;
}

Status guard(Turn& turn) {
  return turn.evaluate(turn.arg("value")).is_true() ? turn.child() : Status::kFailure;
}

bool was_answered_in_time(Turn& turn) {
  for (const Node* node : turn.node.subtree()) {
    if (!node->running || node->memory.command == 0) continue;
    const std::optional<Answer>& answer = turn.agent.awaited.at(node->memory.command);
    if (answer && answer->arrived < turn.memory.deadline) return true;
  }
  return false;
}

Status timeout(Turn& turn) {
  if (turn.fresh) turn.memory.deadline = turn.now() + span(turn.number_arg(0, "time", 0));
  if (turn.fresh || turn.now() < turn.memory.deadline) return turn.child();
  if (turn.agent.world.rules == 1 || !was_answered_in_time(turn)) return Status::kFailure;
  return succeed_if(turn.child() == Status::kSuccess);
}

Status max_time(Turn& turn) {
  if (turn.fresh) turn.memory.deadline = turn.now() + span(turn.number_arg("maxTime", 0) / 1000);
  const Status status = turn.child();
  return turn.now() > turn.memory.deadline ? Status::kFailure : status;
}

Status once(Turn& turn) {
  if (turn.node.lasting.result) return Status::kFailure;
  if (turn.child() == Status::kRunning) return Status::kRunning;
  turn.node.lasting.result = Status::kSuccess;
  return Status::kSuccess;
}

Status limiter(Turn& turn) {
  if (turn.fresh && turn.node.lasting.count >= turn.number_arg("maxLoop", 0)) return Status::kFailure;
  const Status status = turn.child();
  if (status != Status::kRunning) ++turn.node.lasting.count;
  return status;
}

// Works out a length with the random numbers of the wait that began at that time.
Micros wait_length(Turn& turn, std::string_view key, Draw& draw, std::optional<Micros> began) {
  Agent& agent = turn.agent;
  if (turn.arg(key).as_string().find("random") == std::string_view::npos)
    return span(turn.number_arg(key, 0));
  if (draw.wait_began != began) {
    draw = {began, scramble(~agent.random_state)};
    agent.random();
  }
  const std::uint64_t own_stream = std::exchange(agent.random_state, draw.stream);
  const Micros length = span(turn.number_arg(key, 0));
  agent.random_state = own_stream;
  return length;
}

Status cooldown_per_value(Turn& turn) {
  Agent& agent = turn.agent;
  if (turn.fresh) turn.memory.value = turn.evaluate(turn.arg("per"));
  Draw& timer = turn.node.lasting.timer_by_value[to_json(turn.memory.value)];
  if (turn.fresh) {
    const std::uint64_t own_stream = std::exchange(agent.random_state, timer.stream);
    const Micros length = span(turn.number_arg("duration", 0));
    agent.random_state = own_stream;
    if (timer.wait_began && turn.now() < *timer.wait_began + length) return Status::kFailure;
  }
  const Status status = turn.child();
  const bool draws = turn.arg("duration").as_string().find("random") != std::string_view::npos;
  if (status == Status::kSuccess)
    timer = {turn.now(), draws ? static_cast<std::uint64_t>(agent.random() * 0x1p53) : 0};
  return status;
}

Status cooldown(Turn& turn) {
  if (!turn.arg("per").is_null()) return cooldown_per_value(turn);
  const Value& key = turn.arg("key");
  std::optional<Micros>& last_success =
      key.is_null() ? turn.node.lasting.time : turn.agent.cooldowns[to_text(key)];
  if (turn.fresh) {
    Draw& draw = key.is_null() ? turn.node.lasting.draw : turn.agent.cooldown_draws[to_text(key)];
    const Micros duration = wait_length(turn, "duration", draw, last_success);
    if (last_success && turn.now() < *last_success + duration) return Status::kFailure;
  }
  const Status status = turn.child();
  if (status == Status::kSuccess) last_success = turn.now();
  return status;
}

Status reset_cooldown(Turn& turn) {
  turn.agent.cooldowns[to_text(turn.arg("key"))].reset();
  return Status::kSuccess;
}

Status throttle(Turn& turn) {
  Lasting& last = turn.node.lasting;
  if (turn.fresh) {
    const Micros interval = wait_length(turn, "interval", last.draw, last.time);
    if (last.time && last.result && turn.now() < *last.time + interval) return *last.result;
    turn.memory.began = turn.now();
  }
  const Status status = turn.child();
  if (status != Status::kRunning) last = {.result = status, .time = turn.memory.began, .draw = last.draw};
  return status;
}

std::vector<Value> expressions_of(const Node& node) {
  std::vector<Value> texts;
  for (const char* key : {"scores", "inputs"}) {
    texts.insert(texts.end(), node.arg(key).as_list().begin(), node.arg(key).as_list().end());
  }
  for (const MapEntry& entry : node.arg("bind").as_map()) texts.push_back(entry.value);
  if (node.name != "Let" && node.name != "SetField") texts.push_back(node.arg("value"));
  for (const char* key : {"when",   "time", "count",  "maxLoop", "duration", "interval", "delay", "timeout",
                          "after",  "hold", "freeze", "first",   "then",     "retry",    "per",   "who",
                          "amount", "from", "notice", "keep",    "while",    "by"}) {
    texts.push_back(node.arg(key));
  }
  std::erase_if(texts, [](const Value& text) { return !text.is_string(); });
  return texts;
}

std::vector<Value> watched_values(Turn& turn) {
  Agent& agent = turn.agent;
  std::vector<Value> values;
  for (const Value& key : turn.arg("keys").as_list())
    values.push_back(agent.read(turn.node, key.as_string()));
  for (const Node* node : turn.node.children[0].subtree()) {
    for (const std::string& key : node->input) values.push_back(agent.read(turn.node, key));
    for (const Value& key : node->arg("cacheVars").as_list())
      values.push_back(agent.read(turn.node, key.as_string()));
    if (node->name == "ChooseVictim" || node->name == "Sense" || node->name == "Increase")
      values.push_back(agent.read(turn.node, node->output[0]));
    if (node->name == "ChooseVictim" || node->name == "DropThreat" || !node->arg("lowest").is_null())
      values.push_back(agent.read(turn.node, agent.world.space.position_key()));
    for (const Value& text : expressions_of(*node)) {
      for (const std::string& key : agent.world.formula(text.as_string()).keys) {
        values.push_back(agent.read(turn.node, key));
      }
    }
  }
  return values;
}

Status cached(Turn& turn) {
  Lasting& last = turn.node.lasting;
  if (turn.fresh) {
    std::vector<Value> values = watched_values(turn);
    if (last.result && values == last.values) return *last.result;
    last = {.values = std::move(values)};
  }
  const Status status = turn.child();
  if (status != Status::kRunning) last.result = status;
  return status;
}

// A Scope is a Subtree with no parameters.
Status scope(Turn& turn) {
  Node& node = turn.node;
  if (turn.fresh) {
    for (auto& [key, value] : node.locals) value = node.arg("vars").field(key);
    for (std::size_t slot = 0; slot < node.callee_input.size(); ++slot) {
      if (!turn.input(slot).is_null()) node.locals[node.callee_input[slot]] = turn.input(slot);
    }
  }
  const Status status = turn.child();
  for (const std::string& key : node.callee_output) turn.outputs.push_back(node.locals[key]);
  return status;
}

}  // namespace

void add_decorators(Kinds& kinds) {
  kinds["Not"] = {translate<Status::kFailure, Status::kSuccess>};
  kinds["AlwaysSuccess"] = {translate<Status::kSuccess, Status::kSuccess>};
  kinds["AlwaysFail"] = {translate<Status::kFailure, Status::kFailure>};
  kinds["Assert"] = {assertion};
  kinds["Guard"] = {guard};
  kinds["Timeout"] = {timeout};
  kinds["MaxTime"] = {max_time};
  kinds["Once"] = {once};
  kinds["Limiter"] = {limiter};
  kinds["Cooldown"] = {cooldown};
  kinds["ResetCooldown"] = {reset_cooldown};
  kinds["Throttle"] = {throttle};
  kinds["Cached"] = {cached};
  kinds["Scope"] = {scope};
  kinds["Subtree"] = {scope};
}

}  // namespace brainyard::reference
