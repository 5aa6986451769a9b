// One server's side of a store in Redis. It has one lease, which covers every world that it takes, so a
// renewal is one call however many worlds there are.
#pragma once

#include <array>
#include <mutex>

#include "server/storage/redis/store_script.hpp"
#include "server/storage/store.hpp"

namespace brainyard {

struct LeaseTerms {
  std::chrono::milliseconds length{};
  std::string server;  // No other process may ever have this name.
  Lease::Clock clock;
};

class ClusterStore final : public SharedStore {
 public:
  // A checkpoint of more than `part_bytes` goes in several calls.
  ClusterStore(ScriptCaller& script, LeaseTerms terms, std::size_t part_bytes)
      : script_(script), terms_(std::move(terms)), part_bytes_(part_bytes) {}

  // One thread calls these two. Both wait, and throw.
  // Renews the lease, or gets a new one if it has run out. `address` is where games can reach this server.
  // Gives the time that is left until Redis gives out worlds.
  std::chrono::milliseconds keep_lease(const std::string& address);
  // Frees whatever is still held.
  void leave();

  Taken take(const std::string& key) override;
  void release(const std::string& key) override;
  std::optional<std::string> read(const std::string& key, RecordName name) override;
  void write(const std::string& key, RecordName name, std::string_view bytes) override;
  void remove(const std::string& key) override;
  void retire_epoch(std::uint64_t epoch) override;
  Swept sweep(double expiry_seconds) override;
  bool has_lease() const override;
  std::uint64_t leases_lost() const override { return leases_lost_; }

 private:
  // Calls for the worlds of one lane take turns, and are numbered. store.lua says why.
  struct Lane {
    std::mutex turn;
    std::uint64_t sent = 0;
    std::atomic<std::uint64_t> seen_done = 0;
  };

  struct Tenure {
    Tenure(std::string name, const Lease::Clock& clock, Lease::Time until)
        : id(std::move(name)), lease(clock, until) {}

    const std::string id;
    Lease lease;
    std::array<Lane, 32> lanes;
    std::atomic<bool> over = false;
  };

  std::shared_ptr<Tenure> tenure() const;
  std::shared_ptr<Tenure> living_tenure() const;
  Lease::Time end_of_lease_asked_now() const;
  std::chrono::milliseconds join(const std::string& address, const std::string& former_id);
  std::chrono::milliseconds renew(Tenure& tenure);
  ScriptCaller::Answer call_fenced(Tenure& tenure, std::string_view operation, const std::string& key,
                                   const ScriptCaller::Words& rest = {});
  std::string read_parts(Tenure& tenure, const std::string& key, RecordName name);
  void write_parts(Tenure& tenure, const std::string& key, RecordName name, std::string_view bytes);
  void check(Tenure& tenure, const ScriptCaller::Answer& answer);
  void lose(Tenure& tenure, std::string_view cause);

  ScriptCaller& script_;
  const LeaseTerms terms_;
  const std::size_t part_bytes_;
  const std::string length_text_ = std::to_string(terms_.length.count());
  std::uint64_t joins_ = 0;
  std::atomic<std::uint64_t> leases_lost_ = 0;

  mutable std::mutex mutex_;
  std::shared_ptr<Tenure> tenure_;
};

}  // namespace brainyard
