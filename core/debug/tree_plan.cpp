#include "core/debug/tree_plan.hpp"

#include <algorithm>

#include "core/debug/flow.hpp"

namespace brainyard::debug {

TreePlan::TreePlan(std::shared_ptr<const Library> library, const Program& program)
    : library_(std::move(library)),
      version_(Value::string(library_->version)),
      program_(program),
      sources_(all_nodes_of(root_source(*library_, program))),
      entrances_(entrances_of(program)) {}

std::string_view TreePlan::label(const Node& node) const {
  const std::string_view own = source(node).args.field(source(node).spec->subject).as_string();
  return own.empty() ? node.name : own;
}

const NodeSource& root_source(const Library& library, const Program& program) {
  return std::ranges::lower_bound(*library.sources, program.name, {}, &TreeSource::name)->root;
}

std::string_view tree_file_of(std::string_view shown, std::string_view trees_folder) {
  const std::string folder = shown_path(trees_folder, "");
  return shown.starts_with(folder) && !shown.ends_with(".lua") ? shown.substr(folder.size()) : "";
}

}  // namespace brainyard::debug
