#include "server/recording/record_options.hpp"

#include "base/settings/settings.hpp"

namespace brainyard {

void RecordOptions::declare(Settings& settings) {
  constexpr std::uint64_t kMostBytes = 1ULL << 56;
  settings.section("Recording");
  settings.text("record", "DIR", "Record every tick there, for 'brainyard replay'", folder);
  settings.texts("record-world", "WORLD", "Record only these worlds; * is any text", worlds);
  settings.count("record-file-ticks", "A world starts a new file after this many ticks", file_ticks, 1);
  settings.bytes("record-file-bytes", "Or once they take this much, before compression", file_bytes, 1,
                 kMostBytes);
  settings.number("record-flush", "SECONDS", "How long a tick may wait to be written", flush_seconds, 0.001,
                  3600);
  settings.bytes("max-record-bytes", "All recordings together; then the oldest are deleted", total_bytes,
                 16 << 10, kMostBytes);
  settings.bytes("max-record-queue-bytes", "What waits to be written; then recordings get gaps", queued_bytes,
                 1024, kMostBytes);
  settings.after_parsing([this, &settings] {
    if (folder.empty() && settings.given_as_flag("record-world"))
      throw UsageError("--record-world needs --record DIR");
  });
}

}  // namespace brainyard
