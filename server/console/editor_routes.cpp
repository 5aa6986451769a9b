// Lists and reads the project's files and nodes, and converts drafts.
#include <algorithm>
#include <filesystem>

#include "base/loading/project_nodes.hpp"
#include "base/text/json_fields.hpp"
#include "core/engine/library.hpp"
#include "core/export/convert.hpp"
#include "core/game/read_game_file.hpp"
#include "core/load/catalog.hpp"
#include "core/load/decode_text.hpp"
#include "core/load/fields.hpp"
#include "core/load/file_names.hpp"
#include "core/load/survey.hpp"
#include "core/load/tree_index.hpp"
#include "core/nodes/built_in.hpp"
#include "server/admin/parameters.hpp"
#include "server/console/answers.hpp"
#include "server/console/draft.hpp"
#include "server/console/tree_file.hpp"
#include "server/scenario/scenario.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard::console {
namespace {

Value dialect_json(std::optional<Dialect> dialect) {
  constexpr std::string_view kDialects[] = {"nested", "task", "classic"};
  return dialect ? Value::string(kDialects[static_cast<std::size_t>(*dialect)]) : Value();
}

std::string subtree_path(const ProjectFiles& project, const std::vector<std::string>& workspaces,
                         const std::string& path) {
  const std::string_view workspace = workspace_of(path, workspaces);
  return workspace == "../" ? project.trees_folder_name + "/" + path : path.substr(workspace.size());
}

// How many children of a call the Branch nodes here can take.
std::uint64_t branches_under(const WrittenNode& node) {
  std::uint64_t most = 0;
  if (node.meaning == "Branch") {
    const WrittenArg* const number = find_arg(node.fields.args, "number");
    most = number ? number->value.to_unsigned().value_or(1) : 1;
  }
  for (const WrittenNode& child : node.children) most = std::max(most, branches_under(child));
  return most;
}

// Null for JSON that is no tree.
Value listed_file(const SourceFile& file, const Limits& limits) {
  const TreeFileContent content = survey_tree_file(file.path, file.bytes, limits);
  if (content.other_json) return {};
  const Value names =
      json_list(content.trees, [](const WrittenTree& tree) { return Value::string(tree.name); });
  const WrittenTree none;
  const WrittenTree& first = content.trees.empty() ? none : content.trees.front();
  return json_object({{"path", file.path},
                      {"dialect", dialect_json(content.dialect)},
                      {"trees", names},
                      {"desc", first.desc},
                      {"input", first.input},
                      {"output", first.output},
                      {"branches", branches_under(first.root)},
                      {"bytes", file.bytes.size()},
                      {"revision", revision_of(file.bytes)}});
}

bool may_be_opened(const ConsoleView& view, FileKind kind, const std::string& path) {
  try {
    locate_file(view.console.brains.folders, kind, path);
    return true;
  } catch (const HttpError&) {
    return false;
  }
}

FileKind kind_in_trees_folder(const SourceFile& file) {
  if (scenario::is_scenario_file(file.path)) return FileKind::kScenario;
  if (!is_tree_file(file.path)) return FileKind::kTable;
  return is_game_file(file) ? FileKind::kGame : FileKind::kTree;
}

std::vector<Value> listed_trees(const ConsoleView& view, const ProjectFiles& project) {
  std::vector<std::string> workspaces;
  for (const SourceFile& file : project.trees) {
    if (has_extension(file.path, ".b3-workspace")) workspaces.emplace_back(folder_of(file.path));
  }
  const std::lock_guard turn(view.console.listing);
  const std::map<std::string, Value> before = std::exchange(view.console.listed_files, {});
  std::vector<Value> files;
  for (const SourceFile& file : project.trees) {
    if (is_game_file(file) || !may_be_opened(view, FileKind::kTree, file.path)) continue;
    const std::string key = revision_of(file.bytes) + file.path;
    const auto known = before.find(key);
    const Value& listed = view.console.listed_files[key] =
        known != before.end() ? known->second : listed_file(file, view.console.brains.load.limits);
    if (listed.is_null()) continue;
    files.push_back(listed.with_field(Value::string("subtree_path"),
                                      Value::string(subtree_path(project, workspaces, file.path))));
  }
  return files;
}

std::vector<Value> listed_others(const ConsoleView& view, const ProjectOnDisk& project) {
  std::vector<Value> files;
  const auto add = [&](FileKind kind, const std::string& path, const Value& revision) {
    if (kind != FileKind::kTree && may_be_opened(view, kind, path))
      files.push_back(json_object({{"path", path}, {"kind", kind_name(kind)}, {"revision", revision}}));
  };
  for (const SourceFile& file : project.files.trees)
    add(kind_in_trees_folder(file), file.path, Value::string(revision_of(file.bytes)));
  // Tables that the game file does not name yet. They are not read, as nothing bounds their size.
  for (const std::string& path : project.other_files) {
    if (has_table_extension(path) && !has_extension(path, ".txt") &&
        !std::ranges::binary_search(project.files.trees, path, {}, &SourceFile::path))
      add(FileKind::kTable, path, {});
  }
  for (const SourceFile& file : project.files.scripts)
    add(FileKind::kScript, file.path, Value::string(revision_of(file.bytes)));
  return files;
}

// Projects that share the trees folder may each have a setting file, and declare one name differently.
void use_own_declarations(std::vector<ListedNode>& nodes, std::vector<Declaration> declared) {
  static const Catalog built_in({built_in_specs(), {}});
  for (Declaration& leaf : declared) {
    const auto node = std::ranges::find_if(
        nodes, [&leaf](const ListedNode& one) { return one.spec.name == leaf.spec.name; });
    const NodeSpec* const usual = leaf.command ? nullptr : built_in.built_in(leaf.spec.name);
    if (node == nodes.end()) {
      if (leaf.command) nodes.push_back({std::move(leaf.spec), leaf.command});
    } else if (!node->spec.scripted && !node->in_game_file && (!usual || node->command)) {
      *node = {usual ? *usual : leaf.spec, leaf.command};
    }
  }
}

// As the trees in `folder` know them.
std::vector<ListedNode> nodes_on_disk(const ConsoleView& view, std::string_view folder) {
  LoadOptions options = view.console.brains.load;
  options.workers = 1;
  const auto nodes_of = [&](const ProjectOnDisk& project) {
    std::vector<ListedNode> nodes = project_nodes(project, options);
    if (!folder.empty())
      use_own_declarations(nodes, leaves_declared_for(folder, project.files, options.limits));
    return nodes;
  };
  try {
    return nodes_of(read_project(view.console.brains.folders, options.limits));
  } catch (const std::runtime_error&) {
    // A broken script must not empty the palette.
    return nodes_of({*view.host.deployment()->live->library->files});
  }
}

}  // namespace

