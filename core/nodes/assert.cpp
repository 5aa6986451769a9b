// Assert and Error: nodes that raise a fault.
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

struct Assert : Steps<Assert> {
  explicit Assert(NodeBuilder& builder) : message(builder.arg("message").as_string()) {}
  Next enter(Agent agent) const { return agent.enter_child(0); }
  Next child_ended(Agent agent, std::size_t, bool succeeded) const {
    return succeeded ? agent.end(true) : agent.fault(message.empty() ? "its child failed" : message);
  }

  std::string message;
};

struct Error : Steps<Error> {
  explicit Error(NodeBuilder&) {}
  Next enter(Agent agent) const { return agent.fault("the agent reached it"); }
};

}  // namespace

void add_assert_nodes(std::vector<NodeKind>& kinds) {
  declare<Assert>(kinds, Category::kDecorator, "Assert", "Succeeds if its child does; otherwise it faults.")
      .arg("message", ArgType::kString, "What the fault says.");
  declare<Error>(kinds, Category::kAction, "Error", "Faults.");
}

}  // namespace brainyard
