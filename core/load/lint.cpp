#include "core/load/lint.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/expr/expression.hpp"
#include "core/load/fields.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

// What a node may do. False means never, so whatever is not known is true. Faults are not counted.
struct Outcomes {
  bool succeeds = true;
  bool fails = true;
  bool runs = true;

  Outcomes inverted() const { return {fails, succeeds, runs}; }
};

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool names_first_input(const NodeSource& node) { return !node.input.empty() && !node.input.front().empty(); }

bool has_no_count(const NodeSource& loop) {
  // Only the classic loops read a negative count as "for ever".
  const bool classic = !loop.spec->name.starts_with("RepeatUntil");
  const auto endless = [&](const Value& count) {
    return count.is_null() || (classic && count.as_number() < 0);
  };
  return endless(loop.args.field("count")) && endless(loop.args.field("maxLoop")) && !names_first_input(loop);
}

struct UnusedBinder final : VariableBinder {
  VariableHandle bind(std::string_view) override { return 0; }
};

void check_own_expressions(const NodeSource& node, Reporter& reporter) {
  for (const ArgSpec& arg : node.spec->args) {
    if (arg.type != ArgType::kExpression && arg.type != ArgType::kInt && arg.type != ArgType::kFloat)
      continue;
    const Value& value = node.args.field(arg.name);
    for (const Value& text : value.is_list() ? value.as_list() : std::span(&value, 1)) {
      UnusedBinder binder;
      std::string problem;
      if (!text.is_string() || Expression::compile(text.as_string(), binder, problem)) continue;
      // In the compiler's own words, so that one in a subtree that it does see shows once.
      about(node, reporter).error(fmt::format("in '{:.200}': {}", text.as_string(), problem));
    }
  }
}

class DeadEndFinder {
 public:
  explicit DeadEndFinder(Reporter& reporter) : reporter_(reporter) {}

  Outcomes visit(const NodeSource& node) {
    std::vector<Outcomes> children;
    children.reserve(node.children.size());
    for (const NodeSource& child : node.children) children.push_back(visit(child));
    if (node.spec->scripted) return {};
    return children.empty() ? of_leaf(node) : of_parent(node, children);
  }

 private:
  static Outcomes of_leaf(const NodeSource& node) {
    const std::string& name = node.spec->name;
    if (is_one_of(name,
                  {"Log", "Let", "Clear", "Now", "Calculate", "JustSuccess", "AlwaysSuccess", "GameSend"})) {
      return {true, false, false};
    }
    if (is_one_of(name, {"JustFailure", "AlwaysFail"})) return {false, true, false};
    if (is_one_of(name, {"Runner", "AlwaysRunning"})) return {false, false, true};
    if (is_one_of(name, {"Wait", "WaitMilliseconds", "WaitForCount", "WaitForEvent"}))
      return {true, false, true};
    if (name == "Command")
      return node.args.field("await").is_true() ? Outcomes{} : Outcomes{true, false, false};
    if (name == "Check") {
      const std::string_view test = trim_spaces(node.args.field("value").as_string());
      return {test != "false", test != "true", false};
    }
    return {.runs = node.spec->category != Category::kCondition};
  }

  Outcomes of_parent(const NodeSource& node, const std::vector<Outcomes>& children) const {
    const std::string& name = node.spec->name;
    const Outcomes& first = children.front();
    const bool ends = first.succeeds || first.fails;
    if (is_one_of(name, {"Sequence", "ReactiveSequence"})) return of_chain(node, children, true);
    if (is_one_of(name, {"Selector", "ReactiveSelector"})) return of_chain(node, children, false);
    if (name == "Not") return first.inverted();
    if (is_one_of(name, {"Scope", "Subtree"})) return first;
    if (name == "AlwaysSuccess") return {ends, false, first.runs};
    if (name == "AlwaysFail") return {false, ends, first.runs};
    if (name == "AlwaysRunning") return {false, false, true};
    if (is_one_of(name, {"Cooldown", "Guard", "Timeout", "MaxTime", "Limiter"}))
      return {first.succeeds, true, first.runs};
    if (name == "IfElse") {
      if (!first.succeeds && children.size() > 1)
        report_unreachable(node.children[1], node.children[0], "succeeds");
      if (!first.fails && children.size() > 2)
        report_unreachable(node.children[2], node.children[0], "fails");
    }
    if (name == "Repeat" && node.args.field("count").as_number() <= 0 && !names_first_input(node)) {
      about(node.children[0], reporter_)
          .warning("unreachable: the Repeat above it has a count below 1; Repeater is the loop without end");
    }
    return has_no_count(node) ? of_endless_loop(node, first) : Outcomes{};
  }

