// A whole server under clients, reloads and visits at once. Above all, this is for ThreadSanitizer.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <atomic>
#include <filesystem>
#include <future>
#include <thread>

#include "base/files/files.hpp"
#include "base/log/log.hpp"
#include "server/server.hpp"
#include "tests/requests/write_request.hpp"
#include "tools/ctl/admin_client.hpp"
#include "tools/swarm/connections.hpp"
#include "tools/swarm/frames.hpp"

namespace brainyard {
namespace {

class BusyServer : public testing::Test {
 protected:
  void SetUp() override {
    configure_log(LogFormat::kText, LogLevel::kError);
    folder_ = testing::TempDir() + "brainyard-XXXXXX";
    ASSERT_TRUE(mkdtemp(folder_.data()));
    write_tree(0);
    write_file_atomically(folder_ + "/scripts/ready.lua",
                          "brainyard.task('Ready', function() return true end)");
    ServerOptions options;
    options.listen.port = options.admin.port = 0;
    options.state = folder_ + "/state";
    options.brains.folders = {folder_ + "/trees", folder_ + "/scripts"};
    options.brains.load.workers = 3;
    options.host.unsent_bytes = 4096;
    options.host.linger = 0;
    server_.emplace(options);
  }

  void TearDown() override {
    server_.reset();
    std::filesystem::remove_all(folder_);
  }

  void write_tree(int edition) const {
    write_file_atomically(folder_ + "/trees/t.json",
                          fmt::format(R"({{"root":{{"id":1,"name":"Sequence","children":[
        {{"id":2,"name":"Ready"}},{{"id":3,"name":"Command","args":{{"action":"act{}"}}}}]}}}})",
                                      edition));
  }

  swarm::Connections connect(Encoding encoding) const {
    return {{"127.0.0.1", server_->listen_address().port}, encoding, 1, std::chrono::seconds(120)};
  }

  static Request spawning(Op op, const std::string& world, std::size_t agents) {
    Request request{.op = op, .world = world};
    for (AgentId agent = 0; agent < agents; ++agent)
      request.changes.spawn.push_back({agent, request.changes.names.intern("t")});
    return request;
  }

  // Sends all the ticks of all its worlds ahead, and checks that each world's replies come whole and in
  // order.
  void play(Encoding encoding, const std::string& prefix, std::size_t worlds, std::size_t agents,
            TickNumber ticks) const {
    swarm::Connections connection = connect(encoding);
    for (TickNumber tick = 0; tick <= ticks; ++tick) {
      for (std::size_t world = 0; world < worlds; ++world) {
        Request request = spawning(tick == 0 ? Op::kOpen : Op::kTick, prefix + std::to_string(world),
                                   tick == 1 ? agents : 0);
        request.tick = tick;
        connection.queue(0, test::write_request(encoding, request));
      }
    }
    std::map<std::string, TickNumber> next;
    for (std::size_t left = worlds * (ticks + 1); left > 0; --left) {
      std::size_t commands = 0;
      const swarm::ReplySummary reply =
          swarm::read_reply(encoding, connection.receive(), [&](AgentId, std::string_view) { ++commands; });
      // Opening the world is tick 0.
      ASSERT_EQ(reply.tick, next[reply.world]++);
      ASSERT_EQ(commands, reply.tick == 0 ? 0 : agents);
    }
  }

  // Takes a free-running world from whoever has it, and leaves without a word.
  void snatch() const {
    swarm::Connections connection = connect(Encoding::kJson);
    connection.queue(0, test::json_request({.op = Op::kOpen, .world = "contested", .hz = 1000.0}));
    connection.queue(0, test::json_request(spawning(Op::kUpdate, "contested", 3)));
    EXPECT_TRUE(connection.receive().starts_with(R"({"op":"opened")"));
  }

  std::string folder_;
  std::optional<Server> server_;
};

TEST_F(BusyServer, EveryWorldGetsEveryReplyInOrderThroughReloadsTakeoversAndVisits) {
  std::atomic<bool> playing = true;
  const auto meanwhile = [&playing](std::function<void(int)> step) {
    return std::async(std::launch::async, [&playing, step = std::move(step)] {
      for (int round = 1; playing; ++round) {
        step(round);
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
      }
    });
  };
  std::vector<std::future<void>> noise;
  noise.push_back(meanwhile([this](int round) {
    write_tree(round);
    server_->reload();
  }));
  noise.push_back(meanwhile([this](int) {
    EXPECT_EQ(call_admin(server_->admin_address(), {"GET", "/api/worlds"}).status, 200);
  }));
  for (int rival = 0; rival < 2; ++rival) noise.push_back(meanwhile([this](int) { snatch(); }));

  std::vector<std::future<void>> games;
  games.push_back(std::async(std::launch::async, [this] { play(Encoding::kProtobuf, "huge", 1, 20000, 5); }));
  games.push_back(std::async(std::launch::async, [this] { play(Encoding::kJson, "match", 200, 3, 8); }));
  games.push_back(std::async(std::launch::async, [this] { play(Encoding::kProtobuf, "zone", 3, 300, 20); }));
  for (const auto& game : games) game.wait();
  playing = false;
  for (auto& one : games) one.get();
  for (auto& one : noise) one.get();
  EXPECT_TRUE(server_->reload_errors().empty());
}

}  // namespace
}  // namespace brainyard
