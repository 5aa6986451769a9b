// Snapshots and exported brains. Inputs get a right checksum here, or none would pass the readers' first
// check.
#include <openssl/evp.h>
#include <xxhash.h>

#include <algorithm>

#include "core/engine/snapshot.hpp"
#include "tests/fuzz/examples.hpp"
#include "tests/fuzz/player.hpp"

namespace brainyard::fuzz {
namespace {

constexpr std::size_t kChecksumSize = 8;

std::string with_checksum(std::string bytes) {
  const std::uint64_t checksum = XXH64(bytes.data(), bytes.size(), 0);
  for (std::size_t at = 0; at < kChecksumSize; ++at) bytes += static_cast<char>(checksum >> 8 * at);
  return bytes;
}

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string to_url_base64(std::string bytes) {
  std::string text(bytes.size() * 2 + 4, '\0');
  text.resize(EVP_EncodeBlock(bytes_of(text), bytes_of(bytes), static_cast<int>(bytes.size())));
  std::replace(text.begin(), text.end(), '+', '-');
  std::replace(text.begin(), text.end(), '/', '_');
  return text.substr(0, text.find('='));
}

std::string from_url_base64(std::string text) {
  std::replace(text.begin(), text.end(), '-', '+');
  std::replace(text.begin(), text.end(), '_', '/');
  const std::size_t size = text.size() * 3 / 4;
  text.resize((text.size() + 3) / 4 * 4, '=');
  std::string bytes(text.size(), '\0');
  EVP_DecodeBlock(bytes_of(bytes), bytes_of(text), static_cast<int>(text.size()));
  return bytes.substr(0, size);
}

// Inputs leave this out, so that a kept case outlives a change to the examples.
const std::string& snapshot_head() {
  static const std::string head = [] {
    const std::string empty = save_world(World(example_library(), 1));
    const std::string& version = version_of(*example_library());
    return empty.substr(0, empty.find(version) + version.size());
  }();
  return head;
}

void fuzz_snapshot(std::string_view input) {
  restore_world(with_checksum(std::string(input)), example_library());
  RestoredWorld restored =
      restore_world(with_checksum(snapshot_head() + std::string(input)), example_library());
  expect(restored.world.has_value() == restored.error.empty(), "a snapshot is restored or gets an error");
  if (!restored.world) return;
  play_ticks(*restored.world, 4);
  save_world(*restored.world);
}

// Nothing if the brain is refused.
std::optional<World> world_with_brain(std::string_view bytes) {
  World world(example_library(), 1);
  TickInput input;
  input.time = 5000000;
  input.spawn.push_back(
      {.agent = 1, .brain = Value::string(to_url_base64(with_checksum(std::string(bytes))))});
  tick_and_encode(world, input);
  return world.has_agent(1) ? std::optional(std::move(world)) : std::nullopt;
}

void fuzz_brain(std::string_view input) {
  std::optional<World> world = world_with_brain(input);
  if (!world) return;
  play_ticks(*world, 4);
  // A brain comes from a game, so none may make its world one that cannot be stored.
  const RestoredWorld restored = restore_world(save_world(*world), example_library());
  expect(restored.world.has_value(), "a world that took a brain can be saved and restored", restored.error);
}

template <class Save>
Seeds seed_for_each_tree(const Save& save) {
  Seeds seeds;
  for (const std::string& tree : tree_names(*example_library())) {
    World world(example_library(), 1);
    spawn_on(world, {tree});
    play_ticks(world, static_cast<int>(seeds.size() % 2) * 2);
    std::string& seed = seeds.emplace_back(save(world));
    seed.resize(seed.size() - kChecksumSize);
  }
  return seeds;
}

Seeds snapshot_seeds() {
  Seeds seeds =
      seed_for_each_tree([](const World& world) { return save_world(world).substr(snapshot_head().size()); });
  const RestoredWorld first =
      restore_world(with_checksum(snapshot_head() + seeds.front()), example_library());
  expect(first.world.has_value(), "inputs get the checksum that the reader wants", first.error);
  return seeds;
}

Seeds brain_seeds() {
  Seeds seeds =
      seed_for_each_tree([](const World& world) { return from_url_base64(*world.export_brain(1)); });
  expect(world_with_brain(seeds.front()).has_value(), "inputs get the checksum that the reader wants");
  return seeds;
}

}  // namespace

std::vector<Target> stored_targets() {
  return {{"snapshot", fuzz_snapshot, snapshot_seeds, 60}, {"brain", fuzz_brain, brain_seeds, 60}};
}

}  // namespace brainyard::fuzz
