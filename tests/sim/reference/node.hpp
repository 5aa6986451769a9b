// A node of the reference interpreter. Each agent has a whole tree of its own, state and all.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/value/ids.hpp"
#include "core/value/value.hpp"

namespace brainyard::reference {

enum class Status : std::uint8_t { kSuccess, kFailure, kRunning };

inline Status succeed_if(bool condition) { return condition ? Status::kSuccess : Status::kFailure; }

using Variables = std::map<std::string, Value, std::less<>>;
// Events are numbered as they reach an agent. A mark is the number that the next one will get.
using EventMark = std::uint64_t;

struct Node;

// Wiped on every entry. Each kind uses the fields that it needs.
struct Memory {
  std::size_t index = 0;
  double count = 0;
  double limit = 0;
  Micros began = 0;
  Micros deadline = kNever;
  EventMark mark = 0;
  CommandId command = 0;  // Cancelled when the node ends or is aborted.
  Value value;
  std::vector<Value> values;
  std::vector<std::size_t> order;
  std::map<std::size_t, Status> ended;
  std::map<const Node*, Micros> transition_due;
  std::map<std::string, EventMark, std::less<>> left_at;
};

// The random numbers of a Cooldown's or Throttle's wait.
struct Draw {
  std::optional<Micros> wait_began;
  std::uint64_t stream = 0;
};

struct DelayedRun {
  Micros due = 0;
  std::vector<Value> cached;
};

// Kept until the agent is given another tree, or under rules 2 is reset.
struct Lasting {
  double count = 0;
  std::optional<Status> result;
  std::optional<Micros> time;
  std::optional<EventMark> armed_at;
  std::vector<DelayedRun> delayed;
  std::vector<Value> values;
  Draw draw;
  std::map<std::string, Draw> timer_by_value;  // For a Cooldown with `per`, by the value as JSON.
};

struct Kind;

struct Node {
  const Kind* kind = nullptr;
  std::string name;
  Value id;
  Value args;
  std::vector<std::string> input;
  std::vector<std::string> output;
  std::vector<std::string> callee_input;
  std::vector<std::string> callee_output;
  Node* parent = nullptr;
  std::vector<Node> children;

  bool running = false;
  Memory memory;
  Lasting lasting;
  Variables locals;  // Every key that a Scope or Subtree declares, set or not.

  const Value& arg(std::string_view key) const { return args.field(key); }
  // This node and all below it, parents first.
  std::vector<Node*> subtree();
};

// Models, and trees in the nested dialect, by path.
using TreeFiles = std::map<std::string, Value, std::less<>>;

// Fills `node`, which must not move afterwards. Trusts the files: they have been through the real loader.
void build_node(Node& node, const Value& source, const TreeFiles& files);

}  // namespace brainyard::reference
