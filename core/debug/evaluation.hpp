// What a node read in one step, written down as the engine reads it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/engine/agent.hpp"

namespace brainyard::debug {

// kEngine is for what is no variable: an event, a timer, a search, the clock or a random draw.
enum class ReadFrom : std::uint8_t { kOwn, kScope, kGroup, kShared, kEntity, kEngine };

std::string_view word_for(ReadFrom from);

struct Read {
  std::string name;
  Value value;  // Always a copy: a value that is moved here may be a view of a column.
  ReadFrom from = ReadFrom::kOwn;
};

// In the order of reading. Each name comes once, and there are kMostReads at most.
using Reads = std::vector<Read>;
constexpr std::size_t kMostReads = 64;

void add_read(Reads& reads, Read read);
Read read_of_variable(const Agent& agent, std::string_view key, Value value);

struct Evaluation {
  enum class Kind : std::uint8_t {
    kExpression,
    kForCandidate,  // An expression of a Pick, for its next candidate.
    kInputs,        // What the node reads without an expression.
    kPicked,        // `result` lists a Pick's choice.
    kOffered,       // `node` is the State whose transitions its machine is about to try.
    kTaken,         // `node` is the Transition that it took.
  };

  Kind kind = Kind::kExpression;
  NodeIndex node = 0;
  Reads reads;
  Value result;
  bool faulted = false;
};

using VariableNames = std::function<std::string_view(VariableHandle)>;

// Evaluates the expression once, in `environment`, and adds what that reads to `reads`.
bool evaluate_and_note(const Agent& agent, const Expression& expression, Environment& environment,
                       const VariableNames& names, Value& result, Reads& reads);

}  // namespace brainyard::debug
