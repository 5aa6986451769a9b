#include "core/nodes/kit.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/nodes/computed_number.hpp"

namespace brainyard {

KindDeclaration::KindDeclaration(std::vector<NodeKind>& kinds, Category category, const char* name,
                                 const char* doc, std::function<std::unique_ptr<Behavior>(NodeBuilder&)> make)
    : spec_(kinds.emplace_back(NodeKind{{name, category, doc}, std::move(make)}).spec) {
  if (category == Category::kComposite) children(0, kAnyNumber);
  if (category == Category::kDecorator) children(1, 1);
}

KindDeclaration& KindDeclaration::aliases(Names names) {
  spec_.aliases.assign(names.begin(), names.end());
  return *this;
}

KindDeclaration& KindDeclaration::input(Names labels, std::initializer_list<Holds> holds) {
  spec_.input_holds = holds;
  spec_.input.assign(labels.begin(), labels.end());
  return *this;
}

KindDeclaration& KindDeclaration::output(Names labels, std::initializer_list<Holds> holds) {
  spec_.output_holds = holds;
  spec_.output.assign(labels.begin(), labels.end());
  return *this;
}

KindDeclaration& KindDeclaration::children(int fewest, int most) {
  spec_.min_children = fewest;
  spec_.max_children = most;
  return *this;
}

KindDeclaration& KindDeclaration::hidden() {
  spec_.hidden = spec_.open_args = true;
  return *this;
}

KindDeclaration& KindDeclaration::role(Role role) {
  spec_.role = role;
  return *this;
}

KindDeclaration& KindDeclaration::outcomes(OutcomeRule rule) {
  spec_.outcomes = std::move(rule);
  return *this;
}

KindDeclaration& KindDeclaration::arg(const char* name, ArgType type, const char* doc) {
  spec_.args.push_back({name, type, doc});
  return *this;
}

KindDeclaration& KindDeclaration::required() {
  spec_.args.back().required = true;
  return *this;
}

KindDeclaration& KindDeclaration::list() {
  spec_.args.back().list = true;
  return *this;
}

KindDeclaration& KindDeclaration::fallback(Value value) {
  spec_.args.back().fallback = std::move(value);
  return *this;
}

KindDeclaration& KindDeclaration::options(Names names) {
  spec_.args.back().options.assign(names.begin(), names.end());
  return *this;
}

KindDeclaration& KindDeclaration::or_input(int index) {
  spec_.args.back().stand_in = index;
  return *this;
}

KindDeclaration& KindDeclaration::names(Named what) {
  spec_.args.back().names = what;
  return *this;
}

KindDeclaration& KindDeclaration::subject() {
  spec_.subject = spec_.args.back().name;
  return *this;
}

NumberArg::NumberArg(NodeBuilder& builder, std::string_view name, const Value& written, int input)
    : name_(name) {
  const std::vector<Variable>& inputs = builder.node().inputs;
  if (input >= 0 && static_cast<std::size_t>(input) < inputs.size()) input_ = inputs[input];
  if (written.is_string()) {
    expression_ = builder.expression(written.as_string());
  } else if (!written.is_null()) {
    constant_ = written.to_double();
    constant_span_ = span_of(*constant_);
  }
  is_constant_ = !expression_ && !input_.used();
}

Micros NumberArg::span_of(double seconds) {
  return micros_from_seconds(seconds).value_or(seconds > 0 ? 4 * kLatestTime : 0);
}

std::optional<double> NumberArg::work_out(Agent agent, std::optional<double> otherwise) const {
  std::optional<Value> value = agent.get(input_);
  if (value->is_null() && constant_) return constant_;
  if (value->is_null() && expression_) {
    value = agent.evaluate(*expression_);
    if (!value) return std::nullopt;
  } else if (value->is_null() && otherwise) {
    return otherwise;
  }
  const double number = value->to_double();
  if (!std::isnan(number)) return number;
  report_not_a_number(agent, name_, *value);
  return std::nullopt;
}

std::optional<Micros> NumberArg::work_out_span(const Agent& agent) const {
  const std::optional<double> seconds = work_out(agent, 0);
  return seconds ? std::optional(span_of(*seconds)) : std::nullopt;
}

std::span<const MapEntry> map_argument(NodeBuilder& builder, std::string_view name, const Value& given) {
  if (!given.is_map() && !given.is_null() && given != Value::list({}))
    builder.error(fmt::format("'{}' must be a map, but is {}", name, describe_type(given)));
  return given.as_map();
}

std::int64_t to_count(double number) {
  constexpr double kMost = 0x1p60;
  return number > 0 ? static_cast<std::int64_t>(std::ceil(std::min(number, kMost))) : 0;
}

bool parent_is(const NodeBuilder& builder, std::string_view name) {
  const Node* parent = builder.node().parent;
  return parent && builder.source_of(*parent).spec->is_built_in(name);
}

}  // namespace brainyard
