#include "tools/bots/bot_thread.hpp"

#include <cerrno>
#include <system_error>

#include "base/log/log.hpp"

namespace brainyard::swarm {
namespace {

constexpr double kPhasesASecond = 200;
// Closing thousands of connections at once would hold up the answers to the other bots.
constexpr int kMostLeavingInATick = 100;
constexpr double kMostOvertime = 30;
constexpr std::size_t kMostBacklog = 16 << 20;

std::string describe_errno(int error) {
  const std::string words = std::generic_category().message(error);
  return error == EADDRNOTAVAIL ? words + ": the local ports may be used up (net.ipv4.ip_local_port_range)"
                                : words;
}

std::string describe_end(const sockets::Stream& stream) {
  return stream.error() == 0 ? "the server closed the connection" : describe_errno(stream.error());
}

}  // namespace

// Bots are dealt to threads a round of phases at a time, so that each thread has work in every phase.
BotThread::BotThread(const RunSetup& setup, std::size_t number)
    : setup_(setup),
      phases_(static_cast<std::uint32_t>(std::max(kPhasesASecond / setup.plan.hz, 1.0))),
      measurements_(setup.plan.timeout),
      brains_(setup.library, setup.plan.seed, number, phases_),
      adapter_(setup.plan, setup.plan.seed % 1000003 * 1000003 + setup.first_bot * 257 + number, *this,
               measurements_) {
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
    do {
      for (const sockets::Readiness& ready : poller_.wait(measurements_.time_at(due))) serve(ready);
    } while (measurements_.now() < due);
    cut_short = cut_short || (due < end && (stop || measurements_.now() > end + kMostOvertime));
    over = due >= end || cut_short;
    tick(due, over ? 0 : plan.bots_at(due));
    if (!over) measurements_.tick_ended(due);
    if (ticks_ % 16 == 0) measurements_.publish();
  }
  measurements_.publish();
  return !cut_short;
}

void BotThread::tick(double due, std::uint64_t wanted) {
  follow_stages(due, wanted);
  adapter_.call(AdapterEntry::kBeginTick, {Value::number(due)});
  flush_touched();
  obey(brains_.tick(due));
  adapter_.call(AdapterEntry::kEndTick, {});
  flush_touched();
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
  take_due(connect_deadlines_, BotStage::kConnecting, [&](Slot slot) { fail_to_connect(slot, ETIMEDOUT); });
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

void BotThread::serve(const sockets::Readiness& ready) {
  const auto slot = static_cast<Slot>(ready.tag);
  Bot& bot = bots_[slot];
  if (bot.stage == BotStage::kAway) return;
  if (bot.stage == BotStage::kConnecting) {
    finish_connecting(slot);
  } else if (const auto bytes = ready.readable ? bot.stream.read() : std::string_view(); !bytes) {
    disconnect(slot, describe_end(bot.stream));
  } else if (!bytes->empty()) {
    measurements_.results.bytes_received += bytes->size();
    adapter_.call(AdapterEntry::kReceived, {Value::number(slot), Value::string(*bytes)});
  }
  if (ready.writable) touch(slot);
  flush_touched();
}

void BotThread::start_connecting(Slot slot, double due) {
  Bot& bot = bots_[slot];
  bot.stage = BotStage::kConnecting;
  bot.due = due;
  ++bot.attempt;
  ++present_;
  measurements_.began();
  if (!bot.stream.start_connecting(setup_.target, poller_, slot))
    return fail_to_connect(slot, bot.stream.error());
  connect_deadlines_.push_back({due + setup_.plan.timeout, slot, bot.attempt});
}

void BotThread::finish_connecting(Slot slot) {
  Bot& bot = bots_[slot];
  if (!bot.stream.finish_connecting()) return fail_to_connect(slot, bot.stream.error());
  bot.stage = BotStage::kPlaying;
  measurements_.answered(kConnectAction, bot.due, 0);
  measurements_.bot_connected();
  const Role& role = setup_.plan.mix[setup_.cast[bot.index]];
  brains_.add(id_of(slot), role.tree, role.vars);
  adapter_.call(AdapterEntry::kOpened, {Value::number(slot), Value::unsigned_integer(id_of(slot)),
                                        Value::string(role.tree), role.vars});
  if (slot >= wanted_) start_leaving(slot);
}

void BotThread::fail_to_connect(Slot slot, int error) {
  measurements_.unanswered(kConnectAction, bots_[slot].due, 0);
  measurements_.error("cannot_connect", describe_errno(error), kConnectAction);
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
  bot.stream.close();
  bot.stage = BotStage::kAway;
  bot.hangs_up = false;
  --present_;
  if (wanted_back) {
    comebacks_.push_front({0, slot, bot.attempt});
  } else if (const std::optional<double>& pause = setup_.plan.reconnect; pause && slot < wanted_) {
    comebacks_.push_back({measurements_.now() + *pause, slot, bot.attempt});
  }
}

void BotThread::touch(Slot slot) {
  if (!std::exchange(bots_[slot].touched, true)) touched_.push_back(slot);
}

void BotThread::flush_touched() {
  // A close hook may touch other bots.
  while (!touched_.empty()) {
    for (const Slot slot : std::exchange(touched_, {})) {
      Bot& bot = bots_[slot];
      bot.touched = false;
      if (!bot.stream.is_open()) continue;
      if (!bot.stream.flush()) {
        disconnect(slot, describe_end(bot.stream));
      } else if (bot.hangs_up) {
        bot.stream.read();  // Closing with bytes unread would reset the connection.
        disconnect(slot, "");
      } else if (bot.stream.backlog() > kMostBacklog) {
        disconnect(slot, "the server left 16 MiB unread");
      }
    }
  }
}

void BotThread::write(Slot slot, std::string_view bytes) {
  bots_[slot].stream.queue(bytes);
  measurements_.results.bytes_sent += bytes.size();
  touch(slot);
}

void BotThread::hang_up(Slot slot) {
  bots_[slot].hangs_up = true;
  touch(slot);
}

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
