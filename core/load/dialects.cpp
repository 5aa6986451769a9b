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
  tree.root = dialect == Dialect::kTask ? read_task_root(root, context) : read_nested_root(root, context);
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
