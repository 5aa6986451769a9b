// The same fight on a server, or in this process.
#include <brainyard/engine.hpp>

using namespace brainyard::game;

void fight(World& world, int ticks);

int main(int, char** words) {
  constexpr std::uint64_t kSeed = 42;
  const bool on_server = std::string_view(words[1]) == "server";
  World world = on_server ? World("outside", {.seed = kSeed}) : Engine({.threads = 3}).create_world(kSeed);
  fight(world, 20);
}
