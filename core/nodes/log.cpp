// Log: a line in the server's log.
#include "core/nodes/kit.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

class Log : public Steps<Log> {
 public:
  explicit Log(NodeBuilder& builder) : message_(builder.arg("message").as_string()) {
    const std::string_view level = builder.arg("level").as_string();
    if (level == "debug") level_ = LogLevel::kDebug;
    if (level == "warn") level_ = LogLevel::kWarn;
    if (level == "error") level_ = LogLevel::kError;
  }

  Next enter(Agent agent) const {
    if (agent.may_log())
      agent.log(level_, agent.input(0).is_null() ? message_ : message_ + " " + to_text(agent.input(0)));
    return agent.end(true);
  }

 private:
  std::string message_;
  LogLevel level_ = LogLevel::kInfo;
};

}  // namespace

void add_log_nodes(std::vector<NodeKind>& kinds) {
  declare<Log>(kinds, Category::kAction, "Log", "Writes a line to the server's log, and succeeds.")
      .arg("message", ArgType::kString, "The text. The input's value follows it.")
      .arg("level", ArgType::kString, "`log`, the default, is the same as `info`.")
      .options({"log", "info", "debug", "warn", "error"})
      .input({"value?"})
      .outcomes(outcomes::succeeds_at_once);
}

}  // namespace brainyard
