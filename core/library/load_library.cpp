#include "core/library/load_library.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "core/check/check_project.hpp"
#include "core/compile/compile_tree.hpp"
#include "core/compile/script_host.hpp"
#include "core/engine/library.hpp"
#include "core/game/command_nodes.hpp"
#include "core/game/read_game_file.hpp"
#include "core/game/read_tables.hpp"
#include "core/library/newly_read_files.hpp"
#include "core/load/file_names.hpp"
#include "core/load/load_trees.hpp"
#include "core/nodes/built_in.hpp"

namespace brainyard {
namespace {

void list_files(std::string& listing, const std::vector<SourceFile>& files) {
  std::vector<std::string> lines;
  for (const SourceFile& file : files) {
    // A scenario changes nothing that runs.
    if (has_extension(file.path, ".test.json")) continue;
    lines.push_back(fmt::format("{}:{}:{:x}\n", file.path.size(), file.path,
                                XXH64(file.bytes.data(), file.bytes.size(), 0)));
  }
  std::sort(lines.begin(), lines.end());
  for (const std::string& line : lines) listing += line;
  listing += '\n';
}

// A scripted or game-declared node takes the place of a built-in one of its name.
std::vector<NodeSpec> list_nodes(const KnownNodes& known, std::vector<NodeSpec> game_nodes) {
  std::vector<NodeSpec> nodes;
  NameTable names;
  const auto add = [&](NodeSpec spec) {
    if (spec.hidden) return;
    const std::uint32_t index = names.intern(spec.name);
    nodes.resize(names.size());
    nodes[index] = std::move(spec);
  };
  for (const NodeSpec* spec : known.built_in) add(*spec);
  for (NodeSpec& spec : game_nodes) add(std::move(spec));
  for (const NodeSpec* spec : known.scripted) add(*spec);
  return nodes;
}

std::shared_ptr<const GameFile> load_game(const ProjectFiles& files, const Limits& limits,
                                          Diagnostics& diagnostics) {
  std::optional<GameFile> game = read_game_file(files, diagnostics);
  if (!game) return nullptr;
  read_tables(*game, files, limits, diagnostics);
  return std::make_shared<const GameFile>(std::move(*game));
}

void add_game_nodes(const GameFile& game, KnownNodes& known) {
  known.game_paths.push_back(game.path);
  for (const GameTable& table : game.tables) known.game_paths.push_back(table.path);
  known.commands = command_nodes(game);
}

void plan_for_space(const CompileContext& context, Library& library) {
  for (const auto& program : library.programs) library.watches_members |= program->watches_members;
  if (!library.game || !library.game->space) return;
  const GameSpace& space = *library.game->space;
  library.uses_space =
      context.searches_space || library.scripts || (space.agent_keys && context.reads_entities);
  if (!library.uses_space || !space.agent_keys) return;
  library.keys.intern(space.position_key);
  for (const std::string& key : *space.agent_keys) library.keys.intern(key);
}

// `files` are those of `all_files` that are not skipped.
LoadResult load_files(const ProjectFiles& files, const ProjectFiles& all_files, const LoadOptions& options,
                      const ProjectVisitor& visit) {
  LoadResult result;
  auto library = std::make_shared<Library>();
  auto words = std::make_shared<NameTable>();
  library->version = result.version = version_hash(all_files, options);
  library->limits = options.limits;
  library->words = words;
  library->game = load_game(files, options.limits, result.diagnostics);
  if (library->game) library->rules = library->game->rules;
  // Without its declarations, the trees would only add errors that are not the cause.
  if (has_errors(result.diagnostics)) return result;
  library->scripts = load_scripts(files, options, result.diagnostics, library->game.get());

  CompileContext context{files, library->limits, library->keys, *words, result.diagnostics};
  context.game = library->game.get();
  context.rules = library->rules;
  for (const NodeKind& kind : built_in_kinds()) context.kinds[&kind.spec] = &kind;
  std::vector<const NodeSpec*> scripted;
  std::span<const ScriptTree> script_trees;
  if (const ScriptHost* scripts = library->scripts.get()) {
    for (const NodeKind& kind : scripts->kinds) {
      context.kinds[&kind.spec] = &kind;
      scripted.push_back(&kind.spec);
    }
    script_trees = scripts->trees;
    context.watchers = scripts->watchers;
    context.scripts_set_locals = scripts->sets_locals;
    scripts->declare_names(library->keys, *words);
  }

  KnownNodes known{built_in_specs(), scripted, has_errors(result.diagnostics), library->rules};
  if (library->game) add_game_nodes(*library->game, known);
  LoadedTrees loaded = load_trees(files, script_trees, known, options, result.diagnostics);
  for (const TreeSource& tree : loaded.trees) library->programs.push_back(compile_tree(tree, context));
  const CompiledProject compiled{library->game.get(), loaded.trees, context.uses, library->scripts.get()};
  plan_for_space(context, *library);
  // A tree that did not load may be what writes a name, so names are checked only when all did.
  if (!has_errors(result.diagnostics)) check_project(compiled, result.diagnostics);
  result.nodes = list_nodes(known, std::move(loaded.game_nodes));
  sort_and_deduplicate(result.diagnostics);
  if (has_errors(result.diagnostics)) return result;

  if (visit) visit(compiled);
  library->sources = std::make_shared<const std::vector<TreeSource>>(std::move(loaded.trees));
  library->files = std::make_shared<const ProjectFiles>(all_files);
  if (library->scripts) library->scripts->bind(*library);
  result.library = std::move(library);
  return result;
}

}  // namespace

std::string version_hash(const ProjectFiles& files, const LoadOptions& options) {
  std::string listing = options.unknown_leaves == UnknownLeaves::kCommand ? "command\n" : "error\n";
  list_files(listing, files.trees);
  list_files(listing, files.scripts);
  return fmt::format("{:016x}", XXH64(listing.data(), listing.size(), 0));
}

LoadResult load_library(const ProjectFiles& files, const LoadOptions& options, const ProjectVisitor& visit) {
  LoadResult first = load_files(files, files, options, visit);
  if (first.library) return first;
  Diagnostics skipped;
  std::optional<ProjectFiles> rest = without_newly_read_files(files, first.diagnostics, skipped);
  while (rest) {
    LoadResult result = load_files(*rest, files, options, visit);
    if (result.library) {
      result.diagnostics.insert(result.diagnostics.end(), skipped.begin(), skipped.end());
      sort_and_deduplicate(result.diagnostics);
      return result;
    }
    rest = without_newly_read_files(*rest, result.diagnostics, skipped);
  }
  return first;
}

const std::string& version_of(const Library& library) { return library.version; }

std::vector<std::string> tree_names(const Library& library) {
  std::vector<std::string> names;
  names.reserve(library.programs.size());
  for (const auto& program : library.programs) names.push_back(program->name);
  return names;
}

std::uint64_t script_memory_bytes(const Library& library) {
  return library.scripts ? library.scripts->memory_bytes() : 0;
}

}  // namespace brainyard
