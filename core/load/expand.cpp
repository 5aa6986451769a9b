#include "core/load/expand.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/load/arguments.hpp"
#include "core/load/dialects.hpp"
#include "core/load/fields.hpp"
#include "core/load/lint.hpp"

namespace brainyard {
namespace {

// A few small files can each take in one huge subtree, so a version's total is bounded too.
constexpr std::uint64_t kFullTreesInAVersion = 32;

void apply_patch(const NodePatch& patch, NodeFields& fields) {
  fields.args.insert(fields.args.end(), patch.fields.args.begin(), patch.fields.args.end());
  if (patch.has_desc) fields.desc = patch.fields.desc;
  if (patch.has_input) fields.input = patch.fields.input;
  if (patch.has_output) fields.output = patch.fields.output;
  if (patch.has_debug) fields.debug = patch.fields.debug;
  if (patch.has_disabled) fields.disabled = patch.fields.disabled;
}

std::string count_children(int count) {
  return fmt::format("{} {}", count, count == 1 ? "child" : "children");
}

// A script's or a game's own node may have the same name.
bool is_built_in(const NodeSource& node, std::string_view name) {
  return node.spec && node.spec->is_built_in(name) &&
         (node.spec->is_new || node.spec->role == Role::kSubtree);
}

// Subtrees are built before the trees that use them. So a fault or an excess is reported in the first file
// that has it, and a use costs a copy, made only once it is known to fit.
class Expander {
 public:
  Expander(std::span<const WrittenTree> trees, const TreeIndex& index, const ResolveContext& context)
      : trees_(trees),
        index_(index),
        context_(context),
        limits_(context.options.limits),
        built_(trees.size()) {}

  std::vector<TreeSource> run() {
    const std::uint64_t most_nodes =
        kFullTreesInAVersion * std::clamp<std::uint64_t>(limits_.tree_nodes, Limits().tree_nodes, UINT32_MAX);
    std::uint64_t all_nodes = 0;
    std::vector<std::size_t> all(trees_.size());
    std::iota(all.begin(), all.end(), 0);
    for (const std::size_t tree : index_.subtrees_first(all)) {
      build_tree(tree);
      all_nodes += built_[tree].nodes;
      if (all_nodes > most_nodes) {
        context_.reporter.error(
            trees_[tree].root.position,
            fmt::format("with this tree, all the trees together go past the limit of {} nodes", most_nodes));
        return {};
      }
    }
    std::vector<TreeSource> sources;
    for (std::size_t tree = 0; tree < trees_.size(); ++tree) {
      if (built_[tree].state == State::kGood)
        sources.push_back(
            {trees_[tree].name, std::move(built_[tree].root), trees_[tree].input, trees_[tree].output});
    }
    return sources;
  }

 private:
  enum class State : std::uint8_t { kWaiting, kGood, kFaulty };

  struct Built {
    State state = State::kWaiting;
    NodeSource root;
    std::uint64_t nodes = 0;
    std::uint64_t levels = 0;
  };

  struct Visit {
    std::size_t tree;
    const WrittenNode* reference = nullptr;  // Its node that leads to the next tree in the chain.
  };

  void build_tree(std::size_t tree) {
    const std::size_t errors = context_.reporter.errors();
    chain_ = {{tree}};
    nodes_ = levels_ = 0;
    incomplete_ = trees_[tree].faulty;
    over_limit_ = false;
    Built& built = built_[tree];
    build_node(trees_[tree].root, 1, built.root);
    const bool good = !incomplete_ && context_.reporter.errors() == errors;
    built.state = good ? State::kGood : State::kFaulty;
    built.nodes = nodes_;
    built.levels = levels_;
    if (!good) report_bad_expressions(std::exchange(built.root, {}), context_.reporter);
  }

  const WrittenTree& current_tree() const { return trees_[chain_.back().tree]; }

  // A file's overrides reach the nodes of its subtrees: the innermost file's first, the outermost last.
  NodeFields patched_fields(const WrittenNode& node) const {
    NodeFields fields = node.fields;
    for (std::size_t outer = chain_.size() - 1; outer-- > 0 && !node.uuid.empty();) {
      const Overrides& overrides = trees_[chain_[outer].tree].overrides;
      if (const auto patch = overrides.find(node.uuid); patch != overrides.end())
        apply_patch(patch->second, fields);
    }
    return fields;
  }

  bool is_enabled(const WrittenNode& node) const { return !patched_fields(node).disabled; }

