#include "tests/unit/server/faults/player.hpp"

#include <charconv>

namespace brainyard::faults {
namespace {

constexpr TickNumber kTicksAhead = 3;
constexpr Time kLongestSilence = 1500ms;

// The value of a plain field. Parsing whole replies would take a third of a history's time.
std::string_view text_of(std::string_view reply, std::string_view field) {
  const std::size_t key = reply.find(fmt::format("\"{}\":", field));
  if (key == std::string_view::npos) return "";
  reply.remove_prefix(key + field.size() + 3);
  if (reply.starts_with('"')) reply.remove_prefix(1);
  return reply.substr(0, reply.find_first_of("\",}"));
}

std::uint64_t number_of(std::string_view reply, std::string_view field) {
  const std::string_view digits = text_of(reply, field);
  std::uint64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

}  // namespace

void Player::step() {
  if (!wire_) return send_open();
  if (!wire_->replies.empty()) {
    const std::string line = std::move(wire_->replies.front());
    wire_->replies.pop_front();
    last_heard_ = history_.now;
    hear(line);
  } else if (wire_->server_left) {
    hang_up();
  } else if (history_.now - last_heard_ > kLongestSilence) {
    lose_connection();
  }
  if (opened_ && aim_ == Aim::kPlay) send_ahead();
}

void Player::lose_connection() {
  // A lone server gives `not_owner` if it reads an abandoned `open` after its successor.
  if (!wire_ || awaits_a_new_epoch() || (around_.disk && !opened_)) return;
  history_.note(world_, "gives up on a connection");
  wire_->haunted = history_.dice.percent(60);
  if (!wire_->haunted) wire_->requests.resize(history_.dice.below(wire_->requests.size() + 1));
  hang_up();
}

void Player::hang_up() {
  std::exchange(wire_, nullptr)->game_left = true;
  opened_ = false;
}

void Player::start_over() {
  if (!opened_ || aim_ != Aim::kPlay) return;
  hang_up();
  // After a loss, a plain `open` may find a world that was long since discarded.
  const Aim aims[] = {Aim::kFresh, Aim::kTakeOver, Aim::kClose};
  begin(history_.data_lost ? Aim::kFresh : aims[history_.dice.below(3)]);
}

void Player::begin(Aim aim) {
  aim_ = aim;
  if (aim == Aim::kFresh || aim == Aim::kCreate) seed_ = (seed_ + 1) % Brains::kSeeds;
}

void Player::send(const std::string& op, const std::string& fields) {
  const std::string line = fmt::format(R"({{"op":"{}","world":"{}"{}}})", op, world_, fields);
  history_.note(world_, "sends", line);
  wire_->requests += line + "\n";
}

void Player::send_open() {
  if (history_.data_lost && aim_ != Aim::kPlay && aim_ != Aim::kFresh) begin(Aim::kFresh);
  wire_ = dial_(world_);
  if (!wire_) return;
  last_heard_ = history_.now;
  send("open", awaits_a_new_epoch() ? fmt::format(R"(,"seed":{},"fresh":{})", seed_, aim_ == Aim::kFresh)
                                    : fmt::format(R"(,"epoch":{},"min_tick":{})", epoch_, durable_));
}

void Player::send_ahead() {
  while (sent_ < heard_ + kTicksAhead) {
    const auto known = versions_.find(++sent_);
    const std::string version =
        known == versions_.end() ? "" : fmt::format(R"("version":"{}",)", known->second);
    send("tick", fmt::format(R"(,"tick":{},"ack":{},{}{})", sent_, heard_, version, Brains::changes(sent_)));
  }
}

void Player::hear(const std::string& line) {
  history_.note(world_, "hears", std::string_view(line).substr(0, line.size() - 1));
  const std::string_view op = text_of(line, "op");
  if (op == "opened") return hear_opened(line);
  if (op == "commands") return hear_commands(line);
  if (op == "error") return hear_refusal(text_of(line, "code"), line);
  history_.require(op == "closed" && aim_ == Aim::kClose, "each reply fits its request", line);
  history_.note(world_, "has closed its world");
  hang_up();
  begin(Aim::kCreate);
}

void Player::hear_opened(const std::string& line) {
  const TickNumber tick = number_of(line, "tick");
  const std::uint64_t epoch = number_of(line, "epoch");
  if (!awaits_a_new_epoch()) {
    history_.require(epoch == epoch_ && tick >= durable_, "a reconnect finds its epoch and its durable tick",
                     line);
    if (tick < applied_) history_.note(world_, "goes back");
    opened_ = true;
    sent_ = heard_ = std::min(tick, applied_);
    if (aim_ == Aim::kClose) send("close", "");
    return;
  }
  if (history_.data_lost && aim_ != Aim::kFresh) return hang_up();
  history_.require(epoch > epoch_ || (around_.disk && history_.call_failed), "no epoch comes twice", line);
  if (aim_ == Aim::kTakeOver) {
    history_.note(world_, "takes over");
    history_.require(tick >= durable_ || !promised_, "a takeover finds the durable tick", line);
  } else {
    history_.require(tick == 0, "what was closed or discarded stays gone", line);
  }
  opened_ = true;
  aim_ = Aim::kPlay;
  epoch_ = epoch;
  promised_ = false;
  versions_.clear();
  sent_ = heard_ = applied_ = durable_ = tick;
}

void Player::hear_commands(std::string line) {
  const TickNumber tick = ++heard_;
  if (tick > applied_) {
    applied_ = tick;
    ++ticks_applied_;
    versions_[tick] = text_of(line, "version");
  }
  if (const std::size_t start = line.find(R"(,"durable":)"); start != std::string::npos) {
    promised_ = true;
    durable_ = std::max(durable_, number_of(line, "durable"));
    line.erase(start, line.find_first_of(",}", start + 1) - start);
  }
  line.replace(line.find(world_), world_.size(), "w");
  const std::string& expected = around_.brains.reply(versions_[tick], seed_, tick);
  history_.require(line == expected, "replies are those of an undisturbed run", line + expected);
  history_.require(durable_ <= applied_, "no tick is durable before its reply", line);
}

void Player::hear_refusal(std::string_view code, const std::string& line) {
  hang_up();
  if (code == "moved") return history_.note(world_, "is told moved");
  if (code == "draining") return history_.note(world_, "is told draining");
  if (code == "unavailable") return history_.note(world_, "is told unavailable");
  history_.require(code == "state_lost", "no other refusal is called for", line);
  if (aim_ == Aim::kClose) return begin(Aim::kFresh);  // The close may have worked unheard.
  history_.note(world_, "is told state_lost");
  history_.require(history_.data_lost || !promised_, "what is durable is not lost", line);
  history_.require(history_.data_lost || history_.call_failed || around_.disk, "an opened world is stored",
                   line);
  begin(Aim::kFresh);
}

}  // namespace brainyard::faults
