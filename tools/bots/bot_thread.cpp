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
BotThread::BotThread(const RunSetup& setup, std::size_t number, std::shared_ptr<BrainWorld> world)
    : setup_(setup),
      number_(number),
      phases_(static_cast<std::uint32_t>(std::max(kPhasesASecond / setup.plan.hz, 1.0))),
      measurements_(setup.plan.timeout),
      brains_(std::move(world), phases_),
      adapter_({setup, std::bind_front(&BotThread::play, this), std::bind_front(&BotThread::depart, this),
                brains_, measurements_, packets_, loop_},
               setup.plan.seed % 1000003 * 1000003 + setup.first_bot * 257 + number) {
  loop_.resolver().look_up_now(setup.target.address.host);
  for (std::uint64_t index = 0; index < setup.cast.size(); ++index) {
    if (index / phases_ % setup.bot_threads == number) bots_.emplace_back().index = index;
  }
}

bool BotThread::has_bot(AgentId id) const {
  const std::uint64_t index = id - setup_.first_bot;
  return index < setup_.cast.size() && index / phases_ % setup_.bot_threads == number_;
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
    follow_stages(due, over ? 0 : plan.bots_at(due));
    adapter_.call("begin_tick", {Value::number(due)});
    obey(brains_.tick(due));
    adapter_.call("end_tick", {});
    if (!over) measurements_.tick_ended(due);
    if (ticks_ % 16 == 0) talk_to_watchers();
  }
  loop_.finish();
  measurements_.publish();
  return !cut_short;
}

void BotThread::talk_to_watchers() {
  measurements_.publish();
  for (const AgentId id : packets_.take_wanted())
    adapter_.call("watch", {Value::unsigned_integer(id), Value::number(PacketLog::kWatchSeconds)});
}

void BotThread::follow_stages(double due, std::uint64_t wanted) {
  while (wanted_ < bots_.size() && bots_[wanted_].index < wanted) arrive(wanted_++, due);
  for (int left = 0; left < kMostLeavingInATick && wanted_ > 0 && bots_[wanted_ - 1].index >= wanted; ++left)
    send_away(--wanted_);
  while (!comebacks_.empty() && comebacks_.front().at <= due) {
    const Comeback comeback = comebacks_.front();
    comebacks_.pop_front();
    if (bots_[comeback.slot].visits == comeback.visits && comeback.slot < wanted_) arrive(comeback.slot, due);
  }
}

void BotThread::obey(const TickOutput& output) {
  for (const CommandBatch& batch : output.batches) {
    for (const Command& command : batch.commands) {
      const Value slot = Value::number(slot_of(command.agent));
      const Value id = batch.id_of(command) == 0 ? Value() : Value::unsigned_integer(batch.id_of(command));
      if (command.action == kCancel) {
        adapter_.call("cancel", {slot, id});
        continue;
      }
      adapter_.call("command", {slot, Value::string(output.text_of(batch, command.action)),
                                output.argument_map(batch, command), id});
    }
  }
  const TickReport& report = output.report;
  for (const TickError& error : report.errors) measurements_.error(kTreeFault, error.message);
  for (std::uint64_t more = 0; more < report.errors_left_out; ++more) measurements_.error(kTreeFault, "");
  static LimitedLog limited(20, 200);
  for (const LogLine& line : report.log)
    limited.write(line.level, fmt::format("bot {}: {}", line.agent, line.text));
}

void BotThread::arrive(Slot slot, double due) {
  Bot& bot = bots_[slot];
  if (bot.is_present) return;
  bot = {.index = bot.index, .visits = bot.visits + 1, .is_present = true};
  ++present_;
  const Role& role = setup_.plan.mix[setup_.cast[bot.index]];
  brains_.expect(id_of(slot), role.vars);
  adapter_.call("arrive", {Value::number(slot), Value::number(due), Value::unsigned_integer(id_of(slot)),
                           Value::string(role.tree), role.vars,
                           setup_.accounts.empty() ? Value() : setup_.accounts[bot.index]});
}

// A bot that was sent away while it logged in gets no brain.
void BotThread::play(Slot slot) {
  Bot& bot = bots_[slot];
  bot.has_played = true;
  measurements_.bot_connected();
  if (!bot.is_leaving) brains_.add(id_of(slot), setup_.plan.mix[setup_.cast[bot.index]].tree);
}

void BotThread::send_away(Slot slot) {
  Bot& bot = bots_[slot];
  if (!bot.is_present || std::exchange(bot.is_leaving, true)) return;
  brains_.remove(id_of(slot));
  adapter_.call("leave", {Value::number(slot)});
}

void BotThread::depart(Slot slot) {
  Bot& bot = bots_[slot];
  if (!bot.is_leaving) brains_.remove(id_of(slot));
  if (bot.has_played) measurements_.bot_gone();
  bot.is_present = false;
  --present_;
  if (slot >= wanted_) return;
  if (bot.is_leaving) {
    comebacks_.push_front({0, slot, bot.visits});
  } else if (const std::optional<double>& pause = setup_.plan.reconnect) {
    comebacks_.push_back({measurements_.now() + *pause, slot, bot.visits});
  }
}

}  // namespace brainyard::swarm
