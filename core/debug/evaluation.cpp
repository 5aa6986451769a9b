#include "core/debug/evaluation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/engine/inspect.hpp"

namespace brainyard::debug {
namespace {

bool is_path_under(std::string_view path, std::string_view key) {
  return path.size() > key.size() && path.starts_with(key) && path[key.size()] == '.';
}

// `a.b` tries both the key "a.b" and the field of "a". Only the one that answered is worth showing.
void drop_failed_tries(Reads& reads) {
  for (std::size_t at = 0; at < reads.size();) {
    const std::string_view name = reads[at].name;
    const auto says_more = [name](const Read& other) {
      return is_path_under(other.name, name) || (!other.value.is_null() && is_path_under(name, other.name));
    };
    if (reads[at].value.is_null() && std::any_of(reads.begin(), reads.end(), says_more)) {
      reads.erase(reads.begin() + static_cast<std::ptrdiff_t>(at));
    } else {
      ++at;
    }
  }
}

bool is_scoped(const Agent& agent, std::string_view key) {
  const std::vector<Scope>& scopes = agent.run().program.scopes;
  const Slot slot = agent.run().world.find_slot(key);
  for (std::uint32_t at = agent.node().scope; at != kNoScope; at = scopes[at].parent) {
    const Scope& scope = scopes[at];
    if (std::ranges::count(scope.locals, slot, &Scope::Local::slot) > 0) return true;
    if (scope.added && !agent[*scope.added].field(key).is_null()) return true;
  }
  return false;
}

ReadFrom where_found(const Agent& agent, std::string_view key, const Value& value) {
  if (is_scoped(agent, key)) return ReadFrom::kScope;
  const ChunkRun& run = agent.run();
  const Group* group = is_group_key(key) ? agent.group() : nullptr;
  const bool may_be_shared = !value.is_null() && value == run.world.shared.get(key);
  if (group) return may_be_shared && group->vars.get(key).is_null() ? ReadFrom::kShared : ReadFrom::kGroup;
  return may_be_shared && own_variables(run.world, run.chunk, agent.row()).field(key).is_null()
             ? ReadFrom::kShared
             : ReadFrom::kOwn;
}

// Passes every question on, and notes the answer. It must override all of Environment, or a watched agent
// would be charged and woken differently.
class NotingEnvironment final : public Environment {
 public:
  NotingEnvironment(const Agent& agent, Environment& inner, const VariableNames& names, Reads& reads)
      : agent_(agent), inner_(inner), names_(names), reads_(reads) {
    candidate = inner.candidate;
  }

  const Value& variable(VariableHandle handle) override {
    const Value& value = inner_.variable(handle);
    const std::string_view key = names_(handle);
    if (std::ranges::count(reads_, key, &Read::name) == 0)
      add_read(reads_, read_of_variable(agent_, key, value));
    return value;
  }
  const Value& entity(std::uint64_t id, std::string_view key) override {
    return note_fact(id, key, inner_.entity(id, key));
  }
  const Value& fact(std::uint64_t id, const BoundKey& key) override {
    return note_fact(id, key.text, inner_.fact(id, key));
  }
  const Value& fact_of(const NearThing& thing, const BoundKey& key) override {
    return inner_.fact_of(thing, key);
  }
  bool has_event(std::string_view name) override {
    return note(fmt::format("event.{}", name), Value::boolean(inner_.has_event(name))).is_true();
  }
  double random() override { return note("random draw", Value::number(inner_.random())).as_number(); }
  void find_near(const Value& centre, bool own, double radius, std::vector<NearThing>& found) override {
    const std::size_t before = found.size();
    inner_.find_near(centre, own, radius, found);
    note_search("things", radius, Value::unsigned_integer(found.size() - before));
  }
  std::optional<NearThing> find_nearest(const Value& centre, bool own, double radius,
                                        NearFilter& filter) override {
    const std::optional<NearThing> nearest = inner_.find_nearest(centre, own, radius, filter);
    note_search("nearest", radius, nearest ? Value::unsigned_integer(nearest->id) : Value());
    return nearest;
  }
  Value self() override { return inner_.self(); }
  Value now() override { return note("now()", inner_.now()); }
  Value members() override { return note("members()", inner_.members()); }

 private:
  // What a search's filter reads of each thing would crowd out the rest.
  bool is_in_filter() const { return candidate != inner_.candidate; }

  const Value& note_fact(std::uint64_t id, std::string_view key, const Value& value) {
    if (is_in_filter()) return value;
    const bool of_it = candidate && candidate->item.to_unsigned() == id;
    add_read(reads_, {of_it ? fmt::format("it.{}", key) : fmt::format("entity({}).{}", id, key), value,
                      ReadFrom::kEntity});
    return value;
  }

  // Searches of one radius may have different filters or centres, so the later ones are numbered.
  void note_search(std::string_view what, double radius, const Value& answer) {
    if (is_in_filter()) return;
    const std::string plain = fmt::format("{} within {}", what, radius);
    const auto earlier = std::count_if(reads_.begin(), reads_.end(), [&plain](const Read& read) {
      return read.name == plain || read.name.starts_with(plain + " (");
    });
    note(earlier == 0 ? plain : fmt::format("{} ({})", plain, earlier + 1), answer);
  }

  Value note(std::string name, Value value) {
    add_read(reads_, {std::move(name), value, ReadFrom::kEngine});
    return value;
  }

  const Agent& agent_;
  Environment& inner_;
  const VariableNames& names_;
  Reads& reads_;
};

}  // namespace

std::string_view word_for(ReadFrom from) {
  constexpr std::string_view kNames[] = {"own", "scoped", "group", "shared", "entity", "engine"};
  return kNames[static_cast<std::size_t>(from)];
}

void add_read(Reads& reads, Read read) {
  if (reads.size() < kMostReads && std::ranges::count(reads, read.name, &Read::name) == 0)
    reads.push_back(std::move(read));
}

Read read_of_variable(const Agent& agent, std::string_view key, Value value) {
  const ReadFrom from = where_found(agent, key, value);
  return {std::string(key), std::move(value), from};
}

bool evaluate_and_note(const Agent& agent, const Expression& expression, Environment& environment,
                       const VariableNames& names, Value& result, Reads& reads) {
  NotingEnvironment noting(agent, environment, names, reads);
  if (environment.candidate && expression.world_reads().distance)
    add_read(reads, {"it.distance", environment.candidate->distance, ReadFrom::kEntity});
  const bool evaluated = expression.evaluate(noting, result, agent.run().workspace.fault);
  drop_failed_tries(reads);
  return evaluated;
}

}  // namespace brainyard::debug
