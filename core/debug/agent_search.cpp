#include "core/debug/agent_search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/debug/flow.hpp"
#include "core/engine/inspect.hpp"
#include "core/engine/world_state.hpp"

namespace brainyard::debug {
namespace {

// A script's command is no node, so it is not among those that run.
bool awaits(const ChunkRun& run, Row row, std::string_view action) {
  const AgentExtras* extras = run.chunk.find_extras(row);
  const auto is_it = [&](const PendingCommand& request) {
    return request.id != 0 && request.status == PendingCommand::Status::kWaiting &&
           text_of(*run.world.library->words, request, request.action) == action;
  };
  return extras && std::any_of(extras->requests.begin(), extras->requests.end(), is_it);
}

}  // namespace

std::optional<SearchResult> AgentSearch::go_on(const World& searched,
                                               const std::function<bool()>& should_pause) {
  const WorldState& world = searched.state();
  if (std::exchange(version_, world.library->version) != world.library->version) start_again(*world.library);
  const Location only = terms_.id ? world.index.find(*terms_.id) : Location();
  for (auto tree = world.trees.lower_bound(tree_name_); tree != world.trees.end(); ++tree) {
    const auto& [name, agents] = *tree;
    if (!terms_.tree.empty() && name != terms_.tree) continue;
    if (std::exchange(tree_name_, name) != name) next_chunk_ = 0;
    const std::vector<bool> named = nodes_named(plan_of(world, name));
    while (next_chunk_ < agents.chunks.size()) {
      Chunk& chunk = *agents.chunks[next_chunk_++];
      if (terms_.id && only.chunk != &chunk) continue;
      search(bystander_.beside(world, chunk), named);
      if (should_pause()) return std::nullopt;
    }
  }
  return result(world);
}

void AgentSearch::start_again(const Library& library) {
  std::string ignored;
  if (!terms_.where.empty()) where_ = Question::compile(terms_.where, library.game.get(), ignored);
  tree_name_.clear();
  first_fault_.clear();
  next_chunk_ = total_ = faults_ = 0;
  page_.clear();
  highest_wanted_ = UINT64_MAX;
}

const TreePlan& AgentSearch::plan_of(const WorldState& world, const std::string& tree) {
  const Program* program = world.library->find(tree);
  return plans_.try_emplace(program, world.library, *program).first->second;
}

std::vector<bool> AgentSearch::nodes_named(const TreePlan& plan) const {
  std::vector<bool> named(plan.size());
  for (const Node& node : plan.nodes())
    named[node.index] = node.name == terms_.running || plan.label(node) == terms_.running;
  return named;
}

void AgentSearch::search(ChunkRun& run, const std::vector<bool>& named) {
  const Node& root = run.program.root();
  run.chunk.occupied.for_each([&](Row row) {
    if (terms_.id && run.chunk.ids[row] != *terms_.id) return;
    bool in_node = !terms_.node, in_named = terms_.running.empty();
    if (!in_node || !in_named) {
      for_each_running(run.chunk, row, root, [&](const Node& running, bool) {
        in_node |= running.index == terms_.node;
        in_named |= named[running.index];
      });
    }
    if (in_node && (in_named || awaits(run, row, terms_.running)) && passes_where(Agent(run, root, row)))
      found(run.chunk.ids[row]);
  });
}

bool AgentSearch::passes_where(const Agent& agent) {
  if (terms_.where.empty()) return true;
  const std::optional<Value> answer = where_ ? where_->ask(agent) : std::nullopt;
  if (!answer && faults_++ == 0)
    first_fault_ = fmt::format("agent {}: {}", agent.id(), agent.run().workspace.fault);
  return answer && answer->is_true();
}

// Keeps only the lowest ids, so that memory follows the page and not the world.
void AgentSearch::found(AgentId id) {
  ++total_;
  if ((terms_.after && id <= *terms_.after) || id > highest_wanted_) return;
  page_.push_back(id);
  if (page_.size() <= 2 * terms_.limit + 1) return;
  const std::size_t kept = terms_.limit + 1;
  std::nth_element(page_.begin(), page_.begin() + static_cast<std::ptrdiff_t>(kept), page_.end());
  highest_wanted_ = page_[kept];
  page_.resize(kept);
}

SearchResult AgentSearch::result(const WorldState& world) {
  std::sort(page_.begin(), page_.end());
  // An agent that changed its tree between two parts may have been met twice.
  page_.erase(std::unique(page_.begin(), page_.end()), page_.end());
  SearchResult result{.total = total_, .faults = faults_, .first_fault = first_fault_};
  if (page_.size() > terms_.limit) {
    page_.resize(terms_.limit);
    result.next = page_.back();
  }
  for (const AgentId id : page_) {
    const Location at = world.index.find(id);
    if (!at) continue;
    const TreePlan& plan = plan_of(world, at.chunk->program().name);
    FoundAgent agent{id, plan.program().name, !at.chunk->awake.has(at.row)};
    for (const Node* node : running_nodes(*at.chunk, at.row)) agent.running.emplace_back(plan.label(*node));
    result.agents.push_back(std::move(agent));
  }
  return result;
}

}  // namespace brainyard::debug
