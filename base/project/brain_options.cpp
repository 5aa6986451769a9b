#include "base/project/brain_options.hpp"

#include <algorithm>

namespace brainyard {
namespace {

constexpr std::uint64_t kMostThreads = 256;

void declare_engine_limits(Settings& settings, Limits& limits) {
  for (const LimitInfo& limit : kLimitTable) {
    const auto declare = limit.name.ends_with("_bytes") ? &Settings::bytes : &Settings::count;
    (settings.*declare)(flag_of(limit), limit.help, limits.*limit.member, limit.least, limit.most);
  }
}

}  // namespace

std::string flag_of(const LimitInfo& limit) {
  std::string flag = "max-" + std::string(limit.name);
  std::replace(flag.begin(), flag.end(), '_', '-');
  return flag;
}

void BrainOptions::declare(Settings& settings, std::size_t default_threads) {
  load.workers = std::min<std::size_t>(default_threads, kMostThreads);
  settings.section("Brains");
  settings.text("trees", "DIR", "The folder of tree files", folders.trees);
  settings.text("scripts", "DIR", "The folder of Lua scripts; the default one may be absent",
                folders.scripts);
  settings.count("threads", "Worker threads", load.workers, 1, kMostThreads);
  settings.add(
      {"unknown-leaves", "error|command", "Refuse leaves that nothing defines, or send them to the game",
       load.unknown_leaves == UnknownLeaves::kError ? "error" : "command", "", [this](std::string_view text) {
         if (text != "error" && text != "command") throw UsageError("expected error or command");
         load.unknown_leaves = text == "error" ? UnknownLeaves::kError : UnknownLeaves::kCommand;
       }});
  settings.section("Limits");
  settings.count("max-files", "The files and folders under --trees and --scripts", folders.most_entries, 1);
  declare_engine_limits(settings, load.limits);
  settings.section("Options");
  settings.after_parsing([this, &settings] { folders.scripts_required = settings.given("scripts"); });
}

}  // namespace brainyard
