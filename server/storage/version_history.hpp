// Which versions have been live, and each push, promotion or rollback, with who asked for it and why.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/value/value.hpp"

namespace brainyard {

// Each is empty where it is not known.
struct ChangeCause {
  std::string via;   // "start", "files", "signal", "admin", "console" or "trial".
  std::string user;  // The name of the token.
  std::string peer;
  std::string commit;
  std::string note;
};

struct ChangeRecord {
  std::uint64_t time = 0;  // Unix time.
  std::string action;      // "push", "canary", "promote", "rollback", or "note" if nothing changed.
  std::string version;
  std::string before;  // The version that it replaced.
  ChangeCause cause;
};

struct PastVersion {
  std::string hash;
  std::uint64_t live_since = 0;  // Unix time, of the last time that it went live.
  bool rolled_back = false;
  std::uint64_t first_live = 0;  // Both times are 0 for a canary that was rolled back.
};

// A version that one server was loading or had on trial.
struct TrialRecord {
  bool operator==(const TrialRecord&) const = default;

  std::string version;  // Empty for none.
  std::optional<double> former_fault_rate;
  std::uint64_t crashes = 0;
  bool running = true;  // A start that finds this set knows that the process did not stop in good order.
};

struct VersionHistory {
  void record(std::string action, std::string version, std::string before, const ChangeCause& cause);
  // Puts the version last, and drops those past `most_versions`.
  void make_live(const std::string& hash, std::size_t most_versions);
  // Lists the canary as rolled back, so that its files can still be compared and restored.
  void keep_withdrawn_canary();

  std::vector<PastVersion> versions;  // Oldest first; the last is live.
  std::string canary;
  std::vector<std::string> canary_worlds;
  std::string held;  // The hash of files that were rolled back, and must not be loaded again by themselves.
  std::vector<ChangeRecord> changes;          // Oldest first.
  std::map<std::string, TrialRecord> trials;  // By server, since a cluster shares its history.
};

// A hash becomes a file name, so it must be nothing else.
bool is_hash(std::string_view text);

constexpr std::uint64_t kHistoryFormat = 1;
Value history_json(const VersionHistory& history);
VersionHistory history_from(const Value& json);
// The same JSON is stored and answered.
Value change_json(const ChangeRecord& change);

}  // namespace brainyard
