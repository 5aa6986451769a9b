#include "tests/unit/server/faults/brains.hpp"

#include <fmt/core.h>

#include "core/library/load_library.hpp"
#include "proto/codec.hpp"
#include "tests/support/game.hpp"

namespace brainyard::faults {

Brains::Brains() {
  for (const char* action : {"shout", "sing", "snarl"}) {
    const std::string tree = test::tree_file(fmt::format(
        "Sequence[Random{{min: 0, max: 1000}}(-> roll), Calculate{{value: 'sum + roll + gift'}}(-> sum), "
        "{}(sum), Wait{{time: 0.1, random: 0.2}}, Timeout{{time: 0.2}}[hunt!(roll)]]",
        action));
    const auto& library = libraries_.emplace_back(test::library_of({{"t.json", tree}}, {.workers = 2}));
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed)
      runs_.push_back({version_of(*library), seed, World(library, seed)});
  }
}

std::string Brains::changes(TickNumber tick) {
  const std::string spawn =
      tick > 3 ? "" : fmt::format(R"({{"agent":{},"tree":"t","vars":{{"sum":0,"gift":0}}}})", tick);
  return fmt::format(R"("time":{},"spawn":[{}],"set":[{{"agent":1,"vars":{{"gift":{}}}}}])",
                     static_cast<double>(tick) / 10, spawn, tick * tick);
}

const std::string& Brains::reply(std::string_view version, std::uint64_t seed, TickNumber tick) {
  Run& run = *std::find_if(runs_.begin(), runs_.end(),
                           [&](const Run& one) { return one.version == version && one.seed == seed; });
  while (run.replies.size() < tick) {
    const TickNumber next = run.replies.size() + 1;
    const std::string line = fmt::format(R"({{"op":"tick","world":"w","tick":{},{}}})", next, changes(next));
    Request request;
    if (const auto refusal = decode_request(Encoding::kJson, line, {}, request))
      throw std::invalid_argument(refusal->message);
    TickOutput output;
    run.world.tick(request.changes, output, workspace_);
    encode_commands(Encoding::kJson, {{}, "w", output}, {}, run.replies.emplace_back());
  }
  return run.replies[tick - 1];
}

}  // namespace brainyard::faults
