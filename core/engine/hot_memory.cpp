#include "core/engine/hot_memory.hpp"

#include "core/engine/world_state.hpp"

namespace brainyard {

void HotMemory::add_world(const World& world) {
  const WorldState& state = world.state();
  add_object(state);
  if (state.index.size() > kMostAgentsInASmallWorld) return;
  for (const auto& tree_agents : state.trees) {
    add_object(tree_agents);
    add_items(tree_agents.second.chunks);
    const Chunk& chunk = *tree_agents.second.chunks.front();
    const Program& program = chunk.program();
    add_object(chunk);
    add_items(chunk.ids);
    add_items(chunk.writes.all);
    add_items(chunk.writes.blocks);
    add(chunk.words({-program.lasting_words}),
        sizeof(std::int64_t) * chunk.all_words().stride() * (program.lasting_words + program.passing_words));
    if (chunk.vars.table()) add(chunk.vars.table(), sizeof(std::uintptr_t) * state.slot_count());
    for (const Slot slot : chunk.vars.allocated()) add(chunk.vars[slot], sizeof(Value) * chunk.size());
  }
}

void HotMemory::add_output(const TickOutput& output) {
  add_object(output);
  add_items(output.version);
  add_items(output.batches);
  for (const CommandBatch& batch : output.batches) add_items(batch.commands);
}

void HotMemory::prefetch() const {
  asm volatile("");  // GCC drops a call to a function that does nothing but prefetch.
  for (const auto& noted : std::span(pieces_).first(count_.load(kRelaxed))) {
    const std::uintptr_t piece = noted.load(kRelaxed);
    for (std::size_t line = 0; line < piece % kLine; ++line)
      __builtin_prefetch(reinterpret_cast<const void*>(piece + line * kLine), 1);
  }
}

}  // namespace brainyard
