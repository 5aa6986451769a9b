#include "tests/bench/common/pack.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "tests/bench/common/scatter.hpp"

namespace brainyard::bench {
namespace {

using Spot = std::array<float, 3>;

constexpr std::size_t kPackSize = 5, kPartySize = 4, kWolvesForAParty = 40;
constexpr Micros kPackTickSpan = 100000;
constexpr float kWolfLeash = 30, kWolfFullHp = 100;

std::uint64_t wolf_id(std::size_t wolf) { return wide_id(wolf + 1); }
std::uint64_t prey_id(std::size_t player) { return wide_id(1000000 + player); }

// Each party has a camp, and all who fight there keep within 6 of its corner each way.
Spot camp_of(std::size_t party) {
  const std::size_t row = party / 16;
  return {100 * static_cast<float>(party % 16), 100 * static_cast<float>(row), 0};
}

Spot spot_in_camp(std::size_t party, std::uint64_t walker, TickNumber tick) {
  const Spot camp = camp_of(party);
  return {camp[0] + static_cast<float>(bouncing(2 * walker, tick, 6, 1)),
          camp[1] + static_cast<float>(bouncing(2 * walker + 1, tick, 6, 1)), 0};
}

PackTick perceive_pack(std::size_t wolves, TickNumber tick) {
  PackTick seen;
  for (std::size_t player = 0; player < wolves / kWolvesForAParty * kPartySize; ++player)
    seen.players.push_back(spot_in_camp(player / kPartySize, wolves + player, tick));
  for (std::uint32_t wolf = 0; wolf < wolves; ++wolf) {
    const std::size_t party = wolf / kWolvesForAParty;
    seen.wolves.push_back(spot_in_camp(party, wolf, tick));
    seen.hps.push_back(static_cast<float>(30 + scattered(wolf, 1000 + (tick + wolf) / 16) % 70));
    if ((wolf + tick) % 5 != 0) continue;
    const std::uint64_t draw = scattered(wolf, 2000 + tick);
    seen.blows.push_back({wolf, static_cast<std::uint32_t>(party * kPartySize + draw % kPartySize),
                          static_cast<double>(1 + draw / kPartySize % 20)});
  }
  return seen;
}

// trees/mob/wolf.json inside a game, with pointers in place of ids. No wolf of this workload passes its leash
// or loses a player, but each still checks.
class HandWrittenPack {
 public:
  enum Action : std::uint8_t { kChase, kAttack, kShout, kCancelChase };
  struct Player {
    std::uint64_t id;
    Spot pos;
    bool present = true;
  };
  struct Order {
    std::uint32_t wolf;
    Action action;
    CommandId id;
    const Player* target;
  };

  explicit HandWrittenPack(std::size_t wolves) : wolves_(wolves) {
    for (std::size_t player = 0; player < wolves / kWolvesForAParty * kPartySize; ++player)
      players_.push_back({prey_id(player), {}});
    for (std::uint32_t wolf = 0; wolf < wolves; ++wolf)
      wolves_[wolf] = {.number = wolf, .home = camp_of(wolf / kWolvesForAParty)};
  }

  std::span<const Order> play(const PackTick& seen) {
    now_ += kPackTickSpan;
    orders_.clear();
    for (std::size_t player = 0; player < players_.size(); ++player)
      players_[player].pos = seen.players[player];
    for (const PackTick::Result& result : seen.results) {
      Wolf& wolf = wolves_[result.wolf];
      if (wolf.doing == Doing::kChasing && wolf.last_id == result.id)
        wolf.doing = result.success ? Doing::kArrived : Doing::kLost;
    }
    for (const PackTick::Blow& blow : seen.blows)
      add_threat(wolves_[blow.wolf], &players_[blow.player], blow.amount);
    for (const Order& call : calls_) {
      for (Wolf& wolf : std::span(wolves_).subspan(call.wolf / kPackSize * kPackSize, kPackSize))
        add_threat(wolf, call.target, 0);
    }
    calls_.clear();
    for (Wolf& wolf : wolves_) think(wolf, seen.wolves[wolf.number], seen.hps[wolf.number]);
    return orders_;
  }

