#include "tests/unit/load/loading.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/nodes/built_in.hpp"
#include "core/value/text.hpp"

namespace brainyard::test {
namespace {

std::string with_single_quotes(std::string text) {
  std::replace(text.begin(), text.end(), '"', '\'');
  return text;
}

template <class Items, class Show>
std::string joined(const Items& items, std::string_view separator, Show show) {
  std::string text;
  for (const auto& item : items) text.append(&item == &*items.begin() ? "" : separator).append(show(item));
  return text;
}

std::string shape_of(const NodeSource& node) {
  std::string text = node.spec->hidden ? node.spec->name + ":" + node.name : node.spec->name;
  std::vector<MapEntry> args(node.args.as_map().begin(), node.args.as_map().end());
  for (const ArgSpec& spec : node.spec->args) {
    std::erase_if(args, [&](const MapEntry& arg) {
      return arg.key.as_string() == spec.name && arg.value == spec.fallback;
    });
  }
  const auto as_is = [](const std::string& name) { return name; };
  const auto entry = [](const MapEntry& arg) {
    return to_text(arg.key) + ":" + with_single_quotes(to_json(arg.value));
  };
  if (!args.empty()) text += "{" + joined(args, ",", entry) + "}";
  if (!node.input.empty() || !node.output.empty())
    text += "(" + joined(node.input, ",", as_is) + "->" + joined(node.output, ",", as_is) + ")";
  return node.children.empty() ? text : text + "[" + joined(node.children, ", ", shape_of) + "]";
}

}  // namespace

Loading& Loading::load(Files files) {
  for (SourceFile& file : files) file.bytes = with_double_quotes(std::move(file.bytes));
  ProjectFiles project = project_of(files);
  project.trees_folder = project.trees_folder_name = folder;
  std::vector<const NodeSpec*> own;
  for (const NodeSpec& spec : scripted) own.push_back(&spec);
  diagnostics.clear();
  loaded = load_trees(project, script_trees, {built_in_specs(), own}, options, diagnostics);
  return *this;
}

const NodeSource& Loading::root(std::string_view tree) const {
  for (const TreeSource& each : loaded.trees) {
    if (each.name == tree) return each.root;
  }
  throw std::runtime_error("the tree did not load: " + problems());
}

std::string Loading::shape(std::string_view tree) const { return shape_of(root(tree)); }

std::string Loading::names() const {
  return joined(loaded.trees, ", ", [](const TreeSource& tree) { return tree.name; });
}

std::string Loading::problems() const {
  return with_single_quotes(
      joined(diagnostics, "\n", [](const Diagnostic& each) { return to_string(each); }));
}

std::string Loading::messages() const {
  return with_single_quotes(joined(diagnostics, "\n", [](const Diagnostic& each) {
    return std::string(name_of(each.severity)) + ": " + each.message;
  }));
}

Loading load(Files files) { return std::move(Loading().load(std::move(files))); }

Loading load_with_commands(Files files) {
  return std::move(Loading{.options = {.unknown_leaves = UnknownLeaves::kCommand}}.load(std::move(files)));
}

SourceFile rooted(std::string_view root, std::string path) {
  return {std::move(path), "{'root':" + std::string(root) + "}"};
}

std::string with_double_quotes(std::string text) {
  std::replace(text.begin(), text.end(), '\'', '"');
  return text;
}

}  // namespace brainyard::test
