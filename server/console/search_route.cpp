// Finds a world's agents by id, tree, running node or variables.
#include "base/text/json_fields.hpp"
#include "base/threads/clock.hpp"
#include "core/debug/agent_search.hpp"
#include "server/admin/parameters.hpp"
#include "server/console/answers.hpp"
#include "server/console/subject.hpp"

namespace brainyard::console {
namespace {

constexpr std::size_t kUsualPage = 50;
constexpr std::size_t kLargestPage = 1000;
constexpr std::size_t kLongestQuestion = 1000;
// The world may tick between the parts of a search, so that a large one does not hold it up.
constexpr Duration kLongestPart = std::chrono::milliseconds(2);

SearchTerms search_terms(const HttpRequest& request) {
  SearchTerms terms{.id = optional_count(request, "id"),
                    .tree = std::string(request.parameter("tree")),
                    .running = std::string(request.parameter("running")),
                    .after = optional_count(request, "after"),
                    .limit = limit_parameter(request, kUsualPage, kLargestPage)};
  if (request.query.contains("node")) {
    if (terms.tree.empty()) throw UsageError("'node' needs 'tree'");
    terms.node = static_cast<NodeIndex>(count_parameter(request, "node"));
  }
  const std::string_view where = request.parameter("where");
  if (where.size() > kLongestQuestion)
    throw UsageError(fmt::format("'where' may have {} bytes at most", kLongestQuestion));
  terms.where = where;
  return terms;
}

// It may name the version's tables.
void check_where(const HttpRequest& request, const Library& library) {
  const std::string_view where = request.parameter("where");
  std::string error;
  if (!where.empty() && !Question::compile(where, library.game.get(), error))
    throw UsageError("in 'where': " + error);
}

void check_tree_and_node(const HttpRequest& request, const Library& library) {
  if (request.parameter("tree").empty()) return;
  const Program& program = program_named(library, request.parameter("tree"));
  if (!request.query.contains("node")) return;
  // In another version, the number would mean another node.
  if (const std::string_view version = request.parameter("version");
      !version.empty() && version != library.version)
    throw HttpError(409, fmt::format("the node is one of version {}, and the world has moved to {}", version,
                                     library.version));
  node_parameter(request, program);
}

Value search_json(const SearchResult& result, const std::string& world, TickNumber tick) {
  const Value agents = json_list(result.agents, [](const FoundAgent& agent) {
    return json_object({{"agent", id_json(agent.id)},
                        {"tree", agent.tree},
                        {"asleep", agent.asleep},
                        {"running", agent.running}});
  });
  return json_object({{"world", world},
                      {"tick", tick},
                      {"total", result.total},
                      {"faults", result.faults},
                      {"first_fault", text_or_null(result.first_fault)},
                      {"next", result.next ? id_json(*result.next) : Value()},
                      {"agents", agents}});
}

}  // namespace

HttpResponse answer_agents(const ConsoleView& view, const HttpRequest& request) {
  AgentSearch search(search_terms(request));
  Value answer;
  while (answer.is_null()) {
    if (view.stopping) return error_response(503, "stopping");
    look_at_world(view, request, [&](const World& world, const std::string& name) {
      check_where(request, *world.library());
      check_tree_and_node(request, *world.library());
      const Instant pause_at =
          request.query.contains("world") ? SteadyClock::now() + kLongestPart : Instant::max();
      if (const auto result = search.go_on(world, [pause_at] { return SteadyClock::now() > pause_at; }))
        answer = search_json(*result, name, world.tick_number());
    });
  }
  return json_response(200, answer);
}

}  // namespace brainyard::console
