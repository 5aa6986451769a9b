// Which branches, states and transitions agents have taken, for `test --coverage`.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/debug/tree_plan.hpp"
#include "core/engine/probe.hpp"

namespace brainyard::debug {

// For worlds of one version, all ticked on one thread.
class Coverage final : public WorldProbe, ChunkProbe {
 public:
  explicit Coverage(std::shared_ptr<const Library> library) : library_(std::move(library)) {}

  // A line for each thing never taken, by file and line, and then the totals. A subtree's node counts as
  // taken if any call took it. Without `every_tree`, trees that no agent ran are left out.
  std::vector<std::string> report(bool every_tree);

  ChunkProbe* begin(ChunkRun& run) override;
  void took(const Agent& at_transition) override;

 private:
  struct Tree {
    TreePlan plan;
    std::vector<bool> taken;  // By node.
  };

  Tree& tree_of(const Program& program);
  void run(PointIndex point, std::span<const Row> rows) override;
  void end() override {}

  std::shared_ptr<const Library> library_;
  std::map<std::string, Tree> trees_;
  ChunkRun* run_ = nullptr;
  Tree* running_ = nullptr;
};

}  // namespace brainyard::debug
