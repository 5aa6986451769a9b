// Nodes that tell the game to do something.
#include <algorithm>

#include "core/game/command_arguments.hpp"
#include "core/game/command_nodes.hpp"
#include "core/nodes/argument_sources.hpp"
#include "core/nodes/kit.hpp"
#include "core/nodes/reactive_sequence.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

// A request's arguments are three pointers away from its row. Following them for a whole queue lets the
// misses overlap.
void prefetch_requests(std::span<const Row> rows, const Chunk& chunk) {
  asm volatile("");  // GCC drops a call to a function that does nothing but prefetch.
  for (const Row row : rows) {
    if (const AgentExtras* extras = chunk.find_extras(row)) __builtin_prefetch(extras->requests.data());
  }
  for (const Row row : rows) {
    const AgentExtras* extras = chunk.find_extras(row);
    if (extras && !extras->requests.empty()) __builtin_prefetch(extras->requests.front().arguments.data());
  }
}

enum class Origin : std::uint8_t { kCommandNode, kGameSend, kGameCommand };

// A command node's action and arguments, however its kind writes them.
struct WrittenCommand {
  std::string_view action;
  const GameCommand* declared = nullptr;
  Value params;
  Value settings;  // As a Command node's `bind`, `await`, `timeout` and `restartOnChange`.
};

WrittenCommand written_command(NodeBuilder& builder, Origin origin) {
  const Value& args = builder.source().args;
  const bool named_in_args = origin == Origin::kCommandNode;
  WrittenCommand command{named_in_args ? args.field("action").as_string()
                                       : std::string_view(builder.source().name)};
  if (const GameFile* game = builder.game(); game && game->commands)
    command.declared = game->commands->find(command.action);
  if (named_in_args) return {command.action, command.declared, args.field("params"), args};
  std::vector<MapEntry> params, settings;
  for (const MapEntry& arg : args.as_map())
    (command.declared && is_node_setting(*command.declared, arg.key.as_string()) ? settings : params)
        .push_back(arg);
  return {command.action, command.declared, Value::map(std::move(params)), Value::map(std::move(settings))};
}

// Holds a command's arguments to the game file. Their names were checked at load.
class DeclaredArguments {
 public:
  DeclaredArguments(NodeBuilder& builder, const GameCommand* command) : command_(command) {
    if (!command) return;
    for (const GameField& field : command->args) words_.push_back(builder.word_for(field.name));
  }

  // False after a fault.
  bool accept(Agent agent, std::span<const Argument> arguments) const {
    return !command_ || all_are_right(arguments) || refuse(agent, arguments);
  }
  // Reports nothing.
  bool all_fit(std::span<const ArgumentColumn> columns, std::size_t rows) const {
    for (std::size_t field = 0; field < words_.size(); ++field) {
      const GameType& type = command_->args[field].type;
      const auto column = std::find_if(columns.begin(), columns.end(),
                                       [&](const ArgumentColumn& one) { return one.name == words_[field]; });
      if (column == columns.end() && !type.optional) return false;
      if (column == columns.end()) continue;
      const std::span values(reinterpret_cast<const Value*>(column->bits.data()), rows);
      if (!brainyard::all_fit(values, type) ||
          (!type.optional && std::ranges::any_of(values, &Value::is_null)))
        return false;
    }
    return true;
  }

 private:
  const Value& value_of(std::size_t field, std::span<const Argument> arguments) const {
    for (const Argument& argument : arguments) {
      if (argument.name == words_[field]) return argument.value;
    }
    return Value::null();
  }

  bool all_are_right(std::span<const Argument> arguments) const {
    for (std::size_t field = 0; field < words_.size(); ++field) {
      const Value& value = value_of(field, arguments);
      const GameType& type = command_->args[field].type;
      if (value.is_null() ? !type.optional : !fits(value, type)) return false;
    }
    return true;
  }

  [[gnu::cold]] bool refuse(Agent agent, std::span<const Argument> arguments) const {
    std::vector<NamedValue> named;
    named.reserve(words_.size());
    for (std::size_t field = 0; field < words_.size(); ++field)
      named.push_back({command_->args[field].name, &value_of(field, arguments)});
    agent.report(ErrorCode::kScriptError, find_argument_fault(*command_, named));
    return false;
  }

