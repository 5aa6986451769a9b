// Makes the nodes below a `fresh` State forget what they remember.
#pragma once

#include <vector>

#include "core/nodes/background.hpp"

namespace brainyard {

// A node that keeps memory in words which it shares with others.
class SharesMemory {
 public:
  virtual void forget_shared(const Agent& agent) const = 0;

 protected:
  ~SharesMemory() = default;
};

class MemoryBelow {
 public:
  // Of a node whose children are built.
  explicit MemoryBelow(const NodeBuilder& builder);

  // None of those nodes may be running.
  void forget(const Agent& agent) const;

 private:
  std::vector<const Node*> nodes_;  // Those that remember anything.
};

}  // namespace brainyard