 private:
  enum class Doing : std::uint8_t { kNothing, kChasing, kArrived, kLost, kResting };
  struct Threat {
    const Player* player;
    double amount;
  };
  struct Wolf {
    std::uint32_t number = 0;
    Spot home{};
    Doing doing = Doing::kNothing;
    std::vector<Threat> threats;  // By id.
    const Player* target = nullptr;
    Micros rested_at = 0, may_call_at = 0;
    CommandId last_id = 0;
  };

  static bool are_within(const Spot& a, const Spot& b, float reach) {
    const float x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return x * x + y * y + z * z <= reach * reach;
  }

  static void add_threat(Wolf& wolf, const Player* player, double amount) {
    auto at =
        std::ranges::find_if(wolf.threats, [&](const Threat& one) { return one.player->id >= player->id; });
    if (at == wolf.threats.end() || at->player != player) at = wolf.threats.insert(at, {player, 0});
    at->amount += amount;
  }

  static const Player* choose_victim(const Wolf& wolf) {
    const Threat *top = wolf.threats.data(), *current = nullptr;
    for (const Threat& one : wolf.threats) {
      if (one.amount > top->amount) top = &one;
      if (one.player == wolf.target) current = &one;
    }
    return current && top->amount <= current->amount * 1.1 ? current->player : top->player;
  }

  void think(Wolf& wolf, const Spot& pos, float hp) {
    std::erase_if(wolf.threats, [](const Threat& one) { return !one.player->present; });
    if (wolf.threats.empty() || !are_within(pos, wolf.home, kWolfLeash)) return;
    const Player* const prey = std::exchange(wolf.target, choose_victim(wolf));
    const auto order = [&](Action action, CommandId id = 0) {
      return orders_.emplace_back(Order{wolf.number, action, id, wolf.target});
    };
    if (hp < kWolfFullHp / 2 && now_ >= wolf.may_call_at) {
      wolf.may_call_at = now_ + 100 * kPackTickSpan;
      calls_.push_back(order(kShout));
    }
    if (wolf.doing != Doing::kNothing && prey != wolf.target) {
      if (std::exchange(wolf.doing, Doing::kNothing) == Doing::kChasing) order(kCancelChase, wolf.last_id);
    } else if (wolf.doing == Doing::kResting) {
      if (now_ >= wolf.rested_at) wolf.doing = Doing::kNothing;
    } else if (wolf.doing == Doing::kArrived || are_within(pos, wolf.target->pos, 1.5)) {
      if (std::exchange(wolf.doing, Doing::kResting) == Doing::kChasing) order(kCancelChase, wolf.last_id);
      order(kAttack);
      wolf.rested_at = now_ + 20 * kPackTickSpan;
    } else if (wolf.doing == Doing::kLost) {
      wolf.doing = Doing::kNothing;
    } else if (std::exchange(wolf.doing, Doing::kChasing) == Doing::kNothing) {
      order(kChase, ++wolf.last_id);
    }
  }

