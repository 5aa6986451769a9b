// The trees of a version, as they run.
#include <map>

#include "base/text/json_fields.hpp"
#include "core/debug/tree_plan.hpp"
#include "core/debug/world_map.hpp"
#include "core/load/settings.hpp"
#include "core/load/tree_index.hpp"
#include "server/admin/parameters.hpp"
#include "server/console/answers.hpp"
#include "server/console/recordings.hpp"
#include "server/console/subject.hpp"
#include "server/versions/releases.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard::console {
namespace {

Value file_json(const Library& library, const NodeSource& source) {
  return text_or_null(tree_file_of(source.position.file, library.files->trees_folder));
}

// Its root may lie in a subtree's file, and a classic project's trees are named file/title.
Value own_file_json(const Library& library, std::string_view tree) {
  for (const SourceFile& file : library.files->trees) {
    const std::string_view name = without_tree_extension(file.path);
    if (name == tree && name != file.path) return Value::string(file.path);
  }
  return file_json(library, root_source(library, *library.find(tree)));
}

Value node_json(const TreePlan& plan, const Node& node) {
  const NodeSource& source = plan.source(node);
  const Value children =
      json_list(node.children, [](const Node* child) { return Value::integer(child->index); });
  return json_object({{"node", Value::integer(node.index)},
                      {"parent", node.parent ? Value::integer(node.parent->index) : Value()},
                      {"children", children},
                      {"id", source.id},
                      {"uuid", text_or_null(source.uuid)},
                      {"name", source.name},
                      {"kind", source.spec->hidden ? source.name : source.spec->name},
                      {"type", category_word(source.spec->category)},
                      {"role", text_or_null(role_word(source.spec->role))},
                      {"subject", text_or_null(source.spec->subject)},
                      {"lua", source.spec->scripted},
                      {"desc", source.desc},
                      {"args", source.args.is_map() ? source.args : Value::map({})},
                      {"input", source.input},
                      {"output", source.output},
                      {"file", file_json(plan.library(), source)},
                      {"line", Value::integer(source.position.line)},
                      {"column", Value::integer(source.position.column)}});
}

std::shared_ptr<const Library> library_wanted(const ConsoleView& view, const HttpRequest& request) {
  if (request.query.contains("version")) {
    const std::string hash = text_parameter(request, "version");
    if (request.query.contains("recording")) return recorded_version(view, request, hash);
    // It becomes part of a path in the store.
    const bool is_hash = hash.find_first_not_of("0123456789abcdef") == std::string::npos;
    const std::shared_ptr<Version> version = is_hash ? view.releases.recall(hash) : nullptr;
    if (!version) throw HttpError(404, fmt::format("there is no version '{}'", hash));
    return version->library;
  }
  std::shared_ptr<const Library> library = view.host.deployment()->live->library;
  if (names_a_world(request))
    look_at_world(view, request, [&](const World& world, const std::string&) { library = world.library(); });
  return library;
}

}  // namespace

HttpResponse answer_trees(const ConsoleView& view, const HttpRequest& request) {
  std::shared_ptr<const Library> library = view.host.deployment()->live->library;
  std::map<std::string, std::uint64_t> agents;
  if (names_a_world(request)) {
    look_at_world(view, request, [&](const World& world, const std::string&) {
      library = world.library();
      count_agents(world, agents);
    });
  } else {
    view.host.visit_all([&](HostedWorld& hosted) { count_agents(hosted.world(), agents); });
  }
  const Value trees = json_list(library->programs, [&](const auto& program) {
    return json_object({{"name", program->name},
                        {"file", own_file_json(*library, program->name)},
                        {"nodes", Value::integer(program->root().end)},
                        {"agents", agents[program->name]}});
  });
  return json_response(200, json_object({{"version", library->version}, {"trees", trees}}));
}

HttpResponse answer_tree(const ConsoleView& view, const HttpRequest& request) {
  const std::string name = text_parameter(request, "name");
  const std::shared_ptr<const Library> library = library_wanted(view, request);
  const TreePlan plan(library, program_named(*library, name));
  const Value nodes = json_list(std::span(plan.program().nodes).first(plan.size()),
                                [&plan](const Node& node) { return node_json(plan, node); });
  return json_response(200, json_object({{"name", name},
                                         {"version", library->version},
                                         {"file", own_file_json(*library, name)},
                                         {"nodes", nodes}}));
}

}  // namespace brainyard::console
