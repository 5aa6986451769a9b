// An agent's faults, logs, step budget and random stream.
#include "core/engine/agent.hpp"

#include <fmt/core.h>

#include "core/engine/blackboard.hpp"
#include "core/engine/random.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

std::string placed(const Program& program, const Node& node, std::string_view text) {
  return fmt::format("tree {}, node {} ({}): {:.2000}", program.name, to_text(node.id), node.name, text);
}

}  // namespace

double Agent::random() const {
  auto stream = static_cast<std::uint64_t>((*this)[kRandomStream]);
  const double drawn = next_random(stream);
  (*this)[kRandomStream] = static_cast<std::int64_t>(stream);
  return drawn;
}

void Agent::report(ErrorCode code, std::string_view cause) const {
  list_fault(code, cause);
  charge(price::kFault);
  if (code == ErrorCode::kBudgetExceeded) run_.mark_runaway(row_);
}

void Agent::list_fault(ErrorCode code, std::string_view cause) const {
  // It would be reported again on every tick that the agent slept through.
  stay_awake();
  TickReport& report = run_.report;
  ++report.faults;
  const bool listed = report.errors.size() < run_.limits.reply_errors;
  add_error(report, run_.limits, {code, id(), listed ? placed(run_.program, node_, cause) : std::string()});
  if (!listed) return;
  TickError& error = report.errors.back();
  error.node = &node_;
  for (std::uint32_t scope = node_.scope; scope != kNoScope; scope = run_.program.scopes[scope].parent) {
    for (const Scope::Local& local : run_.program.scopes[scope].locals)
      error.scoped.push_back((*this)[local.cell]);
  }
}

Next Agent::fault(std::string_view cause) const {
  report(ErrorCode::kScriptError, cause);
  return give_up();
}

bool Agent::may_log() const {
  if (run_.report.log.size() < run_.limits.tick_log_lines) return true;
  ++run_.report.log_lines_left_out;
  return false;
}

void Agent::log(LogLevel level, std::string_view text) const {
  if (may_log()) run_.report.log.push_back({level, id(), placed(run_.program, node_, text)});
}

bool Agent::spend(std::uint64_t work) const {
  if (run_.charge(row_, work)) return true;
  list_fault(ErrorCode::kBudgetExceeded, run_.describe_spent_budget(row_));
  return false;
}

bool Agent::replace_bytes(std::uint64_t before, std::uint64_t after, std::string_view what) const {
  if (run_.replace_bytes(before, after)) return true;
  report(ErrorCode::kLimit, no_room_for(what, run_.limits));
  return false;
}

bool Agent::pay_for_mail(std::string_view name, const Value& value) const {
  const std::uint64_t bytes = sizeof(Mail::SentEvent) + name.size() + value.footprint();
  if (!spend(price::kMail + price::of(value)) || !replace_bytes(0, bytes, "what agents send each other"))
    return false;
  run_.mail.bytes += bytes;
  return true;
}

Next Agent::halt(bool clean_up) const {
  if (!run_.workspace.halted.has(row_)) {
    const bool listed = run_.report.errors.size() < run_.limits.reply_errors;
    list_fault(ErrorCode::kBudgetExceeded, listed ? run_.describe_spent_budget(row_) : std::string());
    run_.begin_halt(row_);
  }
  // An abort that some ancestor asked for must no longer stop there.
  for (const Node* node = &node_; node && node->flow != Flow::kBackground; node = node->parent) {
    std::int64_t& strand = (*this)[node->strand];
    if (strand == cursor::kAbortAsked) strand = cursor::kIdle;
  }
  return run_.unwind(row_, &node_, !clean_up);
}

Group* Agent::group() const {
  const AgentExtras* extras = run_.chunk.find_extras(row_);
  return extras ? extras->group : nullptr;
}

}  // namespace brainyard
