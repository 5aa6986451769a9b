#include "server/storage/redis/cluster_version_files.hpp"

#include <cmath>

namespace brainyard {
namespace {

constexpr std::string_view kHistoryKey = "versions";
constexpr std::string_view kPackKeyStart = "version:";

class ClusterVersionFiles final : public VersionFiles {
 public:
  // A world whose server vanished may stay for twice the expiry, and its game then needs time to catch up.
  ClusterVersionFiles(ScriptCaller& script, double expiry_seconds)
      : script_(script), lifetime_(std::to_string(std::llround((3 * expiry_seconds + 600) * 1000))) {}

  bool shared() const override { return true; }
  std::string history_name() const override { return "the history of versions in Redis"; }
  std::optional<std::string> read_history() override { return get(kHistoryKey); }
  void write_history(std::string_view bytes) override { script_.call({"put", kHistoryKey, bytes}); }
  std::optional<std::string> read_pack(const std::string& hash) override { return get(key_of(hash)); }
  void write_pack(const std::string& hash, std::string_view bytes) override {
    script_.call({"put", key_of(hash), bytes, lifetime_});
  }

  std::vector<std::string> keep(const std::set<std::string>& hashes, bool /*only*/) override {
    std::vector<std::string> missing;
    // One call for each few, since Redis's Lua takes only so many arguments.
    for (auto next = hashes.begin(); next != hashes.end();) {
      std::vector<std::string> keys;
      while (next != hashes.end() && keys.size() < kKeysInOneCall) keys.push_back(key_of(*next++));
      ScriptCaller::Words words = {"keep", lifetime_};
      words.insert(words.end(), keys.begin(), keys.end());
      const ScriptCaller::Answer answer = script_.call(words);
      for (std::size_t at = 1; at < answer.size(); ++at)
        missing.push_back(answer[at].substr(kPackKeyStart.size()));
    }
    return missing;
  }

 private:
  static constexpr std::size_t kKeysInOneCall = 1000;

  static std::string key_of(const std::string& hash) { return std::string(kPackKeyStart) + hash; }

  std::optional<std::string> get(std::string_view key) {
    ScriptCaller::Answer answer = script_.call({"get", key});
    return answer.size() > 1 ? std::optional(std::move(answer[1])) : std::nullopt;
  }

  ScriptCaller& script_;
  const std::string lifetime_;
};

}  // namespace

std::unique_ptr<VersionFiles> make_cluster_version_files(ScriptCaller& script, double expiry_seconds) {
  return std::make_unique<ClusterVersionFiles>(script, expiry_seconds);
}

}  // namespace brainyard
