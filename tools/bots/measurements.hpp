// Takes down one thread's measurements. Times are seconds since the run began.
#pragma once

#include <atomic>
#include <mutex>

#include "base/threads/clock.hpp"
#include "tools/reports/results.hpp"

namespace brainyard::swarm {

// What has happened since the last line of progress.
struct Progress {
  void add(const Progress& other);

  std::int64_t waiting_gained = 0;
  std::uint64_t actions = 0;
  std::uint64_t errors = 0;
  Latencies latencies;
  std::vector<std::pair<std::string, std::string>> new_errors;  // The first of each kind, with its detail.
};

class Measurements {
 public:
  explicit Measurements(double timeout) : timeout_(timeout) {}

  void start(Instant start, std::uint64_t unix_ms);
  double now() const { return seconds_in(SteadyClock::now() - start_); }
  Instant time_at(double seconds) const { return start_ + duration_of(seconds); }

  // Each action begins, and then ends in one of three ways. If its bot was held up by it, `pace` is the usual
  // time between two such actions of that bot; otherwise 0.
  void began() { ++recent_.waiting_gained; }
  void answered(std::string_view action, double due, double pace);
  void unanswered(std::string_view action, double due, double pace);
  void untimed(std::string_view action);

  void failed(std::string_view action);
  void add_to_counter(std::string_view name, double amount);
  // `action` may be empty.
  void error(std::string_view kind, std::string_view detail, std::string_view action = {});
  void bot_connected();
  void bot_gone();
  void tick_ended(double due);
  std::uint64_t bots() const { return bots_; }  // Any thread may ask.

  // Hands recent progress over to where any thread may take it.
  void publish();
  Progress take_progress();
  // From now on, publishing also copies the figures of actions, errors and counters, twice a second.
  void share_totals() { shares_totals_ = true; }
  BotResults totals();

  BotResults results;

 private:
  using NamedAction = std::pair<const std::string, ActionResults>;

  NamedAction& count(std::string_view action);
  void add_waits(NamedAction& action, double due, double wait, double pace);
  void note_bots();

  double timeout_;
  Instant start_;
  std::atomic<std::uint64_t> bots_ = 0;
  double bots_noted_until_ = 0;
  Progress recent_;
  std::mutex mutex_;
  Progress published_;
  bool shares_totals_ = false;
  double totals_due_ = 0;
  BotResults totals_;
};

}  // namespace brainyard::swarm
