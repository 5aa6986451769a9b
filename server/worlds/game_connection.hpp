// What worlds know of a game's connection. Any thread may use it.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "proto/messages/messages.hpp"

namespace brainyard {

struct QueuedWork;
struct ThreadContext;

// The worlds that one connection holds, and why the server took others from it.
class HeldWorlds {
 public:
  // False if the connection has closed.
  bool add(const std::string& world) {
    const std::lock_guard lock(mutex_);
    if (!closed_) held_.insert(world);
    taken_away_.erase(world);
    return !closed_;
  }
  void remove(const std::string& world) {
    const std::lock_guard lock(mutex_);
    held_.erase(world);
  }
  // Until the world is opened again, requests for it get `why`.
  void take_away(const std::string& world, Refusal why) {
    const std::lock_guard lock(mutex_);
    taken_away_[world] = std::move(why);
  }
  Refusal why_absent(const std::string& world, const Refusal& otherwise) const {
    const std::lock_guard lock(mutex_);
    const auto found = taken_away_.find(world);
    return found == taken_away_.end() ? otherwise : found->second;
  }
  // Gives the worlds that it held.
  std::set<std::string> close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    return std::exchange(held_, {});
  }
  std::size_t size() const {
    const std::lock_guard lock(mutex_);
    return held_.size();
  }

 private:
  mutable std::mutex mutex_;
  std::set<std::string> held_;
  std::map<std::string, Refusal> taken_away_;
  bool closed_ = false;
};

class GameConnection : public std::enable_shared_from_this<GameConnection> {
 public:
  virtual ~GameConnection() = default;

  virtual void reply(const Reply& reply, ThreadContext& context) = 0;
  // Gives the encoded size.
  virtual std::size_t reply(const CommandsReply& reply, ThreadContext& context) = 0;
  // A queued request has been answered.
  virtual void work_done(QueuedWork& work, ThreadContext& context) = 0;
  // Whether more output would be read soon.
  virtual bool listening() const = 0;
  // True if too much output waits. The connection then resumes the world's queue once the game has read.
  virtual bool stalls(const std::string& world) = 0;
  // Answers the requests in hand, and closes.
  virtual void hang_up() = 0;
  virtual const std::string& peer() const = 0;

  HeldWorlds held;
};

}  // namespace brainyard
