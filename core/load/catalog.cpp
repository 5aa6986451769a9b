#include "core/load/catalog.hpp"

#include <algorithm>
#include <tuple>

namespace brainyard {
namespace {

const NodeSpec* spec_named(const std::unordered_map<std::string_view, const NodeSpec*>& specs,
                           std::string_view name) {
  const auto found = specs.find(name);
  return found == specs.end() ? nullptr : found->second;
}

}  // namespace

Catalog::Catalog(const KnownNodes& nodes)
    : scripts_failed_(nodes.scripts_failed),
      rules_(nodes.rules),
      game_paths_(nodes.game_paths.begin(), nodes.game_paths.end()) {
  const auto index = [this](SpecsByName& specs, const NodeSpec& spec) {
    specs[spec.name] = &spec;
    for (const std::string& alias : spec.aliases) specs.emplace(alias, &spec);
    if (spec.hidden) return;
    names_.push_back(spec.name);
    names_.insert(names_.end(), spec.aliases.begin(), spec.aliases.end());
  };
  for (const NodeSpec* spec : nodes.scripted) index(spec->hidden ? hidden_ : scripted_, *spec);
  for (const NodeSpec* spec : nodes.built_in) {
    if (spec->is_new && !spec->hidden && game_paths_.empty()) {
      new_built_in_[spec->name] = spec;
    } else {
      index(spec->hidden ? hidden_ : built_in_, *spec);
    }
  }
  for (const Declaration& command : nodes.commands) declare(command);
}

void Catalog::declare(Declaration declaration) {
  const auto entry = declarations_.try_emplace(declaration.spec.name).first;
  if (declaration.command) names_.push_back(entry->first);
  entry->second.push_back(std::move(declaration));
}

const NodeSpec* Catalog::scripted(std::string_view name) const { return spec_named(scripted_, name); }
const NodeSpec* Catalog::built_in(std::string_view name) const { return spec_named(built_in_, name); }
const NodeSpec* Catalog::hidden(std::string_view name) const { return spec_named(hidden_, name); }

const NodeSpec* Catalog::new_built_in(std::string_view name) const { return spec_named(new_built_in_, name); }

const Declaration* Catalog::declaration(std::string_view name, std::string_view tree_file) const {
  const auto found = declarations_.find(name);
  if (found == declarations_.end()) return nullptr;
  const auto rank = [&](const Declaration& each) {
    const bool above = tree_file.starts_with(each.folder);
    return std::tuple(each.in_game_file, above, each.command.has_value(), above ? each.folder.size() : 0);
  };
  return &*std::max_element(found->second.rbegin(), found->second.rend(),
                            [&](const Declaration& a, const Declaration& b) { return rank(a) < rank(b); });
}

bool Catalog::is_replaced(std::string_view name) const {
  const Declaration* declared = declaration(name, "");
  return scripted(name) || (declared && declared->command);
}

std::vector<Declaration> Catalog::game_nodes(UnknownLeaves unknown_leaves) const {
  std::vector<Declaration> leaves;
  for (const auto& entry : declarations_) {
    const Declaration& declared = *declaration(entry.first, "");
    const bool by_default = unknown_leaves == UnknownLeaves::kCommand && declared.spec.max_children == 0 &&
                            !built_in(entry.first);
    if (!scripted(entry.first) && (declared.command || by_default)) leaves.push_back(declared);
  }
  return leaves;
}

}  // namespace brainyard
