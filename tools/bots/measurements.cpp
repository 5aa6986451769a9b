#include "tools/bots/measurements.hpp"

#include <utility>

#include "core/value/text.hpp"

namespace brainyard::swarm {
namespace {

// Adapters may make names from what a server sends, so neither their number nor their bytes can be trusted.
constexpr std::size_t kMostNames = 200;
constexpr std::size_t kLongestName = 100;
constexpr std::size_t kLongestExample = 500;

std::string fit_to_store(std::string_view text, std::size_t most) {
  return repaired_utf8(cut_utf8(text, most));
}

template <class Table>
auto& entry_named(Table& table, std::string_view name) {
  if (const auto found = table.find(name); found != table.end()) return *found;
  std::string fitted = fit_to_store(name, kLongestName);
  const bool is_judged = name == kAdapterFault || name == kTreeFault || name == kBadMessage;
  if (table.size() >= kMostNames && !is_judged && !table.contains(fitted)) fitted = "other";
  return *table.try_emplace(std::move(fitted)).first;
}

}  // namespace

void Progress::add(const Progress& other) {
  waiting_gained += other.waiting_gained;
  actions += other.actions;
  errors += other.errors;
  latencies.add(other.latencies);
  new_errors.insert(new_errors.end(), other.new_errors.begin(), other.new_errors.end());
}

void Measurements::start(Instant start, std::uint64_t unix_ms) {
  start_ = start;
  results.timeline.start_unix_ms = unix_ms;
}

Measurements::NamedAction& Measurements::count(std::string_view action) {
  --recent_.waiting_gained;
  ++recent_.actions;
  ++results.timeline.at(now()).actions;
  NamedAction& counted = entry_named(results.actions, action);
  ++counted.second.count;
  return counted;
}

void Measurements::answered(std::string_view action, double due, double pace) {
  add_waits(count(action), due, now() - due, pace);
}

void Measurements::unanswered(std::string_view action, double due, double pace) {
  NamedAction& counted = count(action);
  ++counted.second.unanswered;
  add_waits(counted, due, std::max(now() - due, timeout_), pace);
}

void Measurements::untimed(std::string_view action) { count(action); }

void Measurements::failed(std::string_view action) {
  ++entry_named(results.actions, action).second.failed;
  ++results.timeline.at(now()).failed;
}

void Measurements::add_to_counter(std::string_view name, double amount) {
  entry_named(results.counters, name).second += amount;
}

// A bot that waits sends nothing, so a stall would show as one slow action among many quick ones. The actions
// that it would have sent at its usual pace are added, each waiting from its own due time until the same
// answer.
void Measurements::add_waits(NamedAction& action, double due, double wait, double pace) {
  while (true) {
    const Duration span = duration_of(wait);
    action.second.latencies.add(span);
    recent_.latencies.add(span);
    Interval& interval = results.timeline.at(due);
    interval.latencies.add(span);
    if (Latencies* own = interval.latencies_of(action.first)) own->add(span);
    due += pace;
    wait -= pace;
    if (pace <= 0 || wait < pace) return;
    ++action.second.held_back;
  }
}

void Measurements::error(std::string_view kind, std::string_view detail, std::string_view action) {
  auto& [name, errors] = entry_named(results.errors, kind);
  if (errors.count++ == 0) {
    errors.example = fit_to_store(detail, kLongestExample);
    recent_.new_errors.emplace_back(name, errors.example);
  }
  if (!action.empty()) ++entry_named(results.actions, action).second.errors;
  ++recent_.errors;
  ++results.timeline.at(now()).errors;
}

void Measurements::bot_connected() {
  note_bots();
  ++bots_;
  note_bots();
}

void Measurements::bot_gone() {
  note_bots();
  --bots_;
}

// Also fills in any intervals that passed while this thread was held up.
void Measurements::note_bots() {
  const double until = now();
  do {
    bots_noted_until_ = std::min(until, bots_noted_until_ + Timeline::kShortestIntervalMs / 1000.0);
    Interval& interval = results.timeline.at(bots_noted_until_);
    interval.bots = std::max(interval.bots, bots());
  } while (bots_noted_until_ < until);
}

void Measurements::tick_ended(double due) {
  results.lag.add(duration_of(now() - due));
  note_bots();
}

void Measurements::publish() {
  const std::lock_guard lock(mutex_);
  published_.add(std::exchange(recent_, {}));
  if (!shares_totals_ || now() < totals_due_) return;
  totals_due_ = now() + 0.5;
  totals_ = {.actions = results.actions,
             .errors = results.errors,
             .counters = results.counters,
             .lag = results.lag,
             .bytes_sent = results.bytes_sent,
             .bytes_received = results.bytes_received};
}

BotResults Measurements::totals() {
  const std::lock_guard lock(mutex_);
  return totals_;
}

Progress Measurements::take_progress() {
  const std::lock_guard lock(mutex_);
  return std::exchange(published_, {});
}

}  // namespace brainyard::swarm
