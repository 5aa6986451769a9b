#include "core/lua/site.hpp"

#include <algorithm>

#include "core/engine/agent.hpp"
#include "core/value/prefetch.hpp"

namespace brainyard::lua {
namespace {

constexpr std::size_t kLongestLikelyName = 64;

Value list_of_names(const std::vector<std::string>& names) {
  std::vector<Value> items;
  items.reserve(names.size());
  for (const std::string& name : names) items.push_back(Value::string(name));
  return Value::list(std::move(items));
}

std::vector<MapEntry> description_of(const NodeSource& source) {
  return {{Value::string("name"), Value::string(source.name)},
          {Value::string("id"), source.id},
          {Value::string("args"), source.args.is_null() ? Value::map({}) : source.args},
          {Value::string("input"), list_of_names(source.input)},
          {Value::string("output"), list_of_names(source.output)}};
}

NodeCells claim_cells(const Scripts& scripts, const Definition& definition, NodeBuilder& builder) {
  NodeCells cells;
  cells.memory = builder.value("memory");
  if (!builder.source().children.empty()) {
    cells.child = builder.word("child", Unit::kChild);
    cells.chosen_child = builder.word("chosen child");
  }
  if (definition.form == Definition::Form::kWatcher) cells.kept = builder.lasting_value("last seen");
  if (definition.form == Definition::Form::kModule && scripts.has_inner_variables) {
    cells.kept = builder.lasting_value("inner variables");
    cells.interrupts = {interrupt_count(builder), builder.lasting_word("interrupts when kept")};
  }
  for (const Definition& other : scripts.definitions) {
    if (other.form != Definition::Form::kWatcher) continue;
    cells.notices.push_back({other.watched_key, builder.shared_word(other.spec.name)});
  }
  return cells;
}

bool is_scoped(const Program& program, const Node& node) {
  for (std::uint32_t at = node.scope; at != kNoScope; at = program.scopes[at].parent) {
    if (!program.scopes[at].locals.empty() || program.scopes[at].added) return true;
  }
  return false;
}

// Puts a scope's columns, and those of the scopes around it, in place of the agent's own.
void overlay_scope(std::vector<const Value*>& columns, std::uint32_t index, const ChunkRun& run) {
  if (index == kNoScope) return;
  const Scope& scope = run.program.scopes[index];
  if (scope.added) {
    std::fill(columns.begin(), columns.end(), ValueColumns::nulls());
  } else {
    overlay_scope(columns, scope.parent, run);
  }
  for (const Scope::Local& local : scope.locals) columns[local.slot] = run.chunk.cells[local.cell.index];
}

const Value* column_of(const Variable& variable, const Chunk& chunk) {
  if (variable.place == Variable::Place::kAgent) return chunk.vars[variable.slot];
  return variable.place == Variable::Place::kLocal ? chunk.cells[variable.index] : ValueColumns::nulls();
}

void show_entities(Frame& frame, const Entities& entities) {
  frame.entity_columns = entities.columns_by_slot();
  frame.entity_shortcuts = entities.shortcuts().entries;
  frame.entity_shift = static_cast<std::int32_t>(entities.shortcuts().shift);
}

}  // namespace

WordCell interrupt_count(NodeBuilder& builder) { return builder.shared_word("interrupts seen by scripts"); }

Site::Site(Scripts& scripts, const Definition& definition, NodeBuilder& builder)
    : scripts_(scripts),
      node_(builder.node()),
      number_(++scripts.site_count),
      scoped_(is_scoped(builder.program(), node_)),
      definition_(definition),
      cells_(claim_cells(scripts, definition, builder)) {
  const NodeSource& source = builder.source();
  for (const ComputedArg& arg : source.computed_args) {
    numbers_.emplace_back(builder, arg);
    cells_.arguments.push_back({Value::string(arg.name).as_key(), builder.value("argument " + arg.name)});
  }
  std::vector<MapEntry> description = description_of(source);
  description.push_back({Value::string("computes_args"), Value::boolean(computes_args())});
  std::vector<Value> children;
  children.reserve(source.children.size());
  for (const NodeSource& child : source.children) children.push_back(Value::map(description_of(child)));
  description.push_back({Value::string("children"), Value::list(std::move(children))});
  description.push_back({Value::string("tree"), Value::string(builder.program().name)});
  description.push_back({Value::string("definition"), Value::integer(definition.number)});
  description_ = Value::map(std::move(description));

  for (const MapEntry& arg : source.args.as_map()) {
    const std::string_view text = arg.value.as_string();
    if (text.empty() || text.size() > kLongestLikelyName || !arg.value.is_sendable()) continue;
    builder.word_for(text);  // As in bb:emit(args.action).
    if (scripts.key_arguments.contains(arg.key.as_string())) builder.expect_key(text);
  }
}

bool Site::work_out_args(const Agent& agent) const {
  for (std::size_t at = 0; at < numbers_.size(); ++at) {
    const ValueCell cell = cells_.arguments[at].cell;
    if (!agent[cell].is_null()) continue;
    std::optional<Value> number = numbers_[at].work_out(agent);
    if (!number || !agent.store(cell, std::move(*number))) return false;
  }
  return true;
}

Site::Results Site::call(Phase phase, std::span<const Row> rows, ChunkRun& run, Outcome child_outcome) const {
  if (rows.empty()) return {nullptr, false, 0};
  Vm& vm = *scripts_.vms.at(run.workspace.index);
  Frame& frame = vm.frame;
  frame.vars = run.chunk.vars.table();
  if (scoped_) {
    vm.scoped_vars.assign(frame.vars, frame.vars + run.world.library->keys.size());
    overlay_scope(vm.scoped_vars, node_.scope, run);
    frame.vars = vm.scoped_vars.data();
  }
  for (std::size_t input = 0; input < std::min(node_.inputs.size(), Frame::kInputs); ++input) {
    const Value* column = frame.inputs[input] = column_of(node_.inputs[input], run.chunk);
    if (!column[rows.front()].is_boxed()) continue;
    for (const Row row : rows) prefetch_contents(column[row]);
  }
  if (!node_.outputs.empty()) {
    const Value* column = column_of(node_.outputs.front(), run.chunk);
    for (const Row row : rows) __builtin_prefetch(column + row);
  }
  show_entities(frame, run.world.entities);
  frame.rows = rows.data();
  frame.count = static_cast<std::int32_t>(rows.size());
  frame.commands_sent = run.workspace.commands_sent.data();
  frame.now = seconds_from_micros(run.now);
  frame.tick = static_cast<double>(run.world.tick);
  frame.child_outcome = static_cast<std::int32_t>(child_outcome);
  vm.run = &run;
  vm.node = &node_;
  vm.cells = &cells_;
  vm.scoped = scoped_;
  vm.made_request = false;

  // An error ends the loop in Lua, which is then entered again at the next agent.
  for (frame.next = 0; frame.next < frame.count && !run.must_pause();) {
    const std::int32_t first = frame.next;
    const std::optional<Failure> failure =
        vm.call_task(definition_, description_, {static_cast<double>(number_), static_cast<double>(phase)});
    vm.list_staged_commands();
    if (!failure) break;
    frame.next = std::max(frame.next, first + 1);
    frame.outcomes[frame.next - 1] = Outcome::kFaulted;
    report(*failure, rows[frame.next - 1], run, vm);
  }
  return {frame.outcomes, vm.made_request, static_cast<std::size_t>(frame.next)};
}

void Site::report(const Failure& failure, Row row, ChunkRun& run, const Vm& vm) const {
  const std::string& place = failure.place.empty() ? definition_.place : failure.place;
  if (failure.stop != Stop::kRefused) {
    const ErrorCode code = failure.stop == Stop::kNone ? ErrorCode::kScriptError : ErrorCode::kBudgetExceeded;
    Agent(run, node_, row).report(code, place + ": " + failure.cause);
  } else if (vm.refusal_is_listed) {
    run.report.errors.back().message += ", at " + place;
  }
}

}  // namespace brainyard::lua
