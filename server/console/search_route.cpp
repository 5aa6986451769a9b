// Finds a world's agents by id, tree, running node or variables.
#include <algorithm>

#include "base/text/json_fields.hpp"
#include "base/threads/clock.hpp"
#include "core/engine/inspect.hpp"
#include "server/admin/parameters.hpp"
#include "server/console/answers.hpp"
#include "server/console/frame.hpp"
#include "server/console/subject.hpp"

namespace brainyard::console {
namespace {

constexpr std::size_t kUsualPage = 50;
constexpr std::size_t kLargestPage = 1000;
constexpr std::size_t kLongestQuestion = 1000;
// The world may tick between the parts of a search, so that a large one does not hold it up.
constexpr Duration kLongestPart = std::chrono::milliseconds(2);

class AgentSearch {
 public:
  explicit AgentSearch(const HttpRequest& request)
      : request_(request),
        id_(optional_count(request, "id")),
        after_(optional_count(request, "after")),
        limit_(limit_parameter(request, kUsualPage, kLargestPage)),
        tree_(request.parameter("tree")),
        running_(request.parameter("running")) {
    if (request.query.contains("node") && tree_.empty()) throw UsageError("'node' needs 'tree'");
    if (request.parameter("where").empty()) return;
    if (request.parameter("where").size() > kLongestQuestion)
      throw UsageError(fmt::format("'where' may have {} bytes at most", kLongestQuestion));
    std::string error;
    where_ = Question::compile(request.parameter("where"), error);
    if (!where_) throw UsageError("in 'where': " + error);
  }

  // True once every chunk has been searched.
  bool go_on(const WorldState& world, Instant pause_at) {
    if (world.library->version != version_) {
      if (!version_.empty()) start_again();
      version_ = world.library->version;
    }
    const Node* node = nullptr;
    if (!tree_.empty()) {
      const Program& program = program_named(*world.library, tree_);
      if (request_.query.contains("node")) node = &node_parameter(request_, program);
    }
    const Location only = id_ ? world.index.find(*id_) : Location();
    for (auto tree_agents = world.trees.lower_bound(tree_name_); tree_agents != world.trees.end();
         ++tree_agents) {
      if (!tree_.empty() && tree_agents->first != tree_) continue;
      if (std::exchange(tree_name_, tree_agents->first) != tree_agents->first) next_chunk_ = 0;
      const TreePlan& plan = plan_of(world, tree_agents->first);
      const std::vector<bool> named = nodes_named(plan);
      while (next_chunk_ < tree_agents->second.chunks.size()) {
        Chunk& chunk = *tree_agents->second.chunks[next_chunk_++];
        if (id_ && only.chunk != &chunk) continue;
        search(bystander_.beside(world, chunk), node, named);
        if (SteadyClock::now() > pause_at) return false;
      }
    }
    return true;
  }

  Value answer(const WorldState& world, const std::string& name) {
    std::sort(page_.begin(), page_.end());
    // An agent that changed its tree between two parts may have been met twice.
    page_.erase(std::unique(page_.begin(), page_.end()), page_.end());
    const bool more = page_.size() > limit_;
    if (more) page_.resize(limit_);
    std::vector<Value> agents;
    for (const AgentId id : page_) {
      if (const Location at = world.index.find(id)) agents.push_back(agent_json(world, at));
    }
    return json_object({{"world", name},
                        {"tick", world.tick},
                        {"total", total_},
                        {"next", more ? id_json(page_.back()) : Value()},
                        {"agents", agents}});
  }

 private:
  void start_again() {
    tree_name_.clear();
    next_chunk_ = total_ = 0;
    page_.clear();
    highest_wanted_ = UINT64_MAX;
  }

  const TreePlan& plan_of(const WorldState& world, const std::string& tree) {
    const Program* program = world.library->find(tree);
    return plans_.try_emplace(program, world.library, *program).first->second;
  }

  std::vector<bool> nodes_named(const TreePlan& plan) const {
    std::vector<bool> named(plan.size());
    for (const Node& node : std::span(plan.program().nodes).first(plan.size()))
      named[node.index] = node.name == running_ || plan.label(node) == running_;
    return named;
  }

  void search(ChunkRun& run, const Node* node, const std::vector<bool>& named) {
    const Node& root = run.program.root();
    run.chunk.occupied.for_each([&](Row row) {
      if (id_ && run.chunk.ids[row] != *id_) return;
      bool in_node = !node, in_named = running_.empty();
      if (!in_node || !in_named) {
        for_each_running(run.chunk, row, root, [&](const Node& running, bool) {
          in_node |= &running == node;
          in_named |= named[running.index];
        });
      }
      if (in_node && in_named && (!where_ || where_->ask(Agent(run, root, row)).value_or(false)))
        found(run.chunk.ids[row]);
    });
  }

  void found(AgentId id) {
    ++total_;
    if ((after_ && id <= *after_) || id > highest_wanted_) return;
    page_.push_back(id);
    if (page_.size() > 2 * limit_ + 1) keep_lowest(limit_ + 1);
  }

  void keep_lowest(std::size_t count) {
    if (page_.size() <= count) return;
    std::nth_element(page_.begin(), page_.begin() + static_cast<std::ptrdiff_t>(count), page_.end());
    highest_wanted_ = page_[count];
    page_.resize(count);
  }

  Value agent_json(const WorldState& world, Location at) {
    const TreePlan& plan = plan_of(world, at.chunk->program().name);
    std::vector<Value> running;
    for (const Node* node : running_nodes(*at.chunk, at.row))
      running.push_back(Value::string(plan.label(*node)));
    return json_object({{"agent", id_json(at.chunk->ids[at.row])},
                        {"tree", plan.program().name},
                        {"asleep", !at.chunk->awake.has(at.row)},
                        {"running", running}});
  }

  const HttpRequest& request_;
  const std::optional<AgentId> id_;
  const std::optional<AgentId> after_;
  const std::size_t limit_;
  const std::string_view tree_;
  const std::string_view running_;
  std::optional<Question> where_;

  Bystander bystander_;
  std::map<const Program*, TreePlan> plans_;
  std::string version_;
  std::string tree_name_;
  std::size_t next_chunk_ = 0;
  std::vector<AgentId> page_;
  AgentId highest_wanted_ = UINT64_MAX;
  std::uint64_t total_ = 0;
};

}  // namespace

HttpResponse answer_agents(const ConsoleView& view, const HttpRequest& request) {
  AgentSearch search(request);
  Value answer;
  while (answer.is_null()) {
    if (view.stopping) return error_response(503, "stopping");
    look_at_world(view, request, [&](const WorldState& world, const std::string& name) {
      const Instant pause_at =
          request.query.contains("world") ? SteadyClock::now() + kLongestPart : Instant::max();
      if (search.go_on(world, pause_at)) answer = search.answer(world, name);
    });
  }
  return json_response(200, answer);
}

}  // namespace brainyard::console
