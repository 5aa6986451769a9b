#include "core/debug/senses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/debug/timers.hpp"
#include "core/engine/inspect.hpp"
#include "core/expr/lexer.hpp"
#include "core/expr/parser.hpp"
#include "core/game/game_file.hpp"
#include "core/value/text.hpp"

namespace brainyard::debug {
namespace {

using expr::Term;

bool is_call_of(const Term& term, std::string_view name) {
  return term.kind == Term::Kind::kApply && term.operation->name == name;
}

bool is_variable(const Term& term, std::string_view name) {
  return term.kind == Term::Kind::kVariable && expr::join_path(term.path, term.path.size()) == name;
}

bool compares_sizes(const Term& term) {
  return is_call_of(term, "<") || is_call_of(term, "<=") || is_call_of(term, ">") || is_call_of(term, ">=");
}

bool is_in_play(const TreePlan& plan, const Node& node, const std::vector<bool>& running) {
  for (const Node* above = node.parent; above; above = above->parent) {
    if (plan.is(*above, Role::kState) && !running[above->index]) return false;
  }
  return true;
}

SensedThing locate_thing(const WorldState& world, std::uint64_t id) {
  if (const std::optional<Spot> spot = spot_of_entity(world, id)) return {id, spot};
  const Location at = world.index.find(id);
  if (!at) return {id};
  Bystander bystander;
  return {id, spot_of_agent(Agent(bystander.beside(world, *at.chunk), at.chunk->program().root(), at.row))};
}

// Finds the radii in one node's arguments. Each search is made by itself, so that one which an `and` or `or`
// would skip is shown too.
class RadiusFinder {
 public:
  RadiusFinder(NodeReader& reader, const Agent& agent, Senses& senses)
      : reader_(reader), agent_(agent), senses_(senses) {}

  void look_at_node() {
    const NodeSource& source = reader_.plan().source(agent_.node());
    if (source.spec->scripted) return;
    for (const ArgSpec& arg : source.spec->args) {
      const Value& given = source.args.field(arg.name);
      if (is_distance(arg.name)) add(fmt::format("{} {}", source.name, arg.name), senses_.spot, given);
      if (arg.type != ArgType::kExpression && arg.type != ArgType::kFloat && arg.type != ArgType::kInt)
        continue;
      look_at_text(given);
      for (const Value& item : given.as_list()) look_at_text(item);
    }
    for (const MapEntry& bound : source.args.field("bind").as_map()) look_at_text(bound.value);
  }

 private:
  static bool is_distance(std::string_view arg) { return arg == "beyond" || arg == "melee"; }

  void look_at_text(const Value& written) {
    const std::string_view text = written.as_string();
    if (text.find("near") == std::string_view::npos && text.find("distance") == std::string_view::npos)
      return;
    try {
      look_at(expr::parse_expression(text));
    } catch (const expr::SyntaxError&) {
      return;  // A game's own command may have a `bind` that is no expression.
    }
  }

  void look_at(const Term& term) {
    if (term.kind == Term::Kind::kApply && term.operation->is_search()) return add_search(term);
    if (compares_sizes(term)) {
      add_limit(term, term.operands[0], term.operands[1]);
      add_limit(term, term.operands[1], term.operands[0]);
    }
    for (const Term& operand : term.operands) look_at(operand);
  }

  void add_search(const Term& search) {
    const bool at_point = search.operation->asks == expr::Asks::kNearPoint;
    Radius* radius = add(search.source, at_point ? spot_at(search.operands[0]) : senses_.spot,
                         Value::string(search.operands[at_point].source));
    if (!radius) return;
    const std::string_view arguments =
        search.source.substr(search.source.find(search.operation->name) + search.operation->name.size());
    const std::string_view opening = search.source.substr(0, search.source.find(search.operation->name));
    const std::optional<Value> found = reader_.work_out(
        agent_, Value::string(fmt::format("{}{}{}", opening, at_point ? "near_point" : "near", arguments)));
    if (!found) return;
    std::vector<Value> ids(found->as_list().begin(), found->as_list().end());
    // A Sense is unaware of those in its `keep` radius that it has never noticed.
    if (reader_.plan().is(agent_.node(), "Sense") && !agent_.node().outputs.empty()) {
      const Value& sensed = agent_.get(agent_.node().outputs.front());
      std::erase_if(ids, [&sensed](const Value& id) { return sensed.field(id).is_null(); });
    }
    radius->found = ids.size();
    for (const Value& id : std::span(ids).first(std::min(ids.size(), Radius::kMostThings))) {
      const std::uint64_t thing = id.to_unsigned().value_or(0);
      radius->things.push_back({thing, spot_of_entity(agent_.run().world, thing)});
    }
  }

