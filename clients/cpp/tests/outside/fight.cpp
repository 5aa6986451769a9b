// Plays the example monsters, and prints every command.
#include <brainyard/client.hpp>
#include <iostream>

using namespace brainyard::game;

void fight(World& world, int ticks) {
  world.on_command([&](const Command& command) {
    std::cout << world.tick_number() << ' ' << command.agent << ' ' << command.action << ' ' << command.id
              << ' ' << to_string(command.args.to_map()) << '\n';
    if (command.id != 0 && command.agent % 3 == 0) world.result(command.agent, command.id, true);
  });
  world.on_cancel([](AgentId agent, CommandId id) { std::cout << agent << " cancel " << id << '\n'; });
  world.on_notice([](const Notice& notice) {
    if (notice.code != "connected") std::cout << notice.code << ' ' << notice.message << '\n';
  });
  for (int tick = 1; tick <= ticks; ++tick) {
    for (AgentId index = 0; index < 2500; ++index) {
      const AgentId agent = UINT64_MAX - index;
      const bool reborn = tick > 1 && (index + tick) % 97 == 0;
      if (reborn) world.despawn(agent);
      if (reborn || tick == 1)
        world.spawn(agent, index == 5 ? "missing" : index % 10 == 0 ? "dice" : "monster");
      world.set(agent, "dist", static_cast<double>((index + tick) % 24) / 2);
      world.set(agent, "hp", 100 - (index + tick) % 90);
      world.set(agent, "target", agent - 1);
    }
    world.step(tick / 4.0);
  }
}
