#include "server/storage/store_options.hpp"

namespace brainyard {

void StoreOptions::declare(Settings& settings) {
  settings.section("Recovery");
  settings.count("checkpoint-ticks", "A world is stored after this many ticks", checkpoint_ticks, 1);
  settings.number("checkpoint-seconds", "SECONDS", "Or at its first tick after this long",
                  checkpoint_seconds);
  settings.number("state-expiry", "SECONDS", "How long a stored world waits to be opened again", expiry);
  settings.bytes("max-checkpoint-queue-bytes", "Checkpoints not yet written; then new ones are put off",
                 queued_bytes, 1, 1ULL << 48);
}

}  // namespace brainyard
