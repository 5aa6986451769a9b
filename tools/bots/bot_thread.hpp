// The bots of one thread: their connections, their brains and their adapter.
#pragma once

#include <atomic>
#include <deque>

#include "tools/bots/adapter.hpp"
#include "tools/bots/brains.hpp"
#include "tools/bots/net/stream_connection.hpp"

namespace brainyard::swarm {

// What all the threads of a run share.
struct RunSetup {
  Plan plan;
  Address target;
  std::shared_ptr<const Library> library;
  std::vector<std::uint32_t> cast;
  std::uint64_t first_bot = 1;
  std::size_t bot_threads = 1;
};

class BotThread final : private BotControls, private ConnectionEvents {
 public:
  // Throws if the adapter does not load.
  BotThread(const RunSetup& setup, std::size_t number);

  // Returns once every bot has left. False if `stop` was set, or the thread fell too far behind to finish.
  bool run(const std::atomic<bool>& stop);

  Measurements& measurements() { return measurements_; }
  // Grows for as long as the thread is not stuck. Any thread may ask.
  std::uint64_t ticks() const { return ticks_; }

 private:
  enum class BotStage : std::uint8_t { kAway, kConnecting, kPlaying, kLeaving };

  struct Bot {
    std::uint64_t index = 0;  // Among all the bots of the run.
    std::shared_ptr<Connection> connection;
    BotStage stage = BotStage::kAway;
    std::uint32_t attempt = 0;
    double due = 0;  // Of that attempt to connect.
  };

  struct Reminder {
    double at;
    Slot slot;
    std::uint32_t attempt;
  };

  void write(Slot slot, std::string_view bytes) override;
  void hang_up(Slot slot) override;
  void set(Slot slot, std::string_view key, Value value) override;
  void send_event(Slot slot, std::string_view name, Value data) override;
  void end_command(Slot slot, CommandId command, bool success, Value values) override;

  void opened(ConnectionId slot) override;
  void received(ConnectionId slot, std::string_view bytes) override;
  void ended(ConnectionId slot, const NetFault& fault) override;

  AgentId id_of(Slot slot) const { return setup_.first_bot + bots_[slot].index; }
  Slot slot_of(AgentId id) const;
  void tick(double due, std::uint64_t wanted);
  void follow_stages(double due, std::uint64_t wanted);
  void obey(const TickOutput& output);
  void start_connecting(Slot slot, double due);
  void fail_to_connect(Slot slot, std::string_view reason);
  void start_leaving(Slot slot);
  void disconnect(Slot slot, std::string_view reason);
  void retire(Slot slot);
  void see_off();

  const RunSetup& setup_;
  std::uint32_t phases_;
  Measurements measurements_;
  EventLoop loop_;
  BotBrains brains_;
  std::deque<Bot> bots_;
  Slot wanted_ = 0;  // The bots before this one should be playing.
  std::size_t present_ = 0;
  std::vector<Slot> hung_up_;
  std::deque<Reminder> connect_deadlines_;
  std::deque<Reminder> comebacks_;
  std::atomic<std::uint64_t> ticks_ = 0;
  Adapter adapter_;
};

}  // namespace brainyard::swarm
