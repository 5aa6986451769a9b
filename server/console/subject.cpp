#include "server/console/subject.hpp"

#include "core/value/suggest.hpp"
#include "server/admin/observe.hpp"
#include "server/admin/parameters.hpp"
#include "server/console/recordings.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard::console {

void look_at_world(const ConsoleView& view, const HttpRequest& request,
                   const std::function<void(const World&, const std::string& name)>& look) {
  if (request.query.contains("recording")) {
    if (request.query.contains("world")) throw UsageError("give 'world' or 'recording', not both");
    return look_at_recording(view, request, look);
  }
  if (request.query.contains("tick")) throw UsageError("'tick' is for a recording");
  const std::string name = text_parameter(request, "world");
  visit_world(view, name, [&](HostedWorld& hosted) { look(hosted.world(), name); });
}

bool names_a_world(const HttpRequest& request) {
  return request.query.contains("world") || request.query.contains("recording");
}

const Program& program_named(const Library& library, std::string_view tree) {
  if (const Program* program = library.find(tree)) return *program;
  std::vector<std::string_view> names;
  names.reserve(library.programs.size());
  for (const auto& program : library.programs) names.push_back(program->name);
  throw HttpError(404,
                  fmt::format("version {} has no tree '{}'.{}", library.version, tree, suggest(tree, names)));
}

const Node& node_parameter(const HttpRequest& request, const Program& program) {
  const std::uint64_t node = count_parameter(request, "node");
  if (node < program.root().end) return program.nodes[node];
  throw HttpError(
      404, fmt::format("the tree '{}' has only the nodes 0 to {}", program.name, program.root().end - 1));
}

std::size_t limit_parameter(const HttpRequest& request, std::size_t usual, std::size_t most) {
  const std::uint64_t limit = optional_count(request, "limit").value_or(usual);
  if (limit == 0 || limit > most) throw UsageError(fmt::format("'limit' must be from 1 to {}", most));
  return limit;
}

}  // namespace brainyard::console
