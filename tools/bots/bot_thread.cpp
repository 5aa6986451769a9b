#include "tools/bots/bot_thread.hpp"

#include "base/log/log.hpp"

namespace brainyard::swarm {
namespace {

constexpr double kPhasesASecond = 200;
// Closing thousands of connections at once would hold up the answers to the other bots.
constexpr int kMostLeavingInATick = 100;
constexpr double kMostOvertime = 30;

}  // namespace

// Bots are dealt to threads a round of phases at a time, so that each thread has work in every phase.
BotThread::BotThread(const RunSetup& setup, std::size_t number)
    : setup_(setup),
      phases_(static_cast<std::uint32_t>(std::max(kPhasesASecond / setup.plan.hz, 1.0))),
      measurements_(setup.plan.timeout),
      brains_(setup.library, setup.plan.seed, number, phases_),
      adapter_(setup.plan, setup.plan.seed % 1000003 * 1000003 + setup.first_bot * 257 + number, *this,
               measurements_) {
  loop_.look_up(setup.target.host);
  for (std::uint64_t index = 0; index < setup.cast.size(); ++index) {
    if (index / phases_ % setup.bot_threads == number) bots_.emplace_back().index = index;
  }
}

Slot BotThread::slot_of(AgentId id) const {
  const std::uint64_t index = id - setup_.first_bot;
  return index / phases_ / setup_.bot_threads * phases_ + index % phases_;
}

// The schedule never slips: after a stall the overdue ticks follow one another, each under its own due time.
bool BotThread::run(const std::atomic<bool>& stop) {
  const Plan& plan = setup_.plan;
  const double end = plan.seconds();
  bool cut_short = false;
  for (bool over = false; !over || present_ > 0; ++ticks_) {
    const double due = static_cast<double>(ticks_) / (plan.hz * phases_);
    loop_.run_until(measurements_.time_at(due));
    cut_short = cut_short || (due < end && (stop || measurements_.now() > end + kMostOvertime));
    over = due >= end || cut_short;
    tick(due, over ? 0 : plan.bots_at(due));
    if (!over) measurements_.tick_ended(due);
    if (ticks_ % 16 == 0) measurements_.publish();
  }
  loop_.finish();
  measurements_.publish();
  return !cut_short;
}

void BotThread::tick(double due, std::uint64_t wanted) {
  follow_stages(due, wanted);
  adapter_.call(AdapterEntry::kBeginTick, {Value::number(due)});
  see_off();
  obey(brains_.tick(due));
  adapter_.call(AdapterEntry::kEndTick, {});
  see_off();
}

void BotThread::follow_stages(double due, std::uint64_t wanted) {
  for (; wanted_ < bots_.size() && bots_[wanted_].index < wanted; ++wanted_) {
    if (bots_[wanted_].stage == BotStage::kAway) start_connecting(wanted_, due);
  }
  for (int left = 0; left < kMostLeavingInATick && wanted_ > 0 && bots_[wanted_ - 1].index >= wanted;
       ++left) {
    if (bots_[--wanted_].stage == BotStage::kPlaying) start_leaving(wanted_);
  }
  const auto take_due = [&](std::deque<Reminder>& reminders, BotStage stage, const auto& act) {
    while (!reminders.empty() && reminders.front().at <= due) {
      const Reminder reminder = reminders.front();
      reminders.pop_front();
      const Bot& bot = bots_[reminder.slot];
      if (bot.attempt == reminder.attempt && bot.stage == stage) act(reminder.slot);
    }
  };
  take_due(connect_deadlines_, BotStage::kConnecting,
           [&](Slot slot) { fail_to_connect(slot, "Connection timed out"); });
  take_due(comebacks_, BotStage::kAway, [&](Slot slot) {
    if (slot < wanted_) start_connecting(slot, due);
  });
}

void BotThread::obey(const TickOutput& output) {
  for (const CommandBatch& batch : output.batches) {
    for (const Command& command : batch.commands) {
      const Value slot = Value::number(slot_of(command.agent));
      const Value id = batch.id_of(command) == 0 ? Value() : Value::unsigned_integer(batch.id_of(command));
      if (command.action == kCancel) {
        adapter_.call(AdapterEntry::kCancel, {slot, id});
        continue;
      }
      std::vector<MapEntry> args;
      for (const Argument& argument : batch.arguments_of(command))
        args.push_back({Value::string(output.text_of(batch, argument.name)), argument.value});
      adapter_.call(AdapterEntry::kCommand, {slot, Value::string(output.text_of(batch, command.action)),
                                             Value::map(std::move(args)), id});
    }
  }
  const TickReport& report = output.report;
  for (const TickError& error : report.errors) measurements_.error(kTreeFault, error.message);
  for (std::uint64_t more = 0; more < report.errors_left_out; ++more) measurements_.error(kTreeFault, "");
  static LimitedLog limited(20, 200);
  for (const LogLine& line : report.log)
    limited.write(line.level, fmt::format("bot {}: {}", line.agent, line.text));
}

void BotThread::received(ConnectionId slot, std::string_view bytes) {
  measurements_.results.bytes_received += bytes.size();
  adapter_.call(AdapterEntry::kReceived, {Value::unsigned_integer(slot), Value::string(bytes)});
  see_off();
}

void BotThread::ended(ConnectionId slot, const NetFault& fault) {
  if (bots_[slot].stage == BotStage::kConnecting) return fail_to_connect(slot, fault.detail);
  disconnect(slot, fault.detail);
  see_off();
}

void BotThread::start_connecting(Slot slot, double due) {
  Bot& bot = bots_[slot];
  bot.stage = BotStage::kConnecting;
  bot.due = due;
  ++bot.attempt;
  ++present_;
  measurements_.began();
  bot.connection = open_stream(loop_, *this, slot, setup_.target);
  connect_deadlines_.push_back({due + setup_.plan.timeout, slot, bot.attempt});
}

void BotThread::opened(ConnectionId slot) {
  Bot& bot = bots_[slot];
  bot.stage = BotStage::kPlaying;
  measurements_.answered(kConnectAction, bot.due, 0);
  measurements_.bot_connected();
  const Role& role = setup_.plan.mix[setup_.cast[bot.index]];
  brains_.add(id_of(slot), role.tree, role.vars);
  adapter_.call(AdapterEntry::kOpened, {Value::unsigned_integer(slot), Value::unsigned_integer(id_of(slot)),
                                        Value::string(role.tree), role.vars});
  if (slot >= wanted_) start_leaving(slot);
  see_off();
}

void BotThread::fail_to_connect(Slot slot, std::string_view reason) {
  measurements_.unanswered(kConnectAction, bots_[slot].due, 0);
  measurements_.error(kCannotConnect, reason, kConnectAction);
  retire(slot);
}

void BotThread::start_leaving(Slot slot) {
  bots_[slot].stage = BotStage::kLeaving;
  brains_.remove(id_of(slot));
  adapter_.call(AdapterEntry::kLeave, {Value::number(slot)});
}

// With no reason, the bot hung up.
void BotThread::disconnect(Slot slot, std::string_view reason) {
  adapter_.call(AdapterEntry::kClosed,
                {Value::number(slot), reason.empty() ? Value() : Value::string(reason)});
  if (bots_[slot].stage == BotStage::kPlaying) brains_.remove(id_of(slot));
  measurements_.bot_gone();
  retire(slot);
}

void BotThread::retire(Slot slot) {
  Bot& bot = bots_[slot];
  const bool wanted_back = bot.stage == BotStage::kLeaving && slot < wanted_;
  std::exchange(bot.connection, nullptr)->close();
  bot.stage = BotStage::kAway;
  --present_;
  if (wanted_back) {
    comebacks_.push_front({0, slot, bot.attempt});
  } else if (const std::optional<double>& pause = setup_.plan.reconnect; pause && slot < wanted_) {
    comebacks_.push_back({measurements_.now() + *pause, slot, bot.attempt});
  }
}

// A close hook may make other bots hang up.
void BotThread::see_off() {
  while (!hung_up_.empty()) {
    for (const Slot slot : std::exchange(hung_up_, {})) disconnect(slot, "");
  }
}

void BotThread::write(Slot slot, std::string_view bytes) {
  bots_[slot].connection->send(bytes);
  measurements_.results.bytes_sent += bytes.size();
}

void BotThread::hang_up(Slot slot) { hung_up_.push_back(slot); }

void BotThread::set(Slot slot, std::string_view key, Value value) {
  brains_.set(id_of(slot), key, std::move(value));
}

void BotThread::send_event(Slot slot, std::string_view name, Value data) {
  brains_.send_event(id_of(slot), name, std::move(data));
}

void BotThread::end_command(Slot slot, CommandId command, bool success, Value values) {
  if (bots_[slot].stage == BotStage::kPlaying)
    brains_.end_command(id_of(slot), command, success, std::move(values));
}

}  // namespace brainyard::swarm
