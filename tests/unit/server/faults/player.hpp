// A game that follows docs/recovery.md, now and then starts over, and holds the servers to their promises.
#pragma once

#include "tests/unit/server/faults/machine.hpp"

namespace brainyard::faults {

class Player {
 public:
  // Gives a connection to some server, or null.
  using Dial = std::function<std::shared_ptr<Wire>(const std::string& world)>;

  Player(Surroundings& around, std::string world, Dial dial)
      : around_(around), history_(around.history), world_(std::move(world)), dial_(std::move(dial)) {}

  // Sends what it can, or reads one reply.
  void step();
  void lose_connection();
  void start_over();

  std::uint64_t ticks_applied() const { return ticks_applied_; }

 private:
  enum class Aim : std::uint8_t { kCreate, kFresh, kTakeOver, kPlay, kClose };

  // Such a request is never given up on, as it could then arrive after a later one and undo it.
  bool awaits_a_new_epoch() const { return wire_ && !opened_ && aim_ != Aim::kPlay && aim_ != Aim::kClose; }
  void hang_up();
  void send(const std::string& op, const std::string& fields);
  void send_open();
  void send_ahead();
  void hear(const std::string& line);
  void hear_opened(const std::string& line);
  void hear_commands(std::string line);
  void hear_refusal(std::string_view code, const std::string& line);
  void begin(Aim aim);

  Surroundings& around_;
  History& history_;
  const std::string world_;
  const Dial dial_;
  std::shared_ptr<Wire> wire_;
  Time last_heard_{};
  bool opened_ = false;
  Aim aim_ = Aim::kCreate;
  std::uint64_t seed_ = 0;
  std::uint64_t epoch_ = 0;
  bool promised_ = false;  // A reply of this epoch had `durable`.
  TickNumber durable_ = 0;
  TickNumber applied_ = 0;
  TickNumber heard_ = 0;
  TickNumber sent_ = 0;
  std::map<TickNumber, std::string> versions_;  // Of the ticks that were applied.
  std::uint64_t ticks_applied_ = 0;
};

}  // namespace brainyard::faults
