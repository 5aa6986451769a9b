// Nodes with no state of their own, which compile into jumps and cost nothing to run.
#pragma once

#include "core/compile/node_builder.hpp"

namespace brainyard {

class Jumps : public Behavior {
 public:
  explicit Jumps(const NodeBuilder& builder) : count_(builder.source().children.size()) {
    traits.flow = Flow::kJumps;
  }

  void run(const Point&, std::span<const Row>, ChunkRun&) const final {}
  Jump first_jump() const override { return Jump::child(0); }

 protected:
  Jump child_or(std::size_t index, bool result) const {
    return index < count_ ? Jump::child(index) : Jump::result(result);
  }

 private:
  std::size_t count_;
};

// Runs its children in turn for as long as they give the result `go_on`. With false, it is a Selector.
class Sequence : public Jumps {
 public:
  Sequence(const NodeBuilder& builder, bool go_on) : Jumps(builder), go_on_(go_on) {}

  Jump first_jump() const override { return child_or(0, go_on_); }
  Jump jump(std::size_t child, bool succeeded) const override {
    return succeeded == go_on_ ? child_or(child + 1, go_on_) : Jump::result(succeeded);
  }

 private:
  bool go_on_;
};

}  // namespace brainyard
