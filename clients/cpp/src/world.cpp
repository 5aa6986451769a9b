#include <cmath>
#include <mutex>

#include "clients/cpp/src/session.hpp"
#include "clients/cpp/src/world_state.hpp"

namespace brainyard::game {
namespace {

constexpr double kLatestSeconds = 9e9;
// Timeouts are looked at this often while waiting.
constexpr std::chrono::milliseconds kLongestNap(20);

template <class Name>
[[gnu::always_inline]] inline void set_in(Table& table, std::uint64_t id, const Name& key, const Value& value,
                                          bool always = false) {
  if (value.type() >= Value::Type::kText) check_value(value);
  table.set(id, table.column(key), value, always);
}

template <class Number>
void set_all_in(Table& table, std::span<const AgentId> agents, const Key& key,
                std::span<const Number> values) {
  if (agents.size() != values.size())
    throw std::invalid_argument("set_column takes one value for each agent");
  Table::Column& column = table.column(key);
  for (std::size_t at = 0; at < agents.size(); ++at) table.set(agents[at], column, values[at], false);
}

template <class Signature>
std::shared_ptr<const std::function<Signature>> shared_handler(std::function<Signature> handler) {
  return handler ? std::make_shared<std::function<Signature>>(std::move(handler)) : nullptr;
}

// Joins one list of a reply's parts.
template <class List>
auto joining(List ReplyPart::*list, std::function<void(Answer<List>)> done) {
  return [list, done = std::move(done)](Reply* reply, const std::optional<Notice>& failure) {
    Answer<List> answer{{}, failure};
    for (std::size_t part = 0; reply && part < reply->size(); ++part) {
      for (auto& item : (*reply)[part].*list) answer.value.push_back(std::move(item));
    }
    if (done) done(std::move(answer));
  };
}

std::string op_field(protobuf::RequestField op, std::string_view body = "") {
  std::string field;
  put_bytes(field, op, body);
  return field;
}

}  // namespace

Key::Key(std::string_view name) {
  check_text(name, "a key");
  static std::mutex guard;
  static auto& known = *new std::map<std::string, std::uint32_t, std::less<>>;  // Outlasts static worlds.
  const std::lock_guard lock(guard);
  const auto entry = known.try_emplace(std::string(name), static_cast<std::uint32_t>(known.size())).first;
  name_ = entry->first;
  index_ = entry->second;
}

const Value& Arguments::operator[](std::string_view name) const {
  for (const NamedValue& argument : *this) {
    if (argument.name == name) return argument.value;
  }
  static const Value null;
  return null;
}

Value Arguments::to_map() const {
  std::vector<Value::Entry> entries;
  entries.reserve(size());
  for (const NamedValue& argument : *this) entries.emplace_back(argument.name, argument.value);
  return Value::map(std::move(entries));
}

World::World(std::string_view name, const Options& options)
    : World(std::make_unique<State>(std::make_unique<Session>(name, options), options)) {}
World::World(std::unique_ptr<State> state) : state_(std::move(state)) {}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

void World::spawn(AgentId agent, std::string_view tree, const Spawn& details) {
  state_->notes.spawn(agent, protobuf::SpawnField::kTree, tree, details);
}

void World::import_brain(AgentId agent, std::string_view brain, const Spawn& details) {
  state_->notes.spawn(agent, protobuf::SpawnField::kBrain, brain, details);
}

void World::despawn(AgentId agent) {
  if (state_->notes.despawn(agent) && in_flight() > 0) state_->gone[agent] = state_->sent;
}

void World::control(AgentId agent, const Control& change) { state_->notes.control(agent, change); }

void World::set(AgentId agent, const Key& key, const Value& value) {
  set_in(state_->notes.agents, agent, key, value);
}

void World::set(AgentId agent, std::string_view key, const Value& value) {
  set_in(state_->notes.agents, agent, key, value);
}

void World::set_column(std::span<const AgentId> agents, const Key& key, std::span<const double> values) {
  set_all_in(state_->notes.agents, agents, key, values);
}

void World::set_column(std::span<const AgentId> agents, const Key& key, std::span<const float> values) {
  set_all_in(state_->notes.agents, agents, key, values);
}

void World::set_column(std::span<const AgentId> agents, const Key& key,
                       std::span<const std::int32_t> values) {
  set_all_in(state_->notes.agents, agents, key, values);
}

void World::set_column(std::span<const AgentId> agents, const Key& key,
                       std::span<const std::uint64_t> values) {
  set_all_in(state_->notes.agents, agents, key, values);
}

void World::overwrite(AgentId agent, const Key& key, const Value& value) {
  set_in(state_->notes.agents, agent, key, value, true);
}

void World::overwrite(AgentId agent, std::string_view key, const Value& value) {
  set_in(state_->notes.agents, agent, key, value, true);
}

void World::set_shared(std::string_view key, const Value& value) {
  set_in(state_->notes.shared, 0, key, value);
}

void World::set_entity(EntityId id, const Key& key, const Value& value) {
  set_in(state_->notes.entities, id, key, value);
}

void World::set_entity(EntityId id, std::string_view key, const Value& value) {
  set_in(state_->notes.entities, id, key, value);
}

void World::forget(EntityId id) { state_->notes.forget(id); }

void World::result(AgentId agent, CommandId id, bool success, const std::vector<Value>& values) {
  state_->notes.result(agent, id, success, values);
}

bool World::emit(std::string_view name, const Value& data) { return state_->notes.emit({}, {}, name, data); }

bool World::emit_to(AgentId agent, std::string_view name, const Value& data) {
  return state_->notes.emit(agent, {}, name, data);
}

bool World::emit_to_group(std::string_view group, std::string_view name, const Value& data) {
  return state_->notes.emit({}, group, name, data);
}

void World::set_many(bulk::Ids agents, const std::vector<bulk::Column>& columns) {
  state_->notes.set_many(protobuf::ChangesField::kColumns, agents, columns);
}

void World::set_entities(bulk::Ids ids, const std::vector<bulk::Column>& columns) {
  state_->notes.set_many(protobuf::ChangesField::kEntities, ids, columns);
}

void World::result_many(bulk::Ids agents, bulk::Ids ids, bulk::AnyArray successes,
                        const std::vector<bulk::Column>& values) {
  state_->notes.result_many(agents, ids, successes, values);
}

bool World::emit_many(std::string_view name, bulk::Ids agents, const std::vector<bulk::Column>& data) {
  return state_->notes.emit_many(name, agents, data);
}

void World::on_many(std::string_view action, std::function<void(const bulk::Commands&)> handler) {
  state_->by_action[std::string(action)] = {nullptr, shared_handler(std::move(handler))};
  state_->handlers_changed = true;
}

void World::on(std::string_view action, std::function<void(const Command&)> handler) {
  state_->by_action[std::string(action)] = {shared_handler(std::move(handler)), nullptr};
  state_->handlers_changed = true;
}

void World::on_command(std::function<void(const Command&)> handler) {
  state_->on_command = shared_handler(std::move(handler));
  state_->handlers_changed = true;
}

void World::on_cancel(std::function<void(AgentId, CommandId)> handler) {
  state_->on_cancel = shared_handler(std::move(handler));
}

void World::on_notice(std::function<void(const Notice&)> handler) {
  state_->on_notice = shared_handler(std::move(handler));
}

bool World::tick(double time) {
  Backend& backend = *state_->backend;
  if (!(std::fabs(time) <= kLatestSeconds))
    throw std::invalid_argument("the time is out of range; it counts seconds");
  if (std::round(time * 1e6) < std::round(backend.last_time * 1e6))
    throw std::invalid_argument("the time " + to_string(time) + " is before the world's, " +
                                to_string(backend.last_time));
  if (!state_->can_tick()) return false;
  ++state_->sent;
  backend.last_time = time;
  backend.send_tick({++backend.last_tick, time, state_->notes.take()});
  return true;
}

void World::poll() { state_->poll(); }

bool World::wait(std::chrono::duration<double> longest) {
  const auto began = std::chrono::steady_clock::now();
  while (true) {
    poll();
    if (state_->has_ended()) return !failure();
    if (connected() && in_flight() == 0 && state_->requests.empty()) return true;
    const std::chrono::duration<double> left = longest - (std::chrono::steady_clock::now() - began);
    if (!(left.count() > 0)) return false;
    state_->backend->wait(left < kLongestNap ? std::chrono::ceil<std::chrono::milliseconds>(left)
                                             : kLongestNap);
  }
}

void World::step(double time) {
  if (state_->polling) throw std::logic_error("a handler may not call poll, wait or step");
  constexpr std::chrono::duration<double> kForEver(HUGE_VAL);
  while (!tick(time)) {
    if (!wait(kForEver) || state_->closed)
      throw Failure(failure().value_or(Notice{"closed", "the world has been closed"}));
  }
  if (!wait(kForEver)) throw Failure(*failure());
}

void World::export_brains(std::span<const AgentId> agents, std::function<void(Answer<Brains>)> done) {
  std::string body;
  protozero::pbf_writer(body).add_packed_uint64(protobuf::Tag(protobuf::ExportField::kAgents).number,
                                                agents.begin(), agents.end());
  state_->request(op_field(protobuf::RequestField::kExport, body),
                  joining(&ReplyPart::brains, std::move(done)));
}

void World::list(std::function<void(Answer<std::vector<ListedAgent>>)> done) {
  state_->request(op_field(protobuf::RequestField::kList), joining(&ReplyPart::listed, std::move(done)));
}

void World::destroy(std::function<void(std::optional<Notice>)> done) {
  const std::uint64_t ref =
      state_->request(op_field(protobuf::RequestField::kClose),
                      [done = std::move(done)](Reply*, const std::optional<Notice>& failure) {
                        if (done) done(failure);
                      });
  if (state_->destroying || state_->has_ended()) return;
  state_->destroying = true;
  state_->destroy_ref = ref;
}

void World::close() { state_->close(); }
bool World::connected() const { return state_->backend->connected; }
const std::optional<Notice>& World::failure() const { return state_->backend->failure; }
std::uint64_t World::tick_number() const { return state_->backend->last_tick; }
double World::time() const { return state_->backend->last_time; }
std::size_t World::in_flight() const { return state_->sent - state_->delivered; }

}  // namespace brainyard::game