  std::vector<Player> players_;
  std::vector<Wolf> wolves_;
  std::vector<Order> orders_, calls_;
  Micros now_ = 0;
};

void count_orders(std::span<const HandWrittenPack::Order> orders, Counts& counts) {
  constexpr const char* kNames[] = {"chase", "attack", "shout", "cancel"};
  for (const HandWrittenPack::Order& order : orders) ++counts[kNames[order.action]];
}

Value value_of_spot(const Spot& spot, TickInput& input) {
  return input.store.list(std::array<double, 3>{spot[0], spot[1], spot[2]});
}

ColumnBlock block_of_spots(std::span<const Spot> spots, std::uint64_t (*id_of)(std::size_t),
                           TickInput& input) {
  ColumnBlock block{{}, {{input.names.intern("pos"), {}}}};
  for (const Spot& spot : spots) {
    block.ids.push_back(id_of(block.ids.size()));
    block.columns[0].values.push_back(value_of_spot(spot, input));
  }
  return block;
}

}  // namespace

// A chase is answered four ticks after it began, unless it has been cancelled. One in four fails.
Pack::Pack(const Options& options) : wolves_(options.size(10000, 80)), ticks_(options.size(200, 120)) {
  constexpr std::size_t kChaseTicks = 4;
  HandWrittenPack pack(wolves_);
  std::vector<std::vector<PackTick::Result>> due(ticks_.size() + kChaseTicks);
  std::vector<CommandId> cancelled(wolves_);
  for (std::size_t at = 0; at < ticks_.size(); ++at) {
    ticks_[at] = perceive_pack(wolves_, at + 1);
    for (const PackTick::Result& result : due[at]) {
      if (cancelled[result.wolf] < result.id) ticks_[at].results.push_back(result);
    }
    const std::span<const HandWrittenPack::Order> orders = pack.play(ticks_[at]);
    count_orders(orders, right_answer_);
    for (const HandWrittenPack::Order& order : orders) {
      if (order.action == HandWrittenPack::kCancelChase) cancelled[order.wolf] = order.id;
      if (order.action == HandWrittenPack::kChase)
        due[at + kChaseTicks].push_back({order.wolf, order.id, scattered(order.wolf, order.id) % 4 != 0});
    }
  }
}

TickInput Pack::spawning() const {
  TickInput input;
  NameTable& names = input.names;
  for (std::size_t wolf = 0; wolf < wolves_; ++wolf) {
    input.spawn.push_back({wolf_id(wolf),
                           names.intern("mob/wolf"),
                           {static_cast<std::uint32_t>(input.assignments.size()), 3},
                           names.intern("pack " + std::to_string(wolf / kPackSize))});
    input.assignments.push_back(
        {names.intern("home"), value_of_spot(camp_of(wolf / kWolvesForAParty), input)});
    input.assignments.push_back({names.intern("leash"), Value::number(kWolfLeash)});
    input.assignments.push_back({names.intern("max_hp"), Value::number(kWolfFullHp)});
  }
  return input;
}

TickInput Pack::input(TickNumber tick) const {
  const PackTick& seen = ticks_[tick - 1];
  TickInput input{.time = static_cast<Micros>(tick) * kPackTickSpan};
  input.entities.push_back(block_of_spots(seen.players, prey_id, input));
  ColumnBlock& wolves = input.columns.emplace_back(block_of_spots(seen.wolves, wolf_id, input));
  Column& hps = wolves.columns.emplace_back(Column{input.names.intern("hp"), {}});
  for (const float hp : seen.hps) hps.values.push_back(Value::number(hp));
  for (const PackTick::Result& result : seen.results)
    input.results.push_back({wolf_id(result.wolf), result.id, result.success});
  const Value from = Value::lasting_string("from"), amount = Value::lasting_string("amount");
  for (const PackTick::Blow& blow : seen.blows) {
    input.events.push_back({.to = EventInput::To::kAgent,
                            .agent = wolf_id(blow.wolf),
                            .name = input.names.intern("damaged"),
                            .data = Value::map({{from, Value::unsigned_integer(prey_id(blow.player))},
                                                {amount, Value::number(blow.amount)}})});
  }
  return input;
}

double Pack::time_hand_written() const {
  HandWrittenPack pack(wolves_);
  Counts counts;
  double nanoseconds = 0;
  for (const PackTick& recorded : ticks_) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a game has its own data in its cache.
    const PackTick seen = recorded;
    std::span<const HandWrittenPack::Order> orders;
    nanoseconds += nanoseconds_of([&] { orders = pack.play(seen); });
    count_orders(orders, counts);
  }
  expect_counts("the hand-written wolves", counts, right_answer_);
  return nanoseconds / agent_ticks();
}

}  // namespace brainyard::bench