  // Counts nodes that start at `level`. False, with one error for the tree, if they do not fit.
  bool make_room(const WrittenNode& at, std::uint64_t level, std::uint64_t nodes, std::uint64_t levels) {
    if (over_limit_) return false;
    const std::uint64_t deepest = level + levels - 1;
    if (deepest > level_limit(limits_)) {
      over_limit_ = true;
      // A node without a meaning has been reported by its reader.
      if (!at.meaning.empty() || !at.path.empty()) blame(at).error(level_limit_message(limits_));
    } else if (nodes_ + nodes > limits_.tree_nodes) {
      over_limit_ = true;
      blame(at).error(fmt::format("the tree goes past the limit of {} nodes here, with its subtrees in place",
                                  limits_.tree_nodes));
    } else {
      nodes_ += nodes;
      levels_ = std::max(levels_, deepest);
    }
    incomplete_ = incomplete_ || over_limit_;
    return !over_limit_;
  }

  // An excess is the fault of the tree being built, not of the subtree in which it shows.
  NodeReporter blame(const WrittenNode& at) const {
    return about(chain_.size() > 1 ? *chain_.front().reference : at, context_.reporter);
  }

  void build_node(const WrittenNode& written, std::uint64_t level, NodeSource& node) {
    if ((!written.path.empty() || !written.tree_id.empty()) && build_reference(written, level, node)) return;
    if (!make_room(written, level, 1, 1)) return;
    resolve(written, node);
    if (is_built_in(node, "Subtree")) return build_call(written, level, node);
    if (is_built_in(node, "Branch")) check_branch(written, node);
    const std::vector<const WrittenNode*> children = children_to_run(written, node.spec);
    for (std::size_t at = 0; at < children.size() && !over_limit_; ++at) {
      build_node(*children[at], level + 1, node.children.emplace_back());
    }
  }

  void resolve(const WrittenNode& written, NodeSource& node) {
    resolve_node(written, patched_fields(written), current_tree(), context_, node);
    incomplete_ = incomplete_ || !node.spec;
  }

  std::vector<const WrittenNode*> children_to_run(const WrittenNode& written, const NodeSpec* spec) const {
    std::vector<const WrittenNode*> children;
    for (const WrittenNode& child : written.children) {
      if (is_enabled(child)) children.push_back(&child);
    }
    if (!spec) return children;
    const NodeReporter report = about(written, context_.reporter);
    const int count = static_cast<int>(children.size());
    if (count < spec->min_children) {
      report.error(fmt::format("it needs {}{}, and has {}{}",
                               spec->min_children == spec->max_children ? "" : "at least ",
                               count_children(spec->min_children), count,
                               children.size() < written.children.size() ? " enabled" : ""));
    } else if (spec->max_children != kAnyNumber && count > spec->max_children) {
      report.warning(spec->max_children == 0 ? "it is a leaf, so the nodes under it never run"
                                             : fmt::format("it takes {}, so the rest never run",
                                                           count_children(spec->max_children)));
      children.resize(spec->max_children);
    }
    return children;
  }

  // False if the node must stand for itself: an editor's build keeps `path` beside the subtree's nodes.
  bool build_reference(const WrittenNode& written, std::uint64_t level, NodeSource& node) {
    const std::optional<std::size_t> target = index_.find_target(written, current_tree());
    const bool is_root = &written == &current_tree().root;
    if ((!target || is_root) && !written.children.empty()) return false;
    if (!target) {
      report_missing(written, written.path);
      return true;
    }
    // A file that is only a reference still counts as a level, or a chain of them would have no bound.
    place_subtree(written, *target, level + is_root, node);
    node.debug = node.debug || patched_fields(written).debug;
    return true;
  }

  void build_call(const WrittenNode& written, std::uint64_t level, NodeSource& node) {
    const std::string_view path = trim_spaces(node.args.field("path").as_string());
    if (node.args.field("path").is_null()) return;
    const std::optional<std::size_t> target = index_.find_path(path, current_tree());
    if (!target) return report_missing(written, path);
    node.callee_input = trees_[*target].input;
    node.callee_output = trees_[*target].output;
    check_call(written, trees_[*target].name, node);
    place_subtree(written, *target, level + 1, node.children.emplace_back());
    if (node.children.front().spec) give_branches(written, level + 1, node.children.front());
  }

