#include "server/worlds/host_options.hpp"

namespace brainyard {

void HostOptions::declare(Settings& settings) {
  constexpr std::uint64_t kVast = 1ULL << 48;
  settings.section("Limits");
  settings.bytes("max-frame-bytes", "One message", frame_bytes, 256, 1 << 30);
  settings.count("max-agents", "Agents, in all worlds together", agents, 1, kVast);
  settings.count("max-worlds", "Worlds", worlds, 1, kVast);
  settings.bytes("max-memory-bytes",
                 "What all worlds store; for a server, half of its cgroup's or rlimit's memory", memory_bytes,
                 1, kNoLimit);
  settings.find("max-memory-bytes")->default_text.clear();
  settings.count("max-kept-replies", "One world's unacknowledged replies", kept_replies, 1, kVast);
  settings.bytes("max-kept-bytes", "Their size", kept_bytes, 1, kVast);
  settings.bytes("max-export-bytes", "The brains in one export", export_bytes, 1, kVast);
  settings.bytes("max-update-bytes", "The updates that wait for one free-running tick", update_bytes, 1,
                 1 << 30);
  settings.count("max-queued-requests", "One connection's requests in hand; then it is not read",
                 queued_requests, 1, kVast);
  settings.bytes("max-queued-bytes", "Their size, likewise", queued_bytes, 1, kVast);
  settings.bytes("max-unsent-bytes", "One connection's unsent replies, likewise", unsent_bytes, 1, kVast);
  settings.number("max-log-rate", "LINES", "The lines that brains may log in a second", brain_log_rate, 1);
  settings.section("Options");
}

}  // namespace brainyard
