#include "server/storage/redis/cluster_member.hpp"

#include <ctime>
#include <random>

#include "server/storage/redis/cluster_version_files.hpp"
#include "server/storage/redis/redis_caller.hpp"

namespace brainyard {
namespace {

constexpr double kRenewalsInALease = 8;
constexpr double kRetriesInALease = 40;

// Unlike the steady clock, this one counts the time for which the machine was suspended.
Lease::Time time_since_boot() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

LeaseTerms lease_terms(const ClusterOptions& options) {
  std::random_device chance;
  return {std::chrono::ceil<std::chrono::milliseconds>(duration_of(options.lease)),
          fmt::format("{:08x}{:08x}{:08x}", chance(), chance(), chance()), time_since_boot};
}

// What other servers send games to in `moved`. Empty if it is not known.
std::string address_for_games(const Address& listening, const Address& advertised, const TlsContext& tls) {
  if (advertised.host.empty() && (listening.host == "0.0.0.0" || listening.host == "::")) return "";
  const Address& address = advertised.host.empty() ? listening : advertised;
  if (tls && !certificate_names(tls, address.host)) {
    log_warn(
        "the certificate does not name {}, so a game that `moved` sends here must check it against the name "
        "that it first connected to; older client libraries do not (see --advertise)",
        address.host);
  }
  return to_string(address);
}

}  // namespace

ClusterMember::ClusterMember(const std::string& url, ClusterOptions options, double expiry)
    : options_(std::move(options)),
      expiry_(expiry),
      script_(make_redis_caller(parse_redis_url(url), options_)),
      store_(std::make_shared<ClusterStore>(*script_, lease_terms(options_), options_.part_bytes)) {}

ClusterMember::~ClusterMember() {
  keeper_.stop();
  try {
    store_->leave();
  } catch (const std::exception& error) {
    log_warn("the lease is left to run out: {}", error.what());
  }
}

std::unique_ptr<VersionFiles> ClusterMember::version_files() const {
  return make_cluster_version_files(*script_, expiry_);
}

void ClusterMember::join(const Address& listening, const TlsContext& tls) {
  address_ = address_for_games(listening, options_.advertise, tls);
  const std::chrono::milliseconds wait = store_->keep_lease(address_);
  plan_renewal(duration_of(options_.lease / kRenewalsInALease));
  if (wait.count() == 0) return;
  log_info("waiting {:.1f} s, until any lease that a new or restarted Redis has forgotten has run out",
           seconds_in(wait));
  options_.wait(wait + std::chrono::milliseconds(1));
}

void ClusterMember::plan_renewal(Duration wait) {
  keeper_.set(SteadyClock::now() + wait, [this](Alarm) {
    try {
      store_->keep_lease(address_);
      plan_renewal(duration_of(options_.lease / kRenewalsInALease));
    } catch (const std::exception& error) {
      failure_log_.write(LogLevel::kWarn, fmt::format("the lease cannot be renewed: {}", error.what()));
      plan_renewal(duration_of(options_.lease / kRetriesInALease));
    }
  });
}

}  // namespace brainyard
