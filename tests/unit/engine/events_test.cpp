#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "core/engine/event_queues.hpp"
#include "core/engine/snapshot.hpp"
#include "core/engine/world_bytes.hpp"
#include "core/value/text.hpp"
#include "tests/unit/engine/crowd.hpp"

namespace brainyard::test {
namespace {

// It could take `name`, and never gets that far.
std::string waits_before(const std::string& name) {
  return tree_file("Sequence[rest!, Event{name: '" + name + "'}]");
}

void send_to_world(Crowd& crowd, const std::string& name, int data = 0) {
  crowd.input.events.push_back({.name = crowd.input.names.intern(name), .data = Value::integer(data)});
}

std::deque<std::string> queue_of(const World& world, AgentId agent) {
  std::deque<std::string> queue;
  for (const QueuedEvent& event : events_of(world.state(), world.state().index.find(agent)))
    queue.push_back(to_text(event.name) + to_text(event.data));
  return queue;
}

// Each agent's queue as a plain list, beside a world that is played at random.
class QueueModel {
 public:
  static constexpr std::size_t kMost = 5;

  explicit QueueModel(std::uint64_t seed) : random_(seed), crowd_(files("a"), {.agent_events = kMost}) {}

  void play_a_tick() {
    change_agents();
    dropped_ = 0;
    for (std::uint64_t left = random_() % 4 ? random_() % 4 : random_() % 30; left > 0; --left) send();
    ASSERT_EQ(crowd_.tick().events_dropped, dropped_);
    const World& world = crowd_.world;
    for (const auto& [id, agent] : agents_) ASSERT_EQ(queue_of(world, id), agent.queue) << id;
    ASSERT_EQ(world.state().stored_bytes, static_cast<std::int64_t>(count_stored_bytes(world.state())));
    if (random_() % 10 == 0) crowd_.world = restore_world(save_world(world), world.library()).world.value();
    if (random_() % 20 == 0)
      crowd_.world.adopt(library_of(files(any_name()), {.limits = {.agent_events = kMost}}));
  }

 private:
  struct Modelled {
    bool grouped = false;
    std::deque<std::string> queue;
  };

  static Files files(const std::string& name) {
    return {{"t.json", waits_before(name)}, {"u.json", waits_before("b")}};
  }
  std::string any_name() { return std::string(1, static_cast<char>('a' + random_() % 4)); }

  void change_agents() {
    TickInput& input = crowd_.input;
    const AgentId id = random_() % 8, other = random_() % 8;
    const InputName tree = input.names.intern(random_() % 2 ? "t" : "u");
    if (agents_.contains(id) && random_() % 3 == 0) {
      input.despawn.push_back(id);
      agents_.erase(id);
    } else if (agents_.contains(id)) {
      if (random_() % 3 == 0) input.control.push_back({.agent = id, .tree = tree});
    } else if (agents_.contains(other) && random_() % 2) {
      input.spawn.push_back({.agent = id, .brain = Value::string(crowd_.world.export_brain(other).value())});
      agents_[id] = agents_[other];
    } else {
      input.spawn.push_back({.agent = id, .tree = tree});
      agents_[id].grouped = random_() % 2;
      if (agents_[id].grouped) input.spawn.back().group = input.names.intern("g");
    }
  }

  void send() {
    using To = EventInput::To;
    const std::string name = any_name();
    send_to_world(crowd_, name, ++sent_);
    EventInput& event = crowd_.input.events.back();
    event.to = random_() % 2 ? To::kWorld : random_() % 2 ? To::kGroup : To::kAgent;
    event.agent = random_() % 8;
    event.group = crowd_.input.names.intern("g");
    for (auto& [id, agent] : agents_) {
      if (event.to == To::kGroup ? !agent.grouped : event.to == To::kAgent && id != event.agent) continue;
      agent.queue.push_back(name + std::to_string(sent_));
      if (agent.queue.size() <= kMost) continue;
      agent.queue.pop_front();
      ++dropped_;
    }
  }

  std::mt19937_64 random_;
  Crowd crowd_;
  std::map<AgentId, Modelled> agents_;
  int sent_ = 0;
  std::uint64_t dropped_ = 0;
};

TEST(Events, QueuesArePlainListsThroughFloodsReloadsRestoresAndChangesOfTree) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    SCOPED_TRACE(seed);
    QueueModel model(seed);
    for (int tick = 0; tick < 150; ++tick) ASSERT_NO_FATAL_FAILURE(model.play_a_tick()) << tick;
  }
}

TEST(Events, ThoseThatATreeCannotTakeWakeNobodyAndAreKeptOnce) {
  Crowd crowd({{"t.json", waits_before("hit")}}, {.agent_events = 20});
  crowd.spawn("t", 2000);
  crowd.tick();
  const std::uint64_t before = crowd.world.memory_bytes();
  for (int tick = 0; tick < 30; ++tick) {
    send_to_world(crowd, "rain", tick);
    ASSERT_EQ(crowd.tick().agents_run, 0U);
    ASSERT_EQ(crowd.output.report.events_dropped, tick < 20 ? 0U : 2000U);
  }
  EXPECT_LT(crowd.world.memory_bytes(), before + 20 * 100);
  EXPECT_EQ(queue_of(crowd.world, 2000).front(), "rain10");
}

TEST(Events, AnAgentWakesWhenIgnoredOnesPushOutWhatItsGuardReads) {
  Game game = Game::with_agent("Guard{value: 'event.hit'}[flee!]", {}, {.limits = {.agent_events = 2}});
  EXPECT_EQ(game.event("hit"), "flee#1");
  EXPECT_EQ(game.tick("{events: [{name: 'rain'}]}"), "");
  EXPECT_EQ(game.tick("{events: [{name: 'rain'}]}"), "cancel#1");
}

// Queueing all of them first would pass the limit on bytes many times over.
TEST(Events, WhenEveryAgentSendsOneToTheWorldOnlyTheLastAreQueued) {
  for (const char* game_file : {"{}", R"({"rules": 2})"}) {
    Crowd crowd(
        {{"t.json", tree_file("Sequence[SendEvent{name: 'e', to: 'world'}, rest!, Event{name: 'e'}]")},
         {"my.game.json", game_file}},
        {.agent_events = 4, .world_bytes = 40 << 20});
    crowd.spawn("t", 1200);
    EXPECT_EQ(crowd.tick().faults, 0U);
    EXPECT_EQ(crowd.output.report.events_dropped, 1200U * (1200 - 4));
    EXPECT_EQ(queue_of(crowd.world, 1).size(), 4U);
  }
}

TEST(Events, OneThatTheWorldHasNoRoomForIsItsSendersFault) {
  Crowd crowd(
      {{"t.json",
        tree_file(
            "Sequence[Check{value: 'loud'}, SendEvent{name: 'e', to: 'world'}, rest!, Event{name: 'e'}]")}});
  crowd.spawn("t", 1000);
  crowd.tick();
  crowd.world.set_memory_room(10000);
  crowd.spawn("t", 1, "{loud: true}");
  EXPECT_EQ(crowd.tick().faults, 1U);
  EXPECT_EQ(crowd.output.report.errors.at(0).agent, 1001U);
}

}  // namespace
}  // namespace brainyard::test
