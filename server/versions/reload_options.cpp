#include "server/versions/reload_options.hpp"

namespace brainyard {

void ReloadOptions::declare(Settings& settings) {
  settings.section("Reload");
  settings.choice("reload", {"watch", "poll", "manual"},
                  "Load changed files on file events and polls, on polls alone, or only on request", mode);
  settings.number("reload-quiet", "SECONDS", "How long files must stay unchanged before they are read", quiet,
                  0, 3600);
  settings.number("reload-poll", "SECONDS", "How often to look for changes that sent no event", poll, 0.01,
                  86400);
  settings.texts("canary", "WORLD", "Give new versions only to these worlds until promoted; * is any text",
                 canary_worlds);
  settings.count("keep-versions", "The versions kept for rollback", kept_versions, 2, 10000);
  settings.number("rollback-window", "SECONDS", "How long a new version is on trial; 0 is not at all",
                  rollback_window);
  settings.count("rollback-faults", "The fewest faults that can cause a rollback", rollback_faults, 1);
  settings.number("rollback-rate", "RATE",
                  "Faults for each agent run, above twice the old version's, that do", rollback_rate);
  settings.count("rollback-crashes", "The deaths of the server that do", rollback_crashes, 1);
}

}  // namespace brainyard