  // Puts the call's children under the callee's Branch nodes.
  void give_branches(const WrittenNode& call, std::uint64_t level, NodeSource& callee) {
    std::vector<bool> taken(call.children.size());
    fill_branches(call, level, callee, taken);
    for (std::size_t place = 0; place < taken.size() && !over_limit_; ++place) {
      if (taken[place] || !is_enabled(call.children[place])) continue;
      return about(call, context_.reporter)
          .warning(std::find(taken.begin(), taken.end(), true) == taken.end()
                       ? "it runs another tree, so the nodes under it never run"
                       : fmt::format("the tree has no Branch {}, so that child never runs", place + 1));
    }
  }

  // A Branch loses its number here, so that a call further out does not fill it again. A disabled child keeps
  // its place, and counts as not given.
  void fill_branches(const WrittenNode& call, std::uint64_t level, NodeSource& node,
                     std::vector<bool>& taken) {
    if (is_built_in(node, "Branch") && !node.args.field("number").is_null()) {
      const std::uint64_t place = node.args.field("number").to_unsigned().value_or(0) - 1;
      node.args = Value::map({});
      if (place < taken.size() && is_enabled(call.children[place])) {
        taken[place] = true;
        node.children.clear();
        return build_node(call.children[place], level + 1, node.children.emplace_back());
      }
    }
    for (NodeSource& child : node.children) fill_branches(call, level + 1, child, taken);
  }

  void check_branch(const WrittenNode& written, const NodeSource& node) const {
    if (node.args.field("number").to_unsigned().value_or(0) == 0)
      about(written, context_.reporter).error("'number' must be a whole number from 1, and no expression");
  }

  void check_call(const WrittenNode& written, const std::string& callee, NodeSource& node) const {
    const NodeReporter report = about(written, context_.reporter);
    const std::string owner = fmt::format("the tree \"{}\"", callee);
    drop_spare_slots(node.input, node.callee_input.size(), owner, "input", report,
                     context_.catalog.rules() >= 2 ? Severity::kError : Severity::kWarning);
    drop_spare_slots(node.output, node.callee_output.size(), owner, "output", report);
  }

  void report_missing(const WrittenNode& written, std::string_view path) const {
    about(written, context_.reporter)
        .error(written.tree_id.empty() ? index_.explain_missing(path, current_tree())
                                       : "no tree has this node's name as its id");
  }

  void place_subtree(const WrittenNode& reference, std::size_t target, std::uint64_t level,
                     NodeSource& node) {
    const Built& built = built_[target];
    chain_.back().reference = &reference;
    if (built.state == State::kFaulty) {
      incomplete_ = true;
    } else if (std::ranges::count(chain_, target, &Visit::tree) > 0) {
      report_cycle(target);
    } else if (built.state == State::kGood && !has_overrides()) {
      if (make_room(reference, level, built.nodes, built.levels)) node = built.root;
    } else if (make_room(reference, level, 0, 1)) {
      incomplete_ = incomplete_ || trees_[target].faulty;
      chain_.push_back({target});
      build_node(trees_[target].root, level, node);
      chain_.pop_back();
    }
  }

  bool has_overrides() const {
    return std::any_of(chain_.begin(), chain_.end(),
                       [&](const Visit& visit) { return !trees_[visit.tree].overrides.empty(); });
  }

  // Always from its first tree by name, so that it reads the same wherever it was entered.
  void report_cycle(std::size_t target) const {
    std::vector<Visit> cycle(std::ranges::find(chain_, target, &Visit::tree), chain_.end());
    const auto by_name = [&](const Visit& a, const Visit& b) {
      return trees_[a.tree].name < trees_[b.tree].name;
    };
    std::rotate(cycle.begin(), std::min_element(cycle.begin(), cycle.end(), by_name), cycle.end());
    std::string names;
    for (const Visit& visit : cycle) names += trees_[visit.tree].name + " -> ";
    about(*cycle.front().reference, context_.reporter)
        .error(fmt::format("the subtrees make a cycle: {}{}", names, trees_[cycle.front().tree].name));
  }

  std::span<const WrittenTree> trees_;
  const TreeIndex& index_;
  const ResolveContext& context_;
  const Limits& limits_;
  std::vector<Built> built_;

  // Of the tree being built.
  std::vector<Visit> chain_;
  std::uint64_t nodes_ = 0;
  std::uint64_t levels_ = 0;
  bool incomplete_ = false;  // For a reason that was reported elsewhere.
  bool over_limit_ = false;
};

}  // namespace

std::vector<TreeSource> expand_trees(std::span<const WrittenTree> trees, const TreeIndex& index,
                                     const ResolveContext& context) {
  return Expander(trees, index, context).run();
}

}  // namespace brainyard
