// One entry of the history: a push, a promotion or a rollback, with who asked for it and why.
#pragma once

#include <cstdint>
#include <string>

#include "core/value/value.hpp"

namespace brainyard {

// Each is empty where it is not known.
struct ChangeCause {
  std::string via;   // "start", "files", "signal", "admin", "console" or "trial".
  std::string user;  // The name of the token.
  std::string peer;
  std::string commit;
  std::string note;
};

struct ChangeRecord {
  std::uint64_t time = 0;  // Unix time.
  std::string action;      // "push", "canary", "promote", "rollback", or "note" if nothing changed.
  std::string version;
  std::string before;  // The version that it replaced.
  ChangeCause cause;
};

// The same JSON is stored and answered.
Value change_json(const ChangeRecord& change);
ChangeRecord change_from(const Value& json);

}  // namespace brainyard
