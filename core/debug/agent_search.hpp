// Finds a world's agents by id, tree, running node or variables. The world may tick between parts of a
// search.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/debug/readings.hpp"
#include "core/engine/world.hpp"

namespace brainyard::debug {

struct SearchTerms {
  std::optional<AgentId> id;
  std::string tree;
  std::optional<NodeIndex> node;  // Of `tree`.
  std::string running;            // A node's name or label, or an awaited command's action.
  std::string where;              // An expression that compiles, or empty.
  // The page: the lowest ids above `after`.
  std::optional<AgentId> after;
  std::size_t limit = 0;
};

struct FoundAgent {
  AgentId id = 0;
  std::string tree;
  bool asleep = false;
  std::vector<std::string> running;  // Labels, root first.
};

struct SearchResult {
  std::uint64_t total = 0;
  std::vector<FoundAgent> agents;
  std::optional<AgentId> next;  // The `after` of the next page, if there is one.
  std::uint64_t faults = 0;     // The agents for which `where` has no answer.
  std::string first_fault;
};

class AgentSearch {
 public:
  explicit AgentSearch(SearchTerms terms) : terms_(std::move(terms)) {}

  // Asks `should_pause` after each chunk, and gives nothing if it paused.
  std::optional<SearchResult> go_on(const World& world, const std::function<bool()>& should_pause);

 private:
  void start_again(const Library& library);
  bool passes_where(const Agent& agent);
  const TreePlan& plan_of(const WorldState& world, const std::string& tree);
  std::vector<bool> nodes_named(const TreePlan& plan) const;
  void search(ChunkRun& run, const std::vector<bool>& named);
  void found(AgentId id);
  SearchResult result(const WorldState& world);

  const SearchTerms terms_;
  std::optional<Question> where_;
  Bystander bystander_;
  std::map<const Program*, TreePlan> plans_;
  std::string version_;
  std::string tree_name_;
  std::size_t next_chunk_ = 0;
  std::vector<AgentId> page_;
  AgentId highest_wanted_ = UINT64_MAX;
  std::uint64_t total_ = 0;
  std::uint64_t faults_ = 0;
  std::string first_fault_;
};

}  // namespace brainyard::debug
