// Which connection holds a world, and in which epoch.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "server/worlds/game_connection.hpp"

namespace brainyard {

class Ownership {
 public:
  Ownership(const std::string& world, std::uint64_t epoch) : world_(world), epoch_(epoch) {}

  std::uint64_t epoch() const { return epoch_; }
  // Null while the world waits for a game to come back.
  GameConnection* holder() const { return holder_.get(); }
  std::string peer() const { return holder_ ? holder_->peer() : ""; }
  // Refuses a connection that is not the holder.
  std::optional<Refusal> check(const GameConnection& from) const;

  // Starts an epoch above this one and above `other`.
  void begin_epoch(std::uint64_t other);
  // False if that connection has closed already.
  bool hand_to(GameConnection& connection);
  // The holder's later requests get `why`. One that may send none is disconnected instead.
  void take_away(const Refusal& why, bool hang_up);
  void release();

 private:
  const std::string& world_;
  std::uint64_t epoch_;
  std::shared_ptr<GameConnection> holder_;
};

// Lets a new world start above every epoch that an earlier one of its name had. Any thread may use it.
class RetiredEpochs {
 public:
  void retire(const std::string& world, std::uint64_t epoch);
  std::uint64_t highest(const std::string& world);

 private:
  std::uint64_t& entry(const std::string& world);

  std::mutex mutex_;
  // By a hash of the name, so that names that come and go take no memory. A clash only skips numbers.
  std::array<std::uint64_t, 16384> highest_{};
};

}  // namespace brainyard
