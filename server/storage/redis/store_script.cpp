#include "server/storage/redis/store_script.hpp"

#include <fmt/core.h>

#include "core/embedded_file.hpp"
#include "server/storage/records.hpp"
#include "server/storage/store.hpp"

namespace brainyard {

std::span<const EmbeddedFile> cluster_script_files();

namespace {

std::string explain_refusal(const std::string& command, const std::string& cause) {
  if (cause.starts_with("OOM")) return "Redis is full (OOM): raise its maxmemory, or close worlds";
  const char* const need = command == "INFO" ? ", by which brainyard notices a restart or a failover" : "";
  return fmt::format("Redis refused the command {}{}: {}", command, need, cause);
}

}  // namespace

std::string_view store_script() { return cluster_script_files().front().content; }

ScriptCaller::Answer ScriptCaller::call(const Words& words) {
  Answer answer = run(words);
  if (answer.empty()) throw StoreAway("Redis gave an empty answer");
  if (answer[0] == "refused") throw StoreAway(explain_refusal(answer.at(1), answer.at(2)));
  if (answer[0] == "newer") {
    throw NewerFormat(
        fmt::format("the data in Redis is in format {}, and this brainyard reads only format {}",
                    answer.at(1), answer.at(2)));
  }
  return answer;
}

}  // namespace brainyard
