#include "server/storage/version_history.hpp"

#include <algorithm>
#include <cctype>
#include <ctime>

#include "base/text/json_fields.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kMostChanges = 500;

Value past_version_json(const PastVersion& past) {
  return json_object({{"version", past.hash},
                      {"live_since", past.live_since},
                      {"rolled_back", past.rolled_back},
                      {"first_live", past.first_live}});
}

ChangeRecord change_from(const Value& json) {
  const auto text = [&json](std::string_view name) { return std::string(json.field(name).as_string()); };
  return {json.field("time").to_unsigned().value_or(0),
          text("action"),
          text("version"),
          text("before"),
          {text("via"), text("user"), text("peer"), text("commit"), text("note")}};
}

}  // namespace

void VersionHistory::record(std::string action, std::string version, std::string before,
                            const ChangeCause& cause) {
  if (changes.size() >= kMostChanges) changes.erase(changes.begin());
  changes.push_back({static_cast<std::uint64_t>(std::time(nullptr)), std::move(action), std::move(version),
                     std::move(before), cause});
}

void VersionHistory::make_live(const std::string& hash, std::size_t most_versions) {
  if (versions.empty() || versions.back().hash != hash) {
    const auto now = static_cast<std::uint64_t>(std::time(nullptr));
    const auto before = std::ranges::find(versions, hash, &PastVersion::hash);
    const std::uint64_t first = before != versions.end() && before->first_live > 0 ? before->first_live : now;
    if (before != versions.end()) versions.erase(before);
    versions.push_back({hash, now, false, first});
  }
  while (versions.size() > most_versions) {
    // A run of bad pushes must not push the good versions out.
    const auto bad = std::ranges::find_if(versions, &PastVersion::rolled_back);
    versions.erase(bad == versions.end() ? versions.begin() : bad);
  }
}

void VersionHistory::keep_withdrawn_canary() {
  if (canary.empty()) return;
  const auto past = std::ranges::find(versions, canary, &PastVersion::hash);
  if (past == versions.end()) {
    versions.insert(versions.end() - 1, {canary, 0, true});
  } else {
    past->rolled_back = true;
  }
}

bool is_hash(std::string_view text) {
  return !text.empty() &&
         std::all_of(text.begin(), text.end(), [](unsigned char code) { return std::isalnum(code); });
}

Value change_json(const ChangeRecord& change) {
  const ChangeCause& cause = change.cause;
  return json_object({{"time", change.time},
                      {"action", change.action},
                      {"version", change.version},
                      {"before", text_or_null(change.before)},
                      {"via", cause.via},
                      {"user", text_or_null(cause.user)},
                      {"peer", text_or_null(cause.peer)},
                      {"commit", text_or_null(cause.commit)},
                      {"note", text_or_null(cause.note)}});
}

Value history_json(const VersionHistory& history) {
  // Releases that know nothing of trials pass over them, so the format is still 1.
  const Value trials = json_list(history.trials, [](const auto& entry) {
    const auto& [server, trial] = entry;
    const Value rate = trial.former_fault_rate ? Value::number(*trial.former_fault_rate) : Value();
    return json_object({{"server", server},
                        {"version", trial.version},
                        {"former_fault_rate", rate},
                        {"crashes", trial.crashes},
                        {"running", trial.running}});
  });
  return json_object({{"format", kHistoryFormat},
                      {"changes", json_list(history.changes, change_json)},
                      {"trials", trials},
                      {"versions", json_list(history.versions, past_version_json)},
                      {"canary", history.canary},
                      {"canary_worlds", history.canary_worlds},
                      {"held", history.held}});
}

VersionHistory history_from(const Value& json) {
  VersionHistory history;
  for (const Value& past : json.field("versions").as_list()) {
    const std::string hash(past.field("version").as_string());
    if (!is_hash(hash)) continue;
    const std::uint64_t since = past.field("live_since").to_unsigned().value_or(0);
    history.versions.push_back({hash, since, past.field("rolled_back").is_true(),
                                past.field("first_live").to_unsigned().value_or(since)});
  }
  for (const Value& change : json.field("changes").as_list()) history.changes.push_back(change_from(change));
  if (is_hash(json.field("canary").as_string())) history.canary = json.field("canary").as_string();
  for (const Value& world : json.field("canary_worlds").as_list())
    history.canary_worlds.emplace_back(world.as_string());
  history.held = json.field("held").as_string();
  for (const Value& trial : json.field("trials").as_list()) {
    const Value& rate = trial.field("former_fault_rate");
    if (!is_hash(trial.field("version").as_string())) continue;
    history.trials[std::string(trial.field("server").as_string())] = {
        std::string(trial.field("version").as_string()),
        rate.is_number() ? std::optional(rate.to_double()) : std::nullopt,
        trial.field("crashes").to_unsigned().value_or(0), trial.field("running").is_true()};
  }
  return history;
}

}  // namespace brainyard