  const GameCommand* command_;
  std::vector<Word> words_;  // For each declared argument.
};

class SendCommand : public Steps<SendCommand> {
 public:
  SendCommand(NodeBuilder& builder, Origin origin)
      : SendCommand(builder, origin, written_command(builder, origin)) {}

  void run(const Point& point, std::span<const Row> rows, ChunkRun& run) const override {
    if (same_for_all_ && all_may_send(rows, run)) return send_to_all(*point.node, rows, run);
    if (sends_blocks_ && rows.size() > 1 && !run.listener) return send_by_blocks(point, rows, run);
    if (awaits_) prefetch_requests(rows, run.chunk);
    Steps::run(point, rows, run);
  }
  bool cleans_up() const override { return awaits_; }

  Next enter(Agent agent) const {
    if (kept_) {
      if (agent[*kept_] != 0) return agent.end(agent[*kept_] > 0);
      agent.stay_awake();
    }
    const std::vector<Argument>* arguments = gather(agent);
    if (!arguments) return conclude(agent, false);
    return awaits_ ? ask(agent, *arguments) : conclude(agent, agent.emit(action_, *arguments));
  }

  Next resume(Agent agent) const {
    PendingCommand* request = agent.find_request();
    if (!request) return conclude(agent, false);
    const bool answered = request->status != PendingCommand::Status::kWaiting;
    if (answered || (deadline_ && agent.now() >= agent[*deadline_])) {
      const bool succeeded = request->status == PendingCommand::Status::kSucceeded;
      const Value values = request->values;  // Releasing the request clears its own.
      agent.release(*request);
      return conclude(agent, succeeded, values.as_list());
    }
    if (!restarts_) return wait(agent);
    const std::vector<Argument>* arguments = gather(agent);
    const auto same = [](const Argument& a, const Argument& b) {
      return a.name == b.name && a.value == b.value;
    };
    if (arguments && std::equal(arguments->begin(), arguments->end(), request->arguments.begin(),
                                request->arguments.end(), same)) {
      return wait(agent);
    }
    agent.release(*request);
    return arguments ? ask(agent, *arguments) : conclude(agent, false);
  }

  Next abort(Agent agent) const {
    agent.release_requests();
    return agent.aborted();
  }

 private:
  SendCommand(NodeBuilder& builder, Origin origin, const WrittenCommand& command)
      : action_(builder.word_for(command.action)),
        awaits_(origin == Origin::kGameCommand || command.settings.field("await").is_true()),
        restarts_(awaits_ && command.settings.field("restartOnChange").is_true()),
        arguments_(builder, command.params, command.settings.field("bind")),
        timeout_(builder, "timeout", command.settings.field("timeout")),
        declared_(builder, command.declared) {
    can_sleep_ = !restarts_ || builder.watch_reads(builder.node());
    if (origin != Origin::kCommandNode) kept_ = claim_kept_result(builder);
    if (awaits_ && timeout_.given()) deadline_ = builder.word("deadline", Unit::kTime);
    if (!awaits_ && (timeout_.given() || command.settings.field("restartOnChange").is_true())) {
      builder.warn("'timeout' and 'restartOnChange' do nothing without 'await'");
    }
    const bool only_sends = !awaits_ && !kept_ && builder.node().outputs.empty();
    same_for_all_ = only_sends && arguments_.are_constant();
    sends_blocks_ = only_sends && arguments_.make_columns();
    traits = {.repeatable = kept_.has_value(), .writes_outputs = true};
  }

  const std::vector<Argument>* gather(Agent agent) const {
    const std::vector<Argument>* arguments = arguments_.gather(agent);
    return arguments && declared_.accept(agent, *arguments) ? arguments : nullptr;
  }

  static bool all_may_send(std::span<const Row> rows, const ChunkRun& run) {
    return !run.program.counts_commands || std::all_of(rows.begin(), rows.end(), [&run](Row row) {
      return run.workspace.commands_sent[row] < run.free_commands;
    });
  }