  // A sequence goes on after a success, and a selector after a failure.
  Outcomes of_chain(const NodeSource& node, const std::vector<Outcomes>& children, bool is_sequence) const {
    Outcomes all{true, false, false};
    for (std::size_t at = 0; at < children.size() && all.succeeds; ++at) {
      const Outcomes child = is_sequence ? children[at] : children[at].inverted();
      all = {child.succeeds, all.fails || child.fails, all.runs || child.runs};
      if (!child.succeeds && at + 1 < children.size()) {
        report_unreachable(node.children[at + 1], node.children[at], is_sequence ? "succeeds" : "fails");
      }
    }
    return is_sequence ? all : all.inverted();
  }

  // Repeating something that takes time for ever is an ordinary way to write a brain, and is let be.
  Outcomes of_endless_loop(const NodeSource& node, const Outcomes& child) const {
    const std::string& name = node.spec->name;
    const NodeReporter report = about(node, reporter_);
    if (name == "Repeater") {
      if (!child.runs) {
        report.warning(
            "this loop can never end, and its child never waits, so it will spend the step budget every "
            "tick");
      }
      return {false, false, true};
    }
    const bool until_success = is_one_of(name, {"RepeatUntilSuccess", "LoopUntilSuccess"});
    if (!until_success && !is_one_of(name, {"RepeatUntilFailure", "LoopUntilFailure"})) return {};
    if (until_success ? child.succeeds : child.fails) return {};
    report.warning(fmt::format("this loop can never end: it has no count, and its child never {}",
                               until_success ? "succeeds" : "fails"));
    return {false, false, true};
  }

  void report_unreachable(const NodeSource& node, const NodeSource& cause, std::string_view never) const {
    about(node, reporter_)
        .warning(fmt::format("unreachable: node {} ({}) before it never {}", to_text(cause.id), cause.name,
                             never));
  }

  Reporter& reporter_;
};

}  // namespace

void warn_of_duplicate_ids(const WrittenTree& tree, Reporter& reporter) {
  // A classic node's id is its key, and repeats only where the node has several parents.
  if (tree.dialect == Dialect::kClassic) return;
  std::unordered_map<std::string, const WrittenNode*> by_id, by_uuid;
  for (std::vector<const WrittenNode*> left{&tree.root}; !left.empty();) {
    const WrittenNode& node = *left.back();
    left.pop_back();
    const auto note = [&](auto& seen, std::string key, std::string_view what) {
      const WrittenNode& first = *seen.emplace(std::move(key), &node).first->second;
      if (&first == &node) return;
      about(node, reporter)
          .warning(fmt::format("duplicate {}: the node at line {} has it too", what, first.position.line));
    };
    if (node.has_id) note(by_id, to_text(node.id), "id");
    if (!node.uuid.empty()) note(by_uuid, node.uuid, "uuid");
    if (!node.path.empty()) continue;
    for (auto child = node.children.rbegin(); child != node.children.rend(); ++child) left.push_back(&*child);
  }
}

void report_bad_expressions(const NodeSource& root, Reporter& reporter) {
  for (std::vector<const NodeSource*> left{&root}; !left.empty();) {
    const NodeSource& node = *left.back();
    left.pop_back();
    if (node.spec && !node.spec->scripted && !node.spec->hidden) check_own_expressions(node, reporter);
    for (const NodeSource& child : node.children) left.push_back(&child);
  }
}

void warn_of_dead_ends(const NodeSource& root, Reporter& reporter) { DeadEndFinder(reporter).visit(root); }

}  // namespace brainyard
