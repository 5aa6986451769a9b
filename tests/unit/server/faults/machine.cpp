#include "tests/unit/server/faults/machine.hpp"

namespace brainyard::faults {

Machine::Machine(Surroundings& around, std::string name)
    : around_(around), history_(around.history), name_(std::move(name)) {
  for (const auto& library : around.brains.libraries())
    versions_.push_back(std::make_shared<Version>(library));
  store_thread_.may_wait = true;
  open_archive();
  HostSetup setup{.archive = &*archive_, .threaded = false};
  setup.options.linger = history_.dice.percent(50) ? 0 : 1;
  host_.emplace(setup);
  deploy_another_version();
}

Machine::~Machine() {
  for (const Connection& connection : connections_) connection.session->close();
}

void Machine::open_archive() {
  const auto recall = [this](const std::string& hash) {
    call_store([] {}, nullptr);
    return *std::find_if(versions_.begin(), versions_.end(),
                         [&hash](const auto& one) { return one->hash == hash; });
  };
  const VersionSource versions{recall, [] {}};
  if (around_.disk) {
    around_.disk->mount([this](const std::function<void()>& work) { call_store(work, nullptr); });
    archive_.emplace(std::shared_ptr<PrivateStore>(around_.disk), around_.options, versions);
    return;
  }
  const auto rate = static_cast<std::int64_t>(history_.dice.between(92, 108));  // Against Redis's clock.
  const Lease::Clock clock = [this, rate] { return history_.now * rate / 100; };
  const std::size_t part_bytes = history_.dice.percent(50) ? 200 : 1 << 20;
  cluster_ = std::make_shared<ClusterStore>(static_cast<ScriptCaller&>(*this),
                                            LeaseTerms{kLease, name_, clock}, part_bytes);
  archive_.emplace(std::shared_ptr<SharedStore>(cluster_), around_.options, versions);
}

void Machine::deploy_another_version() { host_->deploy({versions_[history_.dice.below(versions_.size())]}); }

void Machine::crash() {
  crashed_ = true;
  for (const Connection& connection : connections_) {
    Wire& wire = *connection.wire;
    wire.server_left = true;
    wire.replies.resize(history_.dice.below(wire.replies.size() + 1));
  }
}

ScriptCaller::Answer Machine::run(const Words& words) {
  Answer answer;
  call_store([&] { answer = around_.redis->call(words); }, [&] { around_.redis->delay(words); });
  return answer;
}

// Anything may happen while a call is on its way there, and again on its way back.
void Machine::call_store(const std::function<void()>& work, const std::function<void()>& delay) {
  if (!host_) return work();
  const auto travel = [this] {
    if (!crashed_ && history_.dice.percent(15)) around_.let_others_run();
    while (!crashed_ && history_.now < paused_until && history_.broken.empty()) around_.let_others_run();
    return !crashed_ && history_.now >= cut_off_until && !history_.trouble(history_.flakiness);
  };
  if (travel()) {
    work();
    if (travel()) return;
  } else if (delay && !crashed_ && history_.dice.percent(50)) {
    delay();
  }
  if (!crashed_) {
    history_.call_failed = true;
    history_.note(name_, "gets no answer from the store");
  }
  throw StoreAway("no answer");
}

void Machine::keep_lease() {
  renewing_ = true;
  try {
    cluster_->keep_lease(name_);
    next_renewal_ = history_.now + kLease / 8;
  } catch (const StoreAway&) {
    next_renewal_ = history_.now + kLease / 40;
  }
  renewing_ = false;
}

std::shared_ptr<Wire> Machine::accept(const std::string& world) {
  const auto session = std::make_shared<Session>(*host_, host_->driver_context(0), SessionOptions{});
  session->start([] {});
  return connections_.emplace_back(Connection{std::make_shared<Wire>(Wire{world}), session}).wire;
}

void Machine::step() {
  if (crashed_ || history_.now < paused_until) return;
  sim::Dice& dice = history_.dice;
  if (cluster_ && !renewing_ && history_.now >= next_renewal_ && dice.percent(50)) return keep_lease();
  host_->threads().alarms.ring_due();
  if (!connections_.empty())
    read_from(*std::next(connections_.begin(), static_cast<std::ptrdiff_t>(dice.below(connections_.size()))));
  send_replies();
  while (dice.percent(80) && host_->threads().workers.run_one(workspace_)) send_replies();
  // A second store thread could wait for a lock that the first holds, further up this one stack.
  if (storing_ || !dice.percent(70)) return;
  storing_ = true;
  host_->threads().store.run_one(store_thread_);
  storing_ = false;
  send_replies();
}

void Machine::read_from(Connection& connection) {
  Wire& wire = *connection.wire;
  Session& session = *connection.session;
  if (wire.haunted && wire.requests.empty()) {
    wire.requests = fmt::format("{{\"op\":\"list\",\"world\":\"{}\"}}\n", wire.world);
    wire.haunted = history_.trouble(95);
  }
  if (session.advance() == Conversation::Next::kRead && !wire.requests.empty()) {
    const std::span<char> room = session.prepare();
    const std::size_t most = history_.dice.percent(80) ? room.size() : history_.dice.between(1, 100);
    const std::size_t size = wire.requests.copy(room.data(), std::min(most, room.size()));
    wire.requests.erase(0, size);
    session.commit(size);
    session.advance();
  } else if (wire.game_left && history_.dice.percent(50)) {
    session.close();
    connections_.remove_if([&connection](const Connection& one) { return &one == &connection; });
  }
}

// Called as soon as a reply can have been made, so this sees who owned the world at that moment.
void Machine::send_replies() {
  if (crashed_) return;
  for (const Connection& connection : connections_) {
    for (std::string lines; connection.session->take_output(lines);) {
      for (std::size_t start = 0, end = 0; start < lines.size(); start = end) {
        end = lines.find('\n', start) + 1;
        const std::string& line = connection.wire->replies.emplace_back(lines.substr(start, end - start));
        if (line.starts_with(R"({"op":"error")") || line.starts_with(R"({"op":"closed")")) continue;
        history_.require(!cluster_ || around_.redis->took_last(name_, connection.wire->world),
                         "no server answers for a world that another has taken since",
                         name_ + " sent " + line);
      }
    }
  }
}

}  // namespace brainyard::faults