HttpResponse answer_nodes(const ConsoleView& view, const HttpRequest& request) {
  const std::lock_guard turn(view.console.editing);
  const std::vector<ListedNode> nodes = nodes_on_disk(view, request.parameter("folder"));
  return json_response(200, json_object({{"nodes", to_node_list(nodes).to_value()}}));
}

HttpResponse answer_files(const ConsoleView& view, const HttpRequest& request) {
  const BrainOptions& brains = view.console.brains;
  const ProjectOnDisk project = read_project(brains.folders, brains.load.limits, LineEnds::kAsWritten);
  const std::string name = view.console.project_name.empty()
                               ? std::filesystem::weakly_canonical(brains.folders.trees).string()
                               : view.console.project_name;
  return json_response(200, json_object({{"project", revision_of(name)},
                                         {"may_write", may_write(request, view.credentials)},
                                         {"files", listed_trees(view, project.files)},
                                         {"others", listed_others(view, project)}}));
}

HttpResponse answer_file(const ConsoleView& view, const HttpRequest& request) {
  const FileOnDisk file(view, request);
  if (!file.exists) return error_response(404, fmt::format("there is no file {}", file.path));
  if (switch_parameter(request, "raw"))
    return {200, "application/octet-stream", file.bytes, fmt::format("ETag: \"{}\"\r\n", file.revision())};
  const std::string text = file.text();
  return json_response(200, json_object({{"path", file.path},
                                         {"revision", file.revision()},
                                         {"dialect", dialect_json(file.dialect)},
                                         {"encoding", encoding_name(file.bytes)},
                                         {"bom", has_byte_order_mark(file.bytes)},
                                         {"read_only", file.read_only},
                                         {"text", text}}));
}

HttpResponse answer_convert(const ConsoleView& view, const HttpRequest& request) {
  const SourceFile draft{text_parameter(request, "path"), text_in_body(request)};
  const std::lock_guard turn(view.console.editing);
  const std::vector<ListedNode> nodes = nodes_on_disk(view, folder_of(draft.path));
  std::vector<const NodeSpec*> built_in, own;
  for (const ListedNode& node : nodes)
    (node.spec.scripted || node.command ? own : built_in).push_back(&node.spec);
  Diagnostics problems;
  const ConvertOptions options{Subtrees::kInPlace, std::string(request.parameter("tree")),
                               view.console.brains.load.limits};
  const std::vector<SourceFile> converted = convert_to_nested(draft, {built_in, own}, options, problems);
  return json_response(
      200, json_object({{"text", converted.empty() ? Value() : Value::string(converted.front().bytes)},
                        {"problems", problems_json(problems, {.trees = "", .scripts = ""})}}));
}

}  // namespace brainyard::console