  // The first agent's command is checked, and the others share its arguments.
  void send_to_all(const Node& node, std::span<const Row> rows, ChunkRun& run) const {
    auto& commands = run.batch.commands;
    const std::size_t first = commands.size();
    for (; !rows.empty() && commands.size() == first; rows = rows.subspan(1)) {
      run.queues.push(enter(Agent(run, node, rows.front())), rows.front());
    }
    if (rows.empty()) return;
    run.count_free_commands(rows);
    run.append_commands(rows, commands[first].detail, 0, [action = action_](std::size_t) { return action; });
    run.queues.push(node.on_success, rows);
  }

  void send_by_blocks(const Point& point, std::span<const Row> rows, ChunkRun& run) const {
    std::array<ArgumentColumn, ArgumentSources::kMostColumns> room;
    for (std::size_t first = 0; first < rows.size(); first += kBlockRows) {
      const std::span<const Row> block = rows.subspan(first, std::min(kBlockRows, rows.size() - first));
      const std::span<const ArgumentColumn> columns = arguments_.gather_block(*point.node, block, run, room);
      if (declared_.all_fit(columns, block.size()) && emit_for_block(run, block, action_, columns)) {
        run.queues.push(point.node->on_success, block);
      } else {
        Steps::run(point, block, run);
      }
    }
  }

  Next ask(Agent agent, std::span<const Argument> arguments) const {
    if (deadline_) {
      const std::optional<Micros> span = timeout_.span(agent);
      if (!span) return conclude(agent, false);
      agent[*deadline_] = agent.now() + *span;
    }
    return agent.request(action_, arguments) ? wait(agent) : conclude(agent, false);
  }

  Next wait(Agent agent) const {
    if (deadline_) agent.wake_at(agent[*deadline_]);
    return can_sleep_ ? agent.waiting() : agent.running();
  }

  Next conclude(Agent agent, bool succeeded, std::span<const Value> outputs = {}) const {
    succeeded &= agent.write_outputs(outputs);
    if (kept_) agent[*kept_] = succeeded ? 1 : -1;
    return agent.end(succeeded);
  }

  Word action_;
  bool awaits_;
  bool restarts_;
  bool can_sleep_ = false;
  bool sends_blocks_ = false;
  bool same_for_all_ = false;
  std::optional<WordCell> deadline_;
  std::optional<WordCell> kept_;
  ArgumentSources arguments_;
  NumberArg timeout_;
  DeclaredArguments declared_;
};

}  // namespace

void add_command_nodes(std::vector<NodeKind>& kinds) {
  using enum ArgType;
  declare<SendCommand>(
      kinds, Category::kAction, "Command",
      "Sends the game a command, and succeeds at once. With `await` it runs until the game's result "
      "comes, and ends as that says. Each input that is set is an argument, under its variable's name.",
      Origin::kCommandNode)
      .arg("action", kString, "The command's name.")
      .required()
      .names(Named::kAction)
      .subject()
      .arg("params", kJson, "Constant arguments, by name.")
      .arg("bind", kJson, "More arguments: each name, and the expression that gives its value.")
      .arg("await", kBool, "Wait for the result. An abort cancels the command.")
      .arg("timeout", kFloat, "Seconds after which an unanswered command is cancelled, and the node fails.")
      .arg("restartOnChange", kBool, "Cancel and send again when the arguments change.")
      .input({"arguments..."})
      .output({"values..."}, {Holds::kCommandResult})
      .role(Role::kCommand)
      .outcomes([](const LintedNode& node) {
        return node.source.args.field("await").is_true() ? Outcomes{} : outcomes::succeeds_at_once(node);
      });
  declare<SendCommand>(kinds, Category::kAction, "GameCommand", "", Origin::kGameCommand)
      .hidden()
      .role(Role::kGameCommand)
      .input({"arguments..."})
      .output({"values..."}, {Holds::kCommandResult});
  declare<SendCommand>(kinds, Category::kAction, "GameSend", "", Origin::kGameSend)
      .hidden()
      .role(Role::kGameSend)
      .outcomes(outcomes::succeeds_at_once)
      .input({"arguments..."})
      .output({"values..."});
}

}  // namespace brainyard
