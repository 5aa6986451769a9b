// A server's place in a cluster: its connections to Redis, and the thread that keeps its lease.
#pragma once

#include "base/log/log.hpp"
#include "base/net/tls.hpp"
#include "base/threads/alarm_clock.hpp"
#include "server/storage/redis/cluster_options.hpp"
#include "server/storage/redis/cluster_store.hpp"
#include "server/storage/version_files.hpp"

namespace brainyard {

class ClusterMember {
 public:
  // Throws UsageError.
  ClusterMember(const std::string& url, ClusterOptions options, double expiry);
  // Gives the lease back, so no world may still be in memory.
  ~ClusterMember();

  // Gets the first lease, or throws, and waits until Redis gives out worlds.
  // `tls` is the game port's, or null.
  void join(const Address& listening, const TlsContext& tls = nullptr);

  const std::shared_ptr<ClusterStore>& store() const { return store_; }
  std::unique_ptr<VersionFiles> version_files() const;

 private:
  void plan_renewal(Duration wait);

  const ClusterOptions options_;
  const double expiry_;
  const std::unique_ptr<ScriptCaller> script_;
  const std::shared_ptr<ClusterStore> store_;
  std::string address_;
  LimitedLog failure_log_{0.2, 2};
  AlarmClock keeper_;
};

}  // namespace brainyard
