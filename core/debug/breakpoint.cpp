#include "core/debug/breakpoint.hpp"

#include "core/engine/inspect.hpp"

namespace brainyard::debug {

Breakpoint::Breakpoint(const WorldState& world, const BreakpointPlace& place, std::size_t threads)
    : plan_(std::make_shared<TreePlan>(world.library, *world.library->find(place.tree))),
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
  note_variables(world);
}

void Breakpoint::note_variables(const WorldState& world) {
  std::vector<const Chunk*> chunks;
  std::size_t agents = 0;
  world.for_each_chunk([&](const Chunk& chunk) {
    if (&chunk.program() != &plan_->program()) return;
    chunks.push_back(&chunk);
    agents += chunk.size();
  });
  hears_everybody_ = agents <= kMostAgentsHeard;
  if (!hears_everybody_) return last_vars_.clear();
  for (const Chunk* chunk : chunks) {
    chunk->occupied.for_each([&](Row row) {
      Value& vars = last_vars_[chunk->ids[row]];
      if (!has_variables(world, *chunk, row, vars)) vars = own_variables(world, *chunk, row);
    });
  }
  if (last_vars_.size() == agents) return;
  std::erase_if(last_vars_, [&](const auto& entry) {
    const Location at = world.index.find(entry.first);
    return !at || &at.chunk->program() != &plan_->program();
  });
}

AgentPath& Breakpoint::catch_agent(std::size_t thread, AgentId agent) {
  caught_[thread] = std::make_unique<Caught>(Caught{agent, {}});
  return caught_[thread]->path;
}

bool Breakpoint::settle(const WorldState& world, const TickInput& input, const TickReport& report) {
  if (state_ != State::kWaiting) return false;
  std::unique_ptr<Caught> first;
  for (std::unique_ptr<Caught>& slot : caught_) {
    std::unique_ptr<Caught> caught = std::move(slot);
    if (caught && (!first || caught->agent < first->agent)) first = std::move(caught);
  }
  const Location at = first ? world.index.find(first->agent) : Location();
  if (at && &at.chunk->program() == &plan_->program()) {
    Bystander bystander;
    Frame frame = take_frame(world, at, first->path, own_variables(world, *at.chunk, at.row), bystander);
    add_reports(frame, report, plan_->program());
    frame.spawned = is_spawned(first->agent, input, report);
    if (!frame.spawned) frame.vars_before = last_vars_[first->agent];
    frame.outside = outside_reads(frame);
    hit_ = {std::make_shared<const Frame>(std::move(frame)),
            explain(world, at, first->path.reader(), bystander)};
    state_ = State::kHit;
  } else if (world.library.get() != &plan_->library()) {
    state_ = State::kStale;
  }
  if (state_ == State::kWaiting) {
    note_variables(world);
  } else {
    plan_.reset();
    last_vars_.clear();
  }
  return state_ == State::kHit;
}

}  // namespace brainyard::debug
