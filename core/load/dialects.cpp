#include "core/load/dialects.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/load/fields.hpp"

namespace brainyard {
namespace {

// Some editors leave a node's category in `type`, beside its name.
bool is_task_node(const Json& node) {
  const std::string type = loose_text(node["type"]);
  const bool category_beside_name = !node["name"].is_null() && parse_category(type) &&
                                    node["task"].is_null() && node["evaluator"].is_null() &&
                                    type.find('_') == std::string::npos;
  return !type.empty() && !category_beside_name;
}

bool has_any_member(const Json& object, std::initializer_list<std::string_view> names) {
  return std::any_of(names.begin(), names.end(),
                     [&](std::string_view name) { return !object[name].is_null(); });
}

// The root of a tree of the task dialect is often written inside a list.
const Json& unwrapped(const Json& json) {
  const bool wraps = json.is_list() && json.items.size() == 1 &&
                     is_task_type(loose_text(json.items[0]["type"])) &&
                     has_any_member(json.items[0], {"children", "child", "task", "evaluator"});
  return wraps ? json.items[0] : json;
}

bool is_list_of_names(const Json& json) {
  return json.is_list() && std::all_of(json.items.begin(), json.items.end(), [](const Json& item) {
           return item.scalar.is_string() || item.is_null();
         });
}

// Reads a node's position, id and name, where `place` stands in for a missing id. False, with the error
// reported, if it is no object or lies too deep.
bool begin_node(const Json& json, std::string_view name_field, std::int64_t place, std::size_t level,
                const ReadContext& context, WrittenNode& node) {
  node.position = json.position(context.file);
  node.has_id = !loose_text(json["id"]).empty();
  node.id = node.has_id ? json["id"].scalar : Value::integer(place);
  node.name = loose_text(json[name_field]);
  if (json.is_object() && level <= level_limit(context.limits)) return true;
  about(node, context.reporter)
      .error(json.is_object() ? level_limit_message(context.limits)
                              : "a node must be an object, not " + show_value(json.to_value()));
  return false;
}

// For the nested and task dialects. `count` is of the nodes so far.
void read_branch(const Json& json, bool is_task, std::size_t level, std::int64_t& count,
                 const ReadContext& context, WrittenNode& node) {
  if (!begin_node(json, is_task ? "type" : "name", ++count, level, context, node)) return;
  const std::span<const Json> children =
      is_task ? read_task_node(json, context, node) : read_nested_node(json, level == 1, context, node);
  node.children.reserve(children.size());
  for (const Json& child : children)
    read_branch(child, is_task, level + 1, count, context, node.children.emplace_back());
  if (is_task && node.category == Category::kCondition) apply_is_true(node, context.reporter);
}

}  // namespace

std::uint64_t level_limit(const Limits& limits) { return std::min(limits.tree_levels, kMostTreeLevels); }

std::string level_limit_message(const Limits& limits) {
  return fmt::format("the tree goes past the limit of {} levels here, counted across subtrees",
                     level_limit(limits));
}

std::size_t json_depth_limit(const Limits& limits) {
  constexpr std::size_t kWrappers = 8;
  return 2 * level_limit(limits) + std::min(limits.value_depth, kMostTreeLevels) + kWrappers;
}

std::optional<Dialect> detect_dialect(const Json& document, const Catalog& catalog) {
  if (is_classic(document)) return Dialect::kClassic;
  const Json& root = unwrapped(document["root"]);
  if (is_task_node(root) || (document.is_list() && unwrapped(document).is_object())) return Dialect::kTask;
  if (has_any_member(root, {"name", "id", "children", "path"})) return Dialect::kNested;

  // Much other JSON has a "type", so a bare node must show more.
  const std::string type = loose_text(document["type"]);
  const bool node_like = is_task_type(type) || catalog.built_in(type) || catalog.is_replaced(type) ||
                         has_any_member(document, {"children", "child", "args", "task", "evaluator"});
  if (is_task_node(document) && node_like) return Dialect::kTask;
  return std::nullopt;
}

std::vector<WrittenTree> read_trees(const Json& document, Dialect dialect, const ReadContext& context) {
  if (dialect == Dialect::kClassic) return read_classic_trees(document, context);

  const std::size_t errors = context.reporter.errors();
  std::vector<WrittenTree> trees(1);
  WrittenTree& tree = trees.front();
  tree.name = context.name;
  tree.dialect = dialect;
  const bool bare = !unwrapped(document["root"]).is_object();
  const Json& root = unwrapped(bare ? document : document["root"]);
  std::int64_t count = 0;
  read_branch(root, dialect == Dialect::kTask, 1, count, context, tree.root);
  if (!bare) {
    const Position position = document.position(context.file);
    const FieldReader fields = file_fields(position, context.reporter);
    tree.desc = loose_text(document["desc"]);
    const auto parameters = [&](std::string_view side) {
      const Json& at_top = document[side];
      if (!at_top.items.empty() && !tree.parameters_at_top)
        tree.parameters_at_top = at_top.position(context.file);
      // The rest of `custom` is the team's own, so what is no list of names is none of ours.
      const Json& kept = document["custom"][side];
      return fields.names(at_top.is_null() && is_list_of_names(kept) ? kept : at_top);
    };
    tree.input = parameters("input");
    tree.output = parameters("output");
    tree.overrides =
        read_overrides(document[document["overrides"].is_null() ? "$override" : "overrides"], context);
  }
  tree.faulty = context.reporter.errors() != errors;
  return trees;
}

}  // namespace brainyard
