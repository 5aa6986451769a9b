#include "core/nodes/built_in.hpp"

#include "core/compile/node_builder.hpp"

// One entry for each file of nodes.
// clang-format off
#define BRAINYARD_NODE_FILES(X) \
  X(always_success) X(assert) X(cached) X(calculate) X(check) X(collection) X(command) X(cooldown) \
  X(delay) X(event) X(finally) X(guard) X(if_else) X(listen) X(log) X(math) X(not) X(once) X(parallel) \
  X(pick) X(policy) X(random_selector) X(reactive_sequence) X(repeat) X(restart) X(schedule) X(sequence) \
  X(state_machine) X(subtree) X(switch) X(threat) X(throttle) X(timeout) X(utility_selector) X(wait) \
  X(watchdog) X(branch) X(increase) X(sense) X(think_every)
// clang-format on

namespace brainyard {

// Any other built-in is new, and must not capture a leaf that a project sends to its game: see Catalog.
constexpr std::string_view kFirstReleaseNodes =
    " AlwaysFail AlwaysRunning AlwaysSuccess Assert Cached Calculate Case Check Clear Cmp Command Concat"
    " Cooldown Delay Error Event Filter ForEach GetField Guard IfElse Includes Index IsNull JustFailure"
    " JustSuccess Let Limiter Listen Log LoopUntilFailure LoopUntilSuccess Math MaxTime Not NotNull Now"
    " OnEnter OnExit Once Parallel Policy Push Race Random RandomIndex RandomSelector RandomSequence"
    " ReactiveSelector ReactiveSequence Repeat RepeatFor RepeatUntilFailure RepeatUntilSuccess Repeater"
    " ResetCooldown Runner Scope Selector SendEvent Sequence SetField State StateMachine Subtree Switch"
    " Throttle Timeout Transition UtilitySelector Wait WaitForCount WaitForEvent WaitMilliseconds Watchdog ";

#define BRAINYARD_DECLARE(file) void add_##file##_nodes(std::vector<NodeKind>& kinds);
BRAINYARD_NODE_FILES(BRAINYARD_DECLARE)

std::span<const NodeKind> built_in_kinds() {
  static const std::vector<NodeKind> kKinds = [] {
    std::vector<NodeKind> kinds;
#define BRAINYARD_ADD(file) add_##file##_nodes(kinds);
    BRAINYARD_NODE_FILES(BRAINYARD_ADD)
    for (NodeKind& kind : kinds)
      kind.spec.is_new = kFirstReleaseNodes.find(' ' + kind.spec.name + ' ') == std::string_view::npos;
    return kinds;
  }();
  return kKinds;
}

std::span<const NodeSpec* const> built_in_specs() {
  static const std::vector<const NodeSpec*> kSpecs = [] {
    std::vector<const NodeSpec*> specs;
    for (const NodeKind& kind : built_in_kinds()) specs.push_back(&kind.spec);
    return specs;
  }();
  return kSpecs;
}

}  // namespace brainyard
