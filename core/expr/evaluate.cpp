#include <array>

#include "core/expr/code.hpp"
#include "core/expr/lexer.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace expr {
namespace {

// A register points at its value, so reading a variable, a constant or a field counts no reference. What
// an instruction makes is kept in the register's own place in `made`.
struct Registers {
  const Value** values;
  Value* made;

  void put(std::size_t target, Value value) const {
    made[target] = std::move(value);
    values[target] = &made[target];
  }
};

std::string describe_operand(const Value& value) {
  constexpr std::size_t kLongestShownString = 40;
  if (value.is_null()) return "unset";
  const bool shown = !value.is_list() && !value.is_map() && value.as_string().size() <= kLongestShownString;
  return shown ? to_json(value) : std::string(describe_type(value));
}

[[gnu::cold]] bool refuse_operand(const Site& site, std::string_view user, const Value* const* operands,
                                  Misuse misuse, std::string& fault) {
  fault = quote_source(site.operands[misuse.operand]) + " is " + describe_operand(*operands[misuse.operand]) +
          ", but " + quote_source(user) + " needs " + misuse.need;
  return false;
}

template <class Read>
const Value& read_dotted(const DottedName& name, const Read& read) {
  for (std::size_t dropped = 0; dropped < name.keys.size(); ++dropped) {
    const Value& stored = read(name.keys[dropped]);
    if (!stored.is_null()) return name.within(stored, dropped);
  }
  return Value::null();
}

// Anything within nothing is nothing, so `targets[0].hp < 10` is just false while there is no target.
Misuse look_up(const Value** operands) {
  const Value &container = *operands[0], &key = *operands[1];
  if (container.is_null() || (key.is_null() && (container.is_list() || container.is_map()))) {
    operands[0] = &Value::null();
  } else if (container.is_map()) {
    if (!key.is_key()) return {1, "a string or a whole number as a map's key"};
    operands[0] = &container.field(key);
  } else if (container.is_list()) {
    __int128 index = 0;
    if (!to_integer(key, index)) return {1, "a whole number as a list's index"};
    const std::span<const Value> items = container.as_list();
    operands[0] =
        index >= 0 && index < items.size() ? &items[static_cast<std::size_t>(index)] : &Value::null();
  } else {
    return {0, "a list or a map"};
  }
  return {};
}

Misuse read_entity(const DottedName& name, Environment& environment, const Value*& operand) {
  if (operand->is_null()) return {};
  __int128 id = 0;
  if (const std::optional<std::uint64_t> plain = operand->to_unsigned()) {
    id = *plain;
  } else if (!to_integer(*operand, id) || id < 0) {
    return {0, "an id: a whole number from 0"};
  }
  operand = &read_dotted(name, [&](const BoundKey& key) -> const Value& {
    return environment.fact(static_cast<std::uint64_t>(id), key);
  });
  return {};
}

const Value& read_candidate(const DottedName& name, Environment& environment) {
  const Candidate& candidate = *environment.candidate;
  const std::optional<std::uint64_t> id = candidate.item.to_unsigned();
  return read_dotted(name, [&](const BoundKey& key) -> const Value& {
    if (candidate.item.is_map()) return candidate.item.field(key.text);
    if (key.text == std::string_view("id")) return candidate.item;
    if (key.text == std::string_view("distance")) return candidate.distance;
    if (candidate.thing) return environment.fact_of(*candidate.thing, key);
    return id ? environment.fact(*id, key) : Value::null();
  });
}

// False, leaving `result` alone, if the answer needs more than doubles.
[[gnu::always_inline]] inline bool try_quick(Quick op, double a, double b, Value& result) {
  return with_operator(op, [&]<Quick kOp>() {
    if constexpr (is_comparison(kOp)) {
      if (__builtin_isunordered(a, b)) return false;
      result = Value::boolean(quick_comparison<kOp>(a, b));
    } else {
      const double number = quick_arithmetic<kOp>(a, b);
      if (!is_settled(number)) return false;
      result = Value::number(number);
    }
    return true;
  });
}

bool execute(const Expression::Code& code, Registers registers, Environment& environment, Value& result,
             std::string& fault) {
  const Instruction* const first = code.instructions.data();
  for (const Instruction* next = first;;) {
    const Instruction& step = *next++;
    const Value** const operands = registers.values + step.target;
    switch (step.opcode) {
      case Opcode::kConstant:
        *operands = &code.constants[step.argument];
        break;
      case Opcode::kVariable:
        *operands = &environment.variable(step.argument);
        break;
      case Opcode::kDotted:
        *operands = &read_dotted(code.names[step.argument], [&](const BoundKey& key) -> const Value& {
          return environment.variable(key.handle);
        });
        break;
      case Opcode::kEntity:
        if (const Misuse misuse = read_entity(code.names[step.argument], environment, *operands)) {
          return refuse_operand(code.sites[step.site], "entity", operands, misuse, fault);
        }
        break;
      case Opcode::kEvent:
        registers.put(step.target,
                      Value::boolean(environment.has_event(code.constants[step.argument].as_string())));
        break;
      case Opcode::kCandidate:
        *operands = &environment.candidate->item;
        break;
      case Opcode::kCandidateFact:
        *operands = &read_candidate(code.names[step.argument], environment);
        break;
      case Opcode::kSearch: {
        Value found;
        const Site& site = code.sites[step.site];
        if (const Misuse misuse = run_search(code.searches[step.argument], operands, environment, found))
          return refuse_operand(site, site.operation->name, operands, misuse, fault);
        registers.put(step.target, std::move(found));
        break;
      }
      case Opcode::kIndex:
        if (const Misuse misuse = look_up(operands)) {
          return refuse_operand(code.sites[step.site], "[]", operands, misuse, fault);
        }
        break;
      case Opcode::kQuickConstant:
        operands[1] = &code.constants[step.argument];
        [[fallthrough]];
      case Opcode::kQuick:
        if (try_quick(step.quick, operands[0]->as_number(), operands[1]->as_number(),
                      registers.made[step.target])) {
          *operands = &registers.made[step.target];
          break;
        }
        [[fallthrough]];
      case Opcode::kApply: {
        const Site& site = code.sites[step.site];
        Call call{{operands, site.operands.size()}, environment, {}};
        if (const Misuse misuse = site.operation->apply(call)) {
          return refuse_operand(site, site.operation->name, operands, misuse, fault);
        }
        registers.put(step.target, std::move(call.result));
        break;
      }
      case Opcode::kNot:
        registers.put(step.target, Value::boolean(!(*operands)->is_true()));
        break;
      case Opcode::kJump:
        next = first + step.argument;
        break;
      case Opcode::kJumpIfTrue:
        if ((*operands)->is_true()) next = first + step.argument;
        break;
      case Opcode::kJumpIfFalse:
        if (!(*operands)->is_true()) next = first + step.argument;
        break;
      case Opcode::kReturn:
        result = *operands == registers.made ? std::move(*registers.made) : Value(**operands);
        return true;
    }
  }
}

template <std::size_t kCount>
bool execute_on_stack(const Expression::Code& code, Environment& environment, Value& result,
                      std::string& fault) {
  std::array<const Value*, kCount> values;
  std::array<Value, kCount> made;
  return execute(code, {values.data(), made.data()}, environment, result, fault);
}

}  // namespace

