// The compiled form of an expression: instructions for one agent, and steps for a queue of agents.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/expr/column_steps.hpp"

namespace brainyard {
namespace expr {

// Each puts its result in the register `target`. Its operands lie in that register and the following ones.
enum class Opcode : std::uint8_t {
  kConstant,       // constants[argument]
  kVariable,       // The variable with the handle `argument`.
  kDotted,         // names[argument], among the variables.
  kEntity,         // names[argument], among an entity's facts.
  kEvent,          // Whether the event constants[argument] waits.
  kCandidate,      // `it`.
  kCandidateFact,  // names[argument], of `it`.
  kSearch,         // searches[argument].
  kIndex,          // A list's element or a map's field.
  kQuick,          // `quick` of two plain numbers; otherwise as kApply.
  kQuickConstant,  // The same, with constants[argument] as the second operand.
  kApply,          // The operation of `site`.
  kNot,
  kJump,        // To the instruction `argument`.
  kJumpIfTrue,  // These two test `target` and leave it as it is.
  kJumpIfFalse,
  kReturn,
};

struct Instruction {
  Opcode opcode;
  Quick quick;
  std::uint16_t target;
  std::uint32_t argument;
  std::uint32_t site;  // For an instruction that can fault.
};

// An operation as it stands in the text, for applying it and for naming what it refused.
struct Site {
  const Operation* operation;
  std::vector<std::string_view> operands;
};

// `it.KEY` compared with a variable, or else with a constant.
struct FactTest {
  BoundKey key;
  Quick op = Quick::kNone;
  std::optional<VariableHandle> variable;
  Value constant;
};

// Empty unless the filter is only such tests, joined by `and`. Most are, and then need no instructions.
std::vector<FactTest> plan_fact_tests(const Term& filter, VariableBinder& binder);

struct Search {
  Asks asks = Asks::kNear;
  VariableHandle position = 0;
  std::shared_ptr<const Expression::Code> filter;  // Null if it has none.
  std::vector<FactTest> tests;
};

Misuse run_search(const Search& search, const Value* const* operands, Environment& environment,
                  Value& result);

bool run_instructions(const Expression::Code& code, Environment& environment, Value& result,
                      std::string& fault);

}  // namespace expr

struct Expression::Code {
  std::uint32_t registers = 0;
  std::vector<expr::Instruction> instructions;
  std::vector<Value> constants;
  std::vector<expr::DottedName> names;
  std::vector<expr::Site> sites;
  std::vector<expr::Search> searches;
  WorldReads world_reads;
  std::vector<expr::ColumnStep> condition_steps;
  std::vector<expr::ColumnStep> value_steps;
  bool draws_random = false;
  bool reads_entities = false;
  std::string text;  // The sites hold views of it.
};

}  // namespace brainyard