  // A leash is drawn around its home, and a reach around the agent.
  void add_limit(const Term& comparison, const Term& measured, const Term& limit) {
    std::optional<Spot> centre = is_variable(measured, "it.distance") ? senses_.spot : std::nullopt;
    if (is_call_of(measured, "distance") && measured.operands.size() == 2) {
      const std::string_view position = position_key_of(reader_.plan().library().game.get());
      const bool is_first = is_variable(measured.operands[0], position);
      if (!is_first && !is_variable(measured.operands[1], position)) return;
      const Term& other = measured.operands[is_first];
      const bool is_place = other.kind == Term::Kind::kVariable && other.path.front() != "it";
      centre = is_place ? spot_at(other) : senses_.spot;
    }
    add(comparison.source, centre, Value::string(limit.source));
  }

  std::optional<Spot> spot_at(const Term& point) {
    return spot_of_point(reader_.work_out(agent_, Value::string(point.source)).value_or(Value()));
  }

  // Null if it cannot be drawn, or is there already.
  Radius* add(std::string_view label, std::optional<Spot> centre, const Value& written_length) {
    if (!centre || senses_.radii.size() == Senses::kMostRadii) return nullptr;
    const double length = reader_.work_out(agent_, written_length).value_or(Value()).as_number();
    const auto is_same = [&](const Radius& other) {
      return other.label == label && other.length == length && other.centre == *centre;
    };
    if (!std::isfinite(length) || length <= 0 ||
        std::any_of(senses_.radii.begin(), senses_.radii.end(), is_same))
      return nullptr;
    return &senses_.radii.emplace_back(Radius{agent_.node().index, std::string(label), *centre, length});
  }

  NodeReader& reader_;
  const Agent& agent_;
  Senses& senses_;
};

// The variable `target` may be long out of date, so it counts only if nothing else names anybody.
std::vector<Target> targets_of(const WorldState& world, const Agent& agent,
                               std::span<const ThreatTable> threats) {
  std::vector<Target> targets;
  const auto add = [&](const Value& whom, const std::string& reason) {
    const std::optional<std::uint64_t> id = whom.to_unsigned();
    if (!id) return;
    const auto known =
        std::find_if(targets.begin(), targets.end(), [&](const Target& one) { return one.thing.id == *id; });
    if (known == targets.end()) return targets.push_back({locate_thing(world, *id), reason});
    known->reason += ", " + reason;
  };
  for (const ThreatTable& table : threats) add(table.victim, "victim");
  for (const AwaitedCommand& command : summarise_agent(world, agent.run().chunk, agent.row()).awaiting)
    add(command.args.field("target"), command.action);
  if (targets.empty()) add(agent.get("target"), "target");
  return targets;
}

}  // namespace

std::optional<Senses> senses_of(const WorldState& world, AgentId agent) {
  const Location at = world.index.find(agent);
  if (!at) return std::nullopt;
  NodeReader reader(std::make_shared<TreePlan>(world.library, at.chunk->program()));
  const TreePlan& plan = reader.plan();
  const std::vector<bool> running = running_set(*at.chunk, at.row);
  Bystander bystander;
  ChunkRun& run = bystander.beside(world, *at.chunk);
  const Agent at_root(run, plan.program().root(), at.row);
  Senses senses{plan.program().name, spot_of_agent(at_root)};
  for (const Node& node : plan.nodes()) {
    const Agent at_node(run, node, at.row);
    if (is_in_play(plan, node, running)) RadiusFinder(reader, at_node, senses).look_at_node();
  }
  senses.targets = targets_of(world, at_root, threat_tables_of(plan, run, at.row, running));
  return senses;
}

}  // namespace brainyard::debug