bool run_instructions(const Expression::Code& code, Environment& environment, Value& result,
                      std::string& fault) {
  // Every register is set up and torn down, so small expressions get few.
  if (code.registers <= 4) return execute_on_stack<4>(code, environment, result, fault);
  if (code.registers <= 32) return execute_on_stack<32>(code, environment, result, fault);
  std::vector<const Value*> values(code.registers);
  std::vector<Value> made(code.registers);
  return execute(code, {values.data(), made.data()}, environment, result, fault);
}

}  // namespace expr

bool Expression::evaluate(Environment& environment, Value& result, std::string& fault) const {
  if (const auto& simple = comparison_) {
    const double number = environment.variable(simple->variable).as_number();
    if (expr::try_quick(simple->op, number, simple->number, result)) return true;
  }
  const expr::Instruction* const first = code_->instructions.data();
  if (first[0].opcode == expr::Opcode::kVariable && first[1].opcode == expr::Opcode::kReturn) {
    result = environment.variable(first->argument);
    return true;
  }
  // As in `count + 1`.
  if (first[0].opcode == expr::Opcode::kVariable && first[1].opcode == expr::Opcode::kQuickConstant &&
      first[2].opcode == expr::Opcode::kReturn &&
      expr::try_quick(first[1].quick, environment.variable(first->argument).as_number(),
                      code_->constants[first[1].argument].as_number(), result)) {
    return true;
  }
  return expr::run_instructions(*code_, environment, result, fault);
}

}  // namespace brainyard
