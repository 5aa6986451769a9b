#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/files/files.hpp"
#include "base/settings/program_version.hpp"
#include "base/text/metrics_page.hpp"
#include "server/admin/routes.hpp"
#include "server/net/port.hpp"
#include "server/recording/recorder.hpp"
#include "server/storage/world_archive.hpp"
#include "server/versions/releases.hpp"
#include "server/worlds/world_host.hpp"

namespace brainyard {
namespace {

// No label holds a user's text: world and tree names have no bound, and series must.
void add_tick_metrics(MetricsPage& page, const CountTotals& totals) {
  page.family("tick_seconds", "histogram", "The time to run one world's tick and encode its reply.");
  double ticks = 0;
  for (std::size_t bucket = 0; bucket < totals.ticks_by_time.size(); ++bucket) {
    ticks += totals.ticks_by_time[bucket];
    const std::string bound =
        bucket < std::size(kTickBuckets) ? fmt::format("{}", kTickBuckets[bucket]) : "+Inf";
    page.sample(fmt::format("_bucket{{le=\"{}\"}}", bound), ticks);
  }
  page.sample("_sum", totals[Count::kTickNanoseconds] / 1e9);
  page.sample("_count", ticks);
  page.counter("ticks_total", "Ticks run.", totals[Count::kTicks]);
  page.counter("inline_ticks_total", "Those that ran on a network thread.", totals[Count::kInlineTicks]);
  page.counter("repeated_ticks_total", "Ticks answered from a kept reply.", totals[Count::kRepeatedTicks]);
  page.counter("missed_ticks_total", "Free-running ticks left out for being late.",
               totals[Count::kLateTicks]);
  page.counter("agent_runs_total", "Times that an agent ran.", totals[Count::kAgentsRun]);
  page.counter("commands_total", "Commands and cancellations.", totals[Count::kCommands]);
  page.counter("faults_total", "Script errors, spent budgets and limits that brains met.",
               totals[Count::kFaults]);
  page.counter("events_dropped_total", "Events dropped from full queues.", totals[Count::kEventsDropped]);
  page.family("undeclared_total", "counter", "What games sent that the game file does not declare.");
  page.sample("kind", "key", totals[Count::kUndeclaredKeys]);
  page.sample("kind", "event", totals[Count::kUndeclaredEvents]);
  page.sample("kind", "row", totals[Count::kUnknownRows]);
  page.family("refused_requests_total", "counter", "Requests answered with an error.");
  for (std::size_t code = 0; code < totals.refusals.size(); ++code) {
    page.sample("code", kRefusalNames[code], totals.refusals[code]);
  }
}

void add_world_metrics(MetricsPage& page, const HostSetup& setup, const HostStatus& status,
                       const CountTotals& totals) {
  const auto agents = static_cast<std::int64_t>(status.agents);
  const std::int64_t awake = std::clamp<std::int64_t>(totals[Count::kAgentsAwake], 0, agents);
  page.gauge("worlds", "Worlds in memory.", status.worlds);
  page.gauge("worlds_limit", "The value of --max-worlds.", setup.options.worlds);
  page.counter("worlds_lost_total", "Worlds dropped after a failure in mid-tick.",
               totals[Count::kWorldsLost]);
  page.gauge("stuck_worlds", "Worlds whose tick has run for --stuck-after seconds.", status.stuck.size());
  page.counter("stuck_ticks_total", "Ticks that ran so long.", status.times_stuck);
  page.gauge("world_memory_bytes", "What all worlds store.", status.memory_bytes);
  page.gauge("world_memory_limit_bytes", "The value of --max-memory-bytes.", setup.options.memory_bytes);
  page.family("agents", "gauge", "Agents, by whether they ran in their world's last tick.");
  page.sample("state", "awake", awake);
  page.sample("state", "asleep", agents - awake);
  page.gauge("agents_limit", "The value of --max-agents.", setup.options.agents);
  page.gauge("workers", "Worker threads.", setup.workers);
  page.gauge("queued_requests", "Requests that wait for their world or are running on a worker.",
             std::max<std::int64_t>(totals[Count::kRequestsQueued], 0));
  page.gauge("queued_tasks", "Worlds and large frames that wait for a worker.", status.waiting_tasks);
  page.gauge("draining", "1 while no new world may start.", status.draining);
}

void add_store_metrics(MetricsPage& page, WorldArchive* archive, const CountTotals& totals) {
  const ArchiveCounts none;
  const ArchiveCounts& counts = archive ? archive->counts() : none;
  page.gauge("stored_worlds", "Worlds in the store, in memory or not; in a cluster, those of all servers.",
             counts.worlds.load());
  page.counter("checkpoints_total", "Checkpoints written and synced.", counts.checkpoints.load());
  page.counter("checkpoint_bytes_total", "Their size.", counts.written_bytes.load());
  page.counter("checkpoint_pause_seconds_total", "Time that worlds stood still to be copied.",
               totals[Count::kCaptureNanoseconds] / 1e9);
  page.gauge("checkpoint_queued_bytes", "Checkpoints not yet written.", counts.queued_bytes.load());
  page.counter("checkpoint_errors_total", "Failures to store or remove a world.", counts.failures.load());
  page.counter("damaged_records_total", "Times that a world's stored records could not all be used.",
               counts.damaged.load());
  page.counter("worlds_expired_total", "Stored worlds that nobody opened in time.", counts.expired.load());
}

void add_cluster_metrics(MetricsPage& page, WorldArchive* archive, const CountTotals& totals) {
  const bool member = archive && archive->shared();
  page.gauge("lease_missing", "1 while a cluster's server has no lease, and so can hold no world.",
             member && !archive->shared()->has_lease());
  page.counter("leases_lost_total", "Leases that ran out, or that ended as Redis had lost data.",
               member ? archive->shared()->leases_lost() : 0);
  page.counter("worlds_taken_total", "Times that this server took a world in the cluster, new ones too.",
               member ? archive->counts().taken.load() : 0);
  page.family("worlds_given_up_total", "counter", "Worlds left to other servers.");
  page.sample("cause", "drain", totals[Count::kWorldsHandedOver]);
  page.sample("cause", "lease", totals[Count::kWorldsLapsed]);
}

void add_record_metrics(MetricsPage& page, const Recorder* recorder) {
  const RecordCounts none;
  const RecordCounts& counts = recorder ? recorder->counts() : none;
  page.counter("record_ticks_total", "Ticks written to recordings.", counts.ticks.load());
  page.counter("record_missed_ticks_total", "Ticks that fell in a recording's gap.",
               counts.missed_ticks.load());
  page.counter("record_written_bytes_total", "Bytes written to recordings.", counts.written_bytes.load());
  page.counter("record_errors_total", "Failures to write a recording.", counts.failures.load());
  page.gauge("record_queued_bytes", "Ticks and checkpoints not yet written to recordings.",
             counts.queued_tick_bytes + counts.queued_checkpoint_bytes);
  page.gauge("record_folder_bytes", "What counts towards --max-record-bytes.",
             recorder ? recorder->bytes_on_disk() : 0);
}

void add_release_metrics(MetricsPage& page, const ReleaseStatus& status) {
  page.family("version_info", "gauge", "The versions of the trees and scripts that worlds are given.");
  page.sample(fmt::format(R"({{role="live",version="{}"}})", status.version()), 1);
  if (!status.history.canary.empty()) {
    page.sample(fmt::format(R"({{role="canary",version="{}"}})", status.history.canary), 1);
  }
  page.family("reloads_total", "counter", "Reloads that changed the version, and those that were refused.");
  page.sample("result", "loaded", status.reloads);
  page.sample("result", "refused", status.refused_reloads);
  page.family("rollbacks_total", "counter", "Rollbacks.");
  page.sample("cause", "request", status.rollbacks - status.automatic_rollbacks);
  page.sample("cause", "faults", status.automatic_rollbacks);
  page.gauge("reload_errors", "Problems that keep the files on disk from running.", status.errors.size());
  page.gauge("loaded_versions", "Versions in memory, old ones that idle worlds still have among them.",
             status.loaded_versions);
  page.gauge("lua_memory_bytes", "The memory of all their Lua VMs.", status.script_bytes);
  page.gauge("load_seconds", "How long the last version took to load.", status.load_seconds);
  page.counter("state_write_errors_total", "Failed writes of versions to the store.", status.failed_writes);
}

void add_network_metrics(MetricsPage& page, const AdminView& view, const CountTotals& totals) {
  const PortCounts game = view.game_port.counts();
  const PortCounts admin = view.admin_port.counts();
  const auto by_port = [&](std::string_view name, std::string_view help, std::uint64_t PortCounts::*count) {
    page.family(name, name.ends_with("_total") ? "counter" : "gauge", help);
    page.sample("port", "game", game.*count);
    page.sample("port", "admin", admin.*count);
  };
  by_port("connections", "Open connections.", &PortCounts::open);
  by_port("connections_accepted_total", "Connections accepted.", &PortCounts::accepted);
  by_port("connections_refused_total", "Connections turned away at the limit.", &PortCounts::turned_away);
  by_port("connections_timed_out_total", "Connections closed at a deadline.", &PortCounts::timed_out);
  by_port("tls_handshake_errors_total", "Failed TLS handshakes.", &PortCounts::failed_handshakes);
  by_port("accept_errors_total", "Failures to accept, as for want of descriptors.",
          &PortCounts::failed_accepts);
  page.counter("received_bytes_total", "Bytes from games.", totals[Count::kBytesReceived]);
  page.counter("sent_bytes_total", "Bytes to games.", totals[Count::kBytesSent]);
  page.gauge("credential_errors", "Token and certificate files that cannot be used.",
             view.credentials.problems());
  if (const TlsContext tls = view.credentials.tls()) {
    page.gauge("tls_expiry_timestamp_seconds", "When the certificate in force expires.", tls_expiry(tls));
  }
}

void add_process_metrics(MetricsPage& page, const AdminView& view) {
  page.family("build_info", "gauge", "The server's own version.");
  page.sample("version", program_version(), 1);
  page.gauge("uptime_seconds", "Time since the server started.",
             seconds_in(SteadyClock::now() - view.started));
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  page.counter("cpu_seconds_total", "Processor time of the whole process.",
               usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
                   (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
  const std::string pages = read_file("/proc/self/statm", 4096).bytes;  // "SIZE RESIDENT ..."
  if (const std::size_t blank = pages.find(' '); blank != std::string::npos) {
    page.gauge("resident_bytes", "Resident memory of the whole process.",
               std::strtod(pages.c_str() + blank, nullptr) * sysconf(_SC_PAGESIZE));
  }
}

}  // namespace

std::string metrics_text(const AdminView& view) {
  MetricsPage page;
  const CountTotals totals = view.host.totals();
  add_tick_metrics(page, totals);
  add_world_metrics(page, view.host.setup(), view.host.status(), totals);
  page.gauge("oldest_unanswered_command_seconds",
             "The game time for which an awaited command has had no result, as of the scrape before.",
             view.host.oldest_unanswered_seconds());
  add_store_metrics(page, view.host.setup().archive, totals);
  add_cluster_metrics(page, view.host.setup().archive, totals);
  add_record_metrics(page, view.recorder);
  add_release_metrics(page, view.releases.status());
  add_network_metrics(page, view, totals);
  add_process_metrics(page, view);
  return std::move(page.text);
}

}  // namespace brainyard
