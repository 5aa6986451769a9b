#include "core/debug/breakpoint.hpp"

#include "core/engine/inspect.hpp"

namespace brainyard::debug {

Breakpoint::Breakpoint(std::shared_ptr<const TreePlan> plan, const BreakpointPlace& place,
                       std::size_t threads)
    : plan_(std::move(plan)),
      version_(plan_->library().version),
      triggers_(plan_->program().points.size()),
      caught_(threads) {
  const auto leads_there = [&place](const Node* start, Happening first) {
    bool found = false;
    if (!start) return found;
    follow_jumps(*start, first, [&](const Node& node, Happening what) {
      found |= node.index == place.node && what == place.on;
    });
    return found;
  };
  const Program& program = plan_->program();
  for (PointIndex point = 0; point < triggers_.size(); ++point) {
    for (const Happening what : {Happening::kEntered, Happening::kSucceeded, Happening::kFailed}) {
      const Node* start = what == Happening::kEntered ? plan_->entrance(point)
                                                      : stepping_node(program, program.points[point]);
      if (leads_there(start, what)) triggers_[point] |= bit_of(what);
    }
  }
}

AgentPath& Breakpoint::catch_agent(std::size_t thread, AgentId agent) {
  caught_[thread] = std::make_unique<Caught>(Caught{agent, {}});
  return caught_[thread]->path;
}

bool Breakpoint::settle(const WorldState& world, const TickReport& report) {
  if (state_ != State::kWaiting) return false;
  std::unique_ptr<Caught> first;
  for (std::unique_ptr<Caught>& slot : caught_) {
    std::unique_ptr<Caught> caught = std::move(slot);
    if (caught && (!first || caught->agent < first->agent)) first = std::move(caught);
  }
  const Location at = first ? world.index.find(first->agent) : Location();
  if (at && &at.chunk->program() == &plan_->program()) {
    Frame frame = take_frame(world, at, first->path, own_variables(world, *at.chunk, at.row));
    add_reports(frame, report);
    hit_ = std::make_shared<const Frame>(std::move(frame));
    state_ = State::kHit;
  } else if (world.library.get() != &plan_->library()) {
    state_ = State::kStale;
  }
  if (state_ != State::kWaiting) plan_.reset();
  return state_ == State::kHit;
}

}  // namespace brainyard::debug
