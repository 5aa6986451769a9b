#include "server/storage/redis/cluster_store.hpp"

#include <cmath>

#include "base/log/log.hpp"
#include "server/storage/records.hpp"

namespace brainyard {
namespace {

std::uint64_t number_in(const ScriptCaller::Answer& answer, std::size_t at) {
  return std::stoull(answer.at(at));
}

}  // namespace

std::shared_ptr<ClusterStore::Tenure> ClusterStore::tenure() const {
  const std::lock_guard lock(mutex_);
  return tenure_;
}

std::shared_ptr<ClusterStore::Tenure> ClusterStore::living_tenure() const {
  std::shared_ptr<Tenure> current = tenure();
  if (!current || !current->lease.holds()) throw StoreAway("this server has no lease from Redis");
  return current;
}

bool ClusterStore::has_lease() const {
  const std::shared_ptr<Tenure> current = tenure();
  return current && current->lease.holds();
}

// Redis starts counting later than this does. The last tenth allows for clocks that run at different rates.
Lease::Time ClusterStore::end_of_lease_asked_now() const { return terms_.clock() + terms_.length * 9 / 10; }

std::chrono::milliseconds ClusterStore::keep_lease(const std::string& address) {
  const std::shared_ptr<Tenure> current = tenure();
  if (current && current->lease.holds()) return renew(*current);
  if (current) lose(*current, "it could not be renewed in time");
  return join(address, current ? current->id : "");
}

std::chrono::milliseconds ClusterStore::join(const std::string& address, const std::string& former_id) {
  auto next = std::make_shared<Tenure>(fmt::format("{}-{}", terms_.server, ++joins_), terms_.clock,
                                       end_of_lease_asked_now());
  const ScriptCaller::Answer answer = script_.call({"join", next->id, former_id, length_text_, address});
  log_info("this server has lease {}", next->id);
  if (answer.at(2).starts_with("allkeys"))
    log_warn("Redis may evict stored worlds, as its maxmemory-policy is {}; set noeviction", answer[2]);
  const std::lock_guard lock(mutex_);
  tenure_ = std::move(next);
  return std::chrono::milliseconds(number_in(answer, 1));
}

std::chrono::milliseconds ClusterStore::renew(Tenure& tenure) {
  std::vector<std::string> seen;
  seen.reserve(tenure.lanes.size());
  for (const Lane& lane : tenure.lanes) seen.push_back(std::to_string(lane.seen_done));
  ScriptCaller::Words words = {"renew", tenure.id, length_text_};
  words.insert(words.end(), seen.begin(), seen.end());
  const Lease::Time until = end_of_lease_asked_now();
  const ScriptCaller::Answer answer = script_.call(words);
  check(tenure, answer);
  if (!tenure.lease.extend(until)) throw StoreAway("the lease was renewed too late");
  return std::chrono::milliseconds(number_in(answer, 1));
}

void ClusterStore::leave() {
  const std::shared_ptr<Tenure> current = tenure();
  if (!current) return;
  current->lease.end();
  script_.call({"leave", current->id});
}

void ClusterStore::lose(Tenure& tenure, std::string_view cause) {
  tenure.lease.end();
  if (tenure.over.exchange(true)) return;
  ++leases_lost_;
  log_error("this server gives up its worlds with lease {}, as {}", tenure.id, cause);
}

// Whatever Redis has lost may have been the only sign that some world is held here, so all of them go.
void ClusterStore::check(Tenure& tenure, const ScriptCaller::Answer& answer) {
  if (answer[0] == "late") throw StoreAway("a call to Redis was overtaken by a later one");
  if (answer[0] != "lapsed" && answer[0] != "lost") return;
  const char* const cause = answer[0] == "lost" ? "Redis has lost data" : "Redis no longer knows the lease";
  lose(tenure, cause);
  throw StoreAway(cause);
}

ScriptCaller::Answer ClusterStore::call_fenced(Tenure& tenure, std::string_view operation,
                                               const std::string& key, const ScriptCaller::Words& rest) {
  const std::size_t index = std::hash<std::string>()(key) % tenure.lanes.size();
  Lane& lane = tenure.lanes[index];
  const std::lock_guard lock(lane.turn);
  const std::string numbers[] = {std::to_string(index + 1), std::to_string(lane.seen_done),
                                 std::to_string(++lane.sent)};
  ScriptCaller::Words words = {operation, tenure.id, numbers[0], numbers[1], numbers[2], key};
  words.insert(words.end(), rest.begin(), rest.end());
  ScriptCaller::Answer answer = script_.call(words);
  check(tenure, answer);
  if (answer[0] == "ok") lane.seen_done = lane.sent;
  return answer;
}

SharedStore::Taken ClusterStore::take(const std::string& key) {
  const std::shared_ptr<Tenure> current = living_tenure();
  const ScriptCaller::Answer answer = call_fenced(*current, "take", key, {length_text_});
  if (answer[0] == "held") return {.address = answer.at(1)};
  if (answer[0] == "settling") {
    throw StoreAway(fmt::format("Redis is new or has restarted, and gives out no world for {:.1f} s more",
                                static_cast<double>(number_in(answer, 1)) / 1000));
  }
  return {.lease = {current, &current->lease}, .last_epoch = number_in(answer, 1)};
}

void ClusterStore::release(const std::string& key) { call_fenced(*living_tenure(), "release", key); }

std::optional<std::string> ClusterStore::read(const std::string& key, RecordName name) {
  const std::shared_ptr<Tenure> current = living_tenure();
  ScriptCaller::Answer answer = call_fenced(*current, "read", key, {name_of(name)});
  if (answer.size() == 1) return std::nullopt;
  return answer[1] == checkpoint_in_parts_marker() ? read_parts(*current, key, name) : std::move(answer[1]);
}

std::string ClusterStore::read_parts(Tenure& tenure, const std::string& key, RecordName name) {
  std::string bytes;
  for (std::size_t number = 1;; ++number) {
    const ScriptCaller::Answer answer =
        call_fenced(tenure, "read_part", key, {name_of(name), std::to_string(number)});
    if (answer.size() == 1) return bytes;
    bytes += answer[1];
  }
}

void ClusterStore::write(const std::string& key, RecordName name, std::string_view bytes) {
  const std::shared_ptr<Tenure> current = living_tenure();
  if (name == RecordName::kClaim || bytes.size() <= part_bytes_) {
    call_fenced(*current, "write", key, {name_of(name), bytes});
    return;
  }
  try {
    write_parts(*current, key, name, bytes);
  } catch (const StoreAway&) {
    // Half a checkpoint could keep Redis full. If this fails too, the next write or take clears it.
    if (current->lease.holds()) call_fenced(*current, "drop_drafts", key);
    throw;
  }
}

void ClusterStore::write_parts(Tenure& tenure, const std::string& key, RecordName name,
                               std::string_view bytes) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < bytes.size(); at += part_bytes_)
    call_fenced(tenure, "draft_part", key,
                {name_of(name), std::to_string(++count), bytes.substr(at, part_bytes_)});
  call_fenced(tenure, "write_drafted", key,
              {name_of(name), std::to_string(count), checkpoint_in_parts_marker()});
}

void ClusterStore::remove(const std::string& key) {
  call_fenced(
      *living_tenure(), "remove", key,
      {name_of(RecordName::kClaim), name_of(RecordName::kCheckpointA), name_of(RecordName::kCheckpointB)});
}

void ClusterStore::retire_epoch(std::uint64_t epoch) {
  script_.call({"retire_epoch", std::to_string(epoch)});
}

SharedStore::Swept ClusterStore::sweep(double expiry_seconds) {
  const ScriptCaller::Answer answer =
      script_.call({"sweep", std::to_string(std::llround(expiry_seconds * 1000))});
  return {number_in(answer, 1), number_in(answer, 2)};
}

}  // namespace brainyard
