// The bots of one thread: when they come and go, their brains, and their adapter.
#pragma once

#include <atomic>
#include <deque>

#include "tools/bots/adapter.hpp"

namespace brainyard::swarm {

class BotThread {
 public:
  // Throws if the target has no address, or the adapter does not load.
  BotThread(const RunSetup& setup, std::size_t number, std::shared_ptr<BrainWorld> world);

  // Returns once every bot has left. False if `stop` was set, or the thread fell too far behind to finish.
  bool run(const std::atomic<bool>& stop);

  Measurements& measurements() { return measurements_; }
  // Any thread may ask for these.
  PacketLog& packets() { return packets_; }
  bool has_bot(AgentId id) const;
  // Grows for as long as the thread is not stuck.
  std::uint64_t ticks() const { return ticks_; }

 private:
  struct Bot {
    std::uint64_t index = 0;  // Among all the bots of the run.
    std::uint32_t visits = 0;
    bool is_present = false;
    bool has_played = false;  // This and the next are about the present visit.
    bool is_leaving = false;
  };

  struct Comeback {
    double at;
    Slot slot;
    std::uint32_t visits;
  };

  void play(Slot slot);
  void depart(Slot slot);

  AgentId id_of(Slot slot) const { return setup_.first_bot + bots_[slot].index; }
  Slot slot_of(AgentId id) const;
  void follow_stages(double due, std::uint64_t wanted);
  void obey(const TickOutput& output);
  void arrive(Slot slot, double due);
  void send_away(Slot slot);
  void talk_to_watchers();

  const RunSetup& setup_;
  std::size_t number_;
  std::uint32_t phases_;
  Measurements measurements_;
  PacketLog packets_;
  BotBrains brains_;
  std::vector<Bot> bots_;
  Slot wanted_ = 0;  // The bots before this one should be playing.
  std::size_t present_ = 0;
  std::deque<Comeback> comebacks_;
  std::atomic<std::uint64_t> ticks_ = 0;
  EventLoop loop_;
  Adapter adapter_;
};

}  // namespace brainyard::swarm
