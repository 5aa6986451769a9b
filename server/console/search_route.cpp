// Finds a world's agents by id, tree, running node or variables.
#include <algorithm>

#include "core/engine/inspect.hpp"
#include "server/admin/parameters.hpp"
#include "server/console/answers.hpp"
#include "server/console/frame.hpp"
#include "server/console/subject.hpp"
#include "server/project/json_fields.hpp"

namespace brainyard::console {
namespace {

constexpr std::size_t kUsualPage = 50;
constexpr std::size_t kLargestPage = 1000;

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
    std::string error;
    where_ = Question::compile(request.parameter("where"), error);
    if (!where_) throw UsageError("in 'where': " + error);
  }

  Value run(const WorldState& world, const std::string& name) {
    const Node* node = nullptr;
    if (!tree_.empty()) {
      const Program& program = program_named(*world.library, tree_);
      if (request_.query.contains("node")) node = &node_parameter(request_, program);
    }
    for (const auto& [tree, herd] : world.herds) {
      if (!tree_.empty() && tree != tree_) continue;
      const TreePlan& plan =
          plans_.try_emplace(tree, world.library, *world.library->find(tree)).first->second;
      search(world, herd, plan, node);
    }
    keep_lowest(limit_ + 1);
    std::sort(page_.begin(), page_.end());
    const bool more = page_.size() > limit_;
    if (more) page_.pop_back();
    std::vector<Value> agents;
    agents.reserve(page_.size());
    for (const AgentId id : page_) agents.push_back(agent_json(world.index.find(id)));
    return json_object({{"world", name},
                        {"tick", world.tick},
                        {"total", total_},
                        {"next", more ? id_json(page_.back()) : Value()},
                        {"agents", agents}});
  }

 private:
  void search(const WorldState& world, const Herd& herd, const TreePlan& plan, const Node* node) {
    std::vector<bool> named(plan.size());
    for (const Node& each : std::span(plan.program().nodes).first(plan.size()))
      named[each.index] = each.name == running_ || plan.label(each) == running_;
    const Node& root = plan.program().root();
    const auto stands_right = [&](const Chunk& chunk, Row row) {
      bool in_node = !node, in_named = running_.empty();
      if (in_node && in_named) return true;
      for_each_running(chunk, row, root, [&](const Node& running, bool) {
        in_node |= &running == node;
        in_named |= named[running.index];
      });
      return in_node && in_named;
    };
    const Location only = id_ ? world.index.find(*id_) : Location();
    for (const auto& chunk : herd.chunks) {
      if (id_ && only.chunk != chunk.get()) continue;
      ChunkRun& run = bystander_.beside(world, *chunk);
      chunk->occupied.for_each([&](Row row) {
        if ((id_ && row != only.row) || !stands_right(*chunk, row)) return;
        if (!where_ || where_->ask(Agent(run, root, row)).value_or(false)) found(chunk->ids[row]);
      });
    }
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

  Value agent_json(Location at) const {
    const TreePlan& plan = plans_.at(at.chunk->program().name);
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
  std::map<std::string, TreePlan> plans_;
  std::vector<AgentId> page_;
  AgentId highest_wanted_ = UINT64_MAX;
  std::uint64_t total_ = 0;
};

}  // namespace

HttpResponse answer_agents(const AdminView& view, const HttpRequest& request) {
  AgentSearch search(request);
  Value answer;
  look_at_world(view, request,
                [&](const WorldState& world, const std::string& name) { answer = search.run(world, name); });
  return json_response(200, answer);
}

}  // namespace brainyard::console
