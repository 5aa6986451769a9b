// Matches the ids of a `columns` block to rows. The chunks' own jobs write the values afterwards.
#include "core/engine/world_state.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kIdsInASlice = 32 << 10;

// A small world's agents are mostly all listed, and in order. Gives how many need no look-up for that reason.
std::size_t plan_leading_rows(WorldState& world, std::uint32_t block, std::span<const AgentId> ids) {
  if (ids.empty() || world.trees.empty()) return 0;
  Chunk& chunk = *world.trees.begin()->second.chunks.front();
  if (!chunk.occupied.has(0) || chunk.ids[0] != ids[0]) return 0;
  const std::size_t run = chunk.matching_rows(0, ids);
  chunk.writes.add(block, {0, 0, static_cast<std::uint16_t>(run)});
  return run;
}

// Visits the ids from `first` on, in runs of neighbouring rows, and changes nothing. Games list their agents
// in much the order that they spawned them, so most need no look-up.
template <class Visit>
[[gnu::flatten]] void find_runs(const AgentIndex& index, std::span<const AgentId> ids, std::size_t first,
                                Visit visit) {
  if (first == ids.size()) return;
  std::array<Location, AgentIndex::kLookUpsTogether> found;
  for (std::size_t wanted = 2; first < ids.size();) {
    const std::size_t count = std::min(wanted, ids.size() - first);
    for (std::size_t at = 0; at < count; ++at) {
      if (wanted > 2 && first + count + at < ids.size()) index.prefetch(ids[first + count + at]);
      found[at] = index.find(ids[first + at]);
    }
    wanted = found.size();
    std::size_t at = 0;
    while (at < count) {
      const Location here = found[at];
      const bool has_neighbour =
          at + 1 < count && found[at + 1].chunk == here.chunk && found[at + 1].row == here.row + 1;
      const std::size_t run =
          has_neighbour ? here.chunk->matching_rows(here.row, ids.subspan(first + at)) : 1;
      visit(here.chunk, {static_cast<std::uint32_t>(first + at), here.row, static_cast<std::uint16_t>(run)});
      if (run >= found.size()) wanted = 2;
      at += run;
    }
    first += at;
  }
}

[[gnu::noinline]] void refuse_row(const WorldState& world, AgentId id, TickReport& report) {
  add_error(report, world.library->limits, unknown_agent(id, "columns"));
}

}  // namespace

void plan_columns(WorldState& world, std::uint32_t block, Team* team, TickReport& report) {
  const std::span<const AgentId> ids = world.progress->input->columns[block].ids;
  const auto plan = [&](Chunk* chunk, ColumnWrite write) {
    chunk ? chunk->writes.add(block, write) : refuse_row(world, ids[write.first], report);
  };
  if (!team || ids.size() <= 2 * kIdsInASlice)
    return find_runs(world.index, ids, plan_leading_rows(world, block, ids), plan);

  std::vector<ColumnSlice>& slices = world.progress->slices;
  const std::size_t count = (ids.size() + kIdsInASlice - 1) / kIdsInASlice;
  slices.resize(std::max(slices.size(), count));
  const auto find_slice = [&](std::size_t slice, Workspace&) {
    std::vector<ColumnSlice::Run>& runs = slices[slice].runs;
    runs.clear();
    find_runs(world.index, ids.first(std::min(ids.size(), (slice + 1) * kIdsInASlice)), slice * kIdsInASlice,
              [&runs](Chunk* chunk, ColumnWrite write) {
                runs.push_back({chunk, write});
              });
  };
  team->share(count, std::cref(find_slice));  // By reference, so that nothing is allocated.
  for (const ColumnSlice& slice : std::span(slices).first(count)) {
    for (const ColumnSlice::Run& run : slice.runs) plan(run.chunk, run.write);
  }
}

}  // namespace brainyard
