// What every file of nodes uses: a way to declare each kind, and readers for its arguments.
#pragma once

#include <initializer_list>
#include <optional>

#include "core/compile/node_builder.hpp"
#include "core/engine/steps.hpp"
#include "core/load/outcomes.hpp"

namespace brainyard {

// Fills in the spec of a kind just added. A modifier applies to the argument declared last.
class KindDeclaration {
 public:
  using Names = std::initializer_list<const char*>;

  KindDeclaration(std::vector<NodeKind>& kinds, Category category, const char* name, const char* doc,
                  std::function<std::unique_ptr<Behavior>(NodeBuilder&)> make);

  KindDeclaration& aliases(Names names);
  KindDeclaration& input(Names labels, std::initializer_list<Holds> holds = {});
  KindDeclaration& output(Names labels, std::initializer_list<Holds> holds = {});
  KindDeclaration& children(int fewest, int most);
  KindDeclaration& hidden();
  KindDeclaration& role(Role role);
  KindDeclaration& outcomes(OutcomeRule rule);
  KindDeclaration& arg(const char* name, ArgType type, const char* doc);
  KindDeclaration& required();
  KindDeclaration& list();
  KindDeclaration& fallback(Value value);
  KindDeclaration& options(Names names);
  KindDeclaration& or_input(int index);
  KindDeclaration& names(Named what);
  KindDeclaration& subject();

 private:
  NodeSpec& spec_;
};

// A composite takes any number of children, a decorator one, and the others none. `settings` follow the
// builder in the call to Kind's constructor.
template <class Kind, class... Settings>
KindDeclaration declare(std::vector<NodeKind>& kinds, Category category, const char* name, const char* doc,
                        Settings... settings) {
  return {kinds, category, name, doc,
          [=](NodeBuilder& builder) { return std::unique_ptr<Behavior>(new Kind(builder, settings...)); }};
}

// A numeric argument: a constant or an expression. If an input is given for it and is set, the input wins.
class NumberArg {
 public:
  NumberArg(NodeBuilder& builder, std::string_view name, int input = -1)
      : NumberArg(builder, name, builder.arg(name), input) {}
  NumberArg(NodeBuilder& builder, std::string_view name, const Value& written, int input = -1);

  bool given() const { return constant_ || expression_ || input_.used(); }
  bool has_input() const { return input_.used(); }
  bool is_constant() const { return is_constant_; }
  bool draws_random() const { return expression_ && expression_->draws_random(); }
  Micros constant_span() const { return constant_span_; }

  // Empty after a fault, which has been reported. With no `otherwise`, a missing value is a fault.
  std::optional<double> get(Agent agent, std::optional<double> otherwise = {}) const {
    return is_constant() && constant_ ? constant_ : work_out(agent, otherwise);
  }
  // As a span of seconds; 0 if it has no value.
  [[gnu::always_inline]] std::optional<Micros> span(const Agent& agent) const {
    return is_constant() ? constant_span_ : work_out_span(agent);
  }

  // Capped so that adding it to a time cannot overflow.
  static Micros span_of(double seconds);

 private:
  std::optional<double> work_out(Agent agent, std::optional<double> otherwise) const;

  std::optional<Micros> work_out_span(const Agent& agent) const;

  bool is_constant_ = false;
  Variable input_;
  Micros constant_span_ = 0;
  std::optional<double> constant_;
  std::optional<Expression> expression_;
  std::string name_;
};

// The classic dialect's times are in milliseconds, and are up only once strictly more has passed.
inline std::optional<Micros> strictly_after_milliseconds(const NumberArg& milliseconds, Agent agent) {
  const std::optional<double> count = milliseconds.get(agent, 0);
  return count ? std::optional(agent.now() + NumberArg::span_of(*count / 1000) + 1) : std::nullopt;
}

// A result as it is kept in a word, where 0 means none.
inline std::int64_t remembered(bool succeeded) { return succeeded ? 1 : -1; }

constexpr std::uint8_t hook_bit(Hook hook) { return 1U << static_cast<unsigned>(hook); }

// The input if it is set, else the argument.
inline const Value& input_or(Agent agent, std::size_t input, const Value& argument) {
  const Value& value = agent.input(input);
  return value.is_null() ? argument : value;
}

inline std::optional<Expression> optional_expression(NodeBuilder& builder, std::string_view name) {
  const Value& text = builder.arg(name);
  return text.is_null() ? std::nullopt : builder.expression(text.as_string());
}

// A condition that faults is not met.
inline bool is_met(const Agent& agent, const Expression& condition) {
  return agent.evaluate(condition).value_or(Value()).is_true();
}

// The entries of an argument that must be a map, if it is given. Lua cannot tell an empty one from a list.
std::span<const MapEntry> map_argument(NodeBuilder& builder, std::string_view name, const Value& given);

// Numbers that count turns or ticks: NaN and negatives become 0, and fractions round up.
std::int64_t to_count(double number);

// Whether the node's parent is the built-in one of that name.
bool parent_is(const NodeBuilder& builder, std::string_view name);

}  // namespace brainyard
