// One server process: the real host, sessions, archive and cluster store, with the history for their threads,
// their sockets and their clock.
#pragma once

#include <deque>
#include <list>

#include "server/session/session.hpp"
#include "server/storage/redis/cluster_store.hpp"
#include "server/storage/world_archive.hpp"
#include "server/worlds/world_host.hpp"
#include "tests/unit/server/faults/brains.hpp"
#include "tests/unit/server/faults/model_disk.hpp"
#include "tests/unit/server/faults/model_redis.hpp"

namespace brainyard::faults {

// A connection. What is on its way still arrives after the game has hung up.
struct Wire {
  std::string world;
  std::string requests;
  std::deque<std::string> replies;
  bool game_left = false;
  bool haunted = false;  // The server is not told, and goes on being asked about the world.
  bool server_left = false;
};

struct Surroundings {
  History& history;
  Brains& brains;
  StoreOptions options;
  ModelRedis* redis = nullptr;  // Exactly one of these two.
  std::shared_ptr<ModelDisk> disk;
  std::function<void()> let_others_run;
};

class Machine final : private ScriptCaller {
 public:
  Machine(Surroundings& around, std::string name);
  ~Machine() override;

  std::shared_ptr<Wire> accept(const std::string& world);
  // Lets one of its threads do one thing.
  void step();
  void deploy_another_version();
  void crash();

  const std::string& name() const { return name_; }
  WorldHost& host() { return *host_; }
  bool crashed() const { return crashed_; }
  // A thread of it is waiting for the store, further up the stack.
  bool in_a_call() const { return storing_ || renewing_; }

  Time paused_until{};
  Time cut_off_until{};  // From the store.

 private:
  struct Connection {
    std::shared_ptr<Wire> wire;
    std::shared_ptr<Session> session;
  };

  Answer run(const Words& words) override;
  void call_store(const std::function<void()>& work, const std::function<void()>& delay);
  void open_archive();
  void keep_lease();
  void read_from(Connection& connection);
  void send_replies();

  Surroundings& around_;
  History& history_;
  const std::string name_;
  std::vector<std::shared_ptr<Version>> versions_;
  std::shared_ptr<ClusterStore> cluster_;
  std::optional<WorldArchive> archive_;
  std::optional<WorldHost> host_;
  ThreadContext workspace_{0};
  ThreadContext store_thread_{2};
  std::list<Connection> connections_;
  Time next_renewal_{};
  bool storing_ = false;
  bool renewing_ = false;
  bool crashed_ = false;
};

}  // namespace brainyard::faults
