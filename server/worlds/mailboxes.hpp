// Finds the mailbox of a world by name. One is made only for `open`, and goes when it has neither world nor
// work. Any thread may use it.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "server/worlds/game_connection.hpp"

namespace brainyard {

class Mailbox;
class WorldSlot;
struct SharedByWorlds;

// Work that the server does on a world between two of its ticks. It is skipped if the world has gone.
using WorldTask = std::function<void(WorldSlot&, ThreadContext&)>;

// A connection's request, or else a task.
struct QueuedWork {
  std::shared_ptr<GameConnection> from;
  std::unique_ptr<Request> request;  // With a refusal, it holds only the ref and the world.
  std::optional<Refusal> refusal;
  std::size_t bytes = 0;
  bool brief = true;  // False for a request so large that it takes long in any world.
  WorldTask task;
  bool uses_store = false;  // For a request, this is found out when its turn comes.
};

class Mailboxes {
 public:
  explicit Mailboxes(SharedByWorlds& shared) : shared_(shared) {}

  std::shared_ptr<Mailbox> find(const std::string& name, bool create = false);
  std::vector<std::shared_ptr<Mailbox>> all();
  void forget(const Mailbox& mailbox);

  // False, with the work untouched, if there is no mailbox.
  bool post(const std::string& name, QueuedWork& work, bool create = false);
  void send_task(const std::string& name, WorldTask task, bool uses_store = false);
  // It skips stuck worlds, whose queues would only grow.
  void send_to_all(const WorldTask& task, bool uses_store = false);
  void holder_left(const std::string& name, std::shared_ptr<const GameConnection> holder);
  // A connection that stalled this world's queue can take replies again.
  void resume(const std::string& name);

 private:
  struct alignas(64) Shard {
    std::mutex mutex;
    std::unordered_map<std::string, std::shared_ptr<Mailbox>> mailboxes;
  };

  Shard& shard_of(const std::string& name) {
    return shards_[std::hash<std::string>()(name) % shards_.size()];
  }

  SharedByWorlds& shared_;
  std::array<Shard, 64> shards_;
};

}  // namespace brainyard
