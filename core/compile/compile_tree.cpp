#include "core/compile/compile_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/compile/node_hash.hpp"
#include "core/compile/wiring.hpp"
#include "core/engine/library.hpp"
#include "core/game/game_file.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

bool holds_script(const NodeSource& source) {
  return source.spec->scripted || std::any_of(source.children.begin(), source.children.end(), holds_script);
}

void add_events_of(const NodeSource& source, Program& program) {
  const NodeSpec& spec = *source.spec;
  EventNames& events = spec.role == Role::kListen ? program.events_read : program.events_taken;
  for (const ArgSpec& arg : spec.args) {
    const Value& name = source.args.field(arg.name);
    if (arg.names == Named::kEvent && name.is_string()) events.names.intern(name.as_string());
  }
  if (!spec.scripted) return;
  const ScriptEvents script = spec.script_events.value_or(ScriptEvents{.takes_any = true});
  for (const std::string& name : script.taken) program.events_taken.names.intern(name);
  program.events_taken.all |= script.takes_any;
  program.events_read.all |= script.wakes_on_any;
}

class TreeCompiler final : NodeBuilder, VariableBinder {
 public:
  explicit TreeCompiler(CompileContext& context) : context_(context) {}

  std::unique_ptr<Program> compile(const TreeSource& tree) {
    program_->name = tree.name;
    program_->rules = context_.rules;
    if (context_.rules >= 2) program_->paused_at = shared_word("paused at", Unit::kTime, kNotYet);
    sources_ = all_nodes_of(tree.root);
    for (const NodeSource& watcher : context_.watchers) sources_.push_back(&watcher);
    program_->nodes.resize(sources_.size());
    reads_.resize(program_->nodes.size());
    rouses_.resize(program_->nodes.size());
    build(tree.root, {.first_word = kEngineWords});
    for (const NodeSource& watcher : context_.watchers) build(watcher, {.first_word = kEngineWords});
    if (!failed_) finish();
    return std::move(program_);
  }

 private:
  struct Reads {
    std::vector<Slot> slots;
    bool random = false;  // Or the time: either way, it may be different at every tick.
    bool space = false;
    bool members = false;
    bool entities = false;
  };
  // What a node takes from those above it.
  struct Surroundings {
    const Node* parent = nullptr;
    WordCell strand = kRootCursor;
    std::uint32_t scope = kNoScope;
    std::int32_t first_word = 0;
    bool in_background = false;
  };
  // The node being made or linked.
  struct Current {
    Node* node = nullptr;
    const NodeSource* source = nullptr;
    Surroundings around;
    std::uint32_t inner_scope = kNoScope;
    std::int32_t next_word = 0;
  };

  // Returns the first word that the node and its descendants leave free.
  std::int32_t build(const NodeSource& source, const Surroundings& around) {
    Node& node = program_->nodes[next_node_];
    node.index = next_node_++;
    node.parent = around.parent;
    node.place = around.parent ? static_cast<std::uint32_t>(around.parent->children.size()) : 0;
    node.strand = around.strand;
    node.scope = around.scope;
    node.name = source.name;
    node.id = source.id;
    node.uuid = source.uuid;
    node.debug = source.debug;
    add_events_of(source, *program_);
    if (source.spec->role == Role::kRestart)
      program_->restart_asked = shared_word("restart asked", Unit::kPlain, 0);

    current_ = {&node, &source, around, around.scope, around.first_word};
    for (const std::string& key : source.input) node.inputs.push_back(read_variable(key));
    for (const std::string& key : source.output) node.outputs.push_back(resolve(key));
    node.behavior = context_.kinds.at(source.spec)->make(*this);
    node.flow = node.behavior->traits.flow;

    const std::int32_t free_word = build_children(node, source);
    node.end = next_node_;
    node.behavior->link(*this);
    hash_node(node, source);
    program_->passing_words = std::max(program_->passing_words, free_word);
    return free_word;
  }

  std::int32_t build_children(Node& node, const NodeSource& source) {
    current_.around.in_background |= node.flow == Flow::kBackground;
    std::vector<WordCell> strands;
    const std::size_t strand_count =
        node.flow == Flow::kStrandEach ? source.children.size() : node.has_strands();
    for (std::size_t index = 0; index < strand_count; ++index) strands.push_back(claim_word());

    const Current own = current_;
    Surroundings inner{&node, node.strand, own.inner_scope, own.next_word, own.around.in_background};
    std::int32_t free_word = own.next_word;
    for (const NodeSource& child : source.children) {
      if (node.has_strands()) inner.strand = strands[std::min(node.children.size(), strands.size() - 1)];
      // Only children that run side by side need words apart.
      if (node.flow == Flow::kStrandEach) inner.first_word = free_word;
      const Node* built = &program_->nodes[next_node_];
      free_word = std::max(free_word, build(child, inner));
      node.children.push_back(built);
    }
    current_ = own;
    return free_word;
  }

  void finish() {
    wire_points(*program_, rouses_);
    std::vector<bool> repeatable;
    bool loops = false;
    std::size_t scripts = 0;
    for (const Node& node : program_->nodes) {
      repeatable.push_back(is_repeatable(node));
      loops |= node.behavior->traits.takes_steps;
      scripts += node.behavior->traits.calls_script;
      program_->reorders_commands |= node.behavior->traits.reorders_commands;
    }
    // Without a loop, a node runs at most twice in a tick: once to end, and once more in an exit handler.
    program_->counts_steps = loops || 2 * scripts > context_.limits.agent_steps;
    program_->counts_commands =
        loops || scripts != 0 || 2 * program_->nodes.size() > context_.limits.agent_commands;
    program_->hot_lines = find_hot_lines(*program_);
    program_->opening_tests = find_opening_tests(*program_, repeatable);
    for (const PointIndex test : program_->opening_tests) watch_repeated(*program_->points[test].node);
  }

  bool is_repeatable(const Node& node) const {
    const auto is_shared = [&](const Variable& output) {
      return output.used() && is_group_key(context_.keys[output.slot]);
    };
    return node.behavior->traits.repeatable && !reads_[node.index].random &&
           std::none_of(node.outputs.begin(), node.outputs.end(), is_shared);
  }

  void watch(Slot slot) {
    if (program_->watched.size() <= slot) program_->watched.resize(slot + 1);
    program_->watched[slot] = 1;
    program_->watches_group |= is_group_key(context_.keys[slot]);
  }

  // It would write its outputs again, so a change to those matters too.
  void watch_repeated(const Node& node) {
    watch_reads(node);
    for (const Variable& output : node.outputs) {
      if (output.used()) watch(output.slot);
    }
  }

  Variable resolve(std::string_view key) {
    if (key.empty()) return {};
    const Slot slot = context_.keys.intern(key);
    for (std::uint32_t at = current_.around.scope; at != kNoScope; at = program_->scopes[at].parent) {
      const Scope& scope = program_->scopes[at];
      for (const Scope::Local& local : scope.locals) {
        if (local.slot == slot) return {Variable::Place::kLocal, slot, local.cell.index};
      }
      if (scope.added) return {Variable::Place::kSearched, slot, at};
    }
    return {is_group_key(key) ? Variable::Place::kGroup : Variable::Place::kAgent, slot};
  }

  WordCell claim_lasting_word(std::int64_t initial) {
    program_->initial_words.push_back(initial);
    return {-++program_->lasting_words};
  }
  // A background node's child can run while any other node is running, so it overlays nothing.
  WordCell claim_word() {
    return current_.around.in_background ? claim_lasting_word(0) : WordCell{current_.next_word++};
  }

  ValueCell claim_value(std::string name, Unit unit, bool lasting) {
    const ValueCell cell{program_->value_cells++};
    current_.node->cells.push_back(
        {std::move(name), unit, lasting, true, static_cast<std::int32_t>(cell.index)});
    if (!lasting) current_.node->passing_values.push_back(cell);
    return cell;
  }

  void report(Severity severity, std::string message) {
    const NodeSource& at = *current_.source;
    context_.diagnostics.push_back({severity, at.position, to_text(at.id), at.name, std::move(message)});
    failed_ |= severity == Severity::kError;
  }

  const NodeSource& source() const override { return *current_.source; }
  const Node& node() const override { return *current_.node; }
  const Program& program() const override { return *program_; }
  const ProjectFiles& files() const override { return context_.files; }
  const GameFile* game() const override { return context_.game; }
  int rules() const override { return context_.rules; }
  const NodeSource& source_of(const Node& node) const override { return *sources_[node.index]; }
  void error(std::string message) override { report(Severity::kError, std::move(message)); }
  void warn(std::string message) override { report(Severity::kWarning, std::move(message)); }

  WordCell word(std::string name, Unit unit) override {
    const WordCell cell = claim_word();
    current_.node->cells.push_back({std::move(name), unit, false, false, cell.index});
    return cell;
  }
  ValueCell value(std::string name) override { return claim_value(std::move(name), Unit::kPlain, false); }
  ValueCell lasting_value(std::string name, Unit unit) override {
    return claim_value(std::move(name), unit, true);
  }

  WordCell lasting_word(std::string name, Unit unit, std::int64_t initial) override {
    const WordCell cell = claim_lasting_word(initial);
    current_.node->cells.push_back({std::move(name), unit, true, false, cell.index, initial});
    return cell;
  }

  WordCell shared_word(std::string name, Unit unit, std::int64_t initial) override {
    const std::uint32_t known = shared_names_.intern(name);
    if (known == program_->shared_cells.size()) {
      program_->shared_cells.push_back(
          {std::move(name), unit, true, false, claim_lasting_word(initial).index, initial});
    }
    return {program_->shared_cells[known].index};
  }

  std::vector<ValueCell> open_scope(const std::vector<std::string>& keys) override {
    Scope scope{current_.around.scope};
    NameTable declared;
    std::vector<ValueCell> cells;
    for (const std::string& key : keys) {
      const std::uint32_t index = declared.intern(key);
      if (index == scope.locals.size())
        scope.locals.push_back({context_.keys.intern(key), value("var " + key)});
      cells.push_back(scope.locals[index].cell);
    }
    if (context_.scripts_set_locals && holds_script(source())) scope.added = value("added");
    current_.inner_scope = static_cast<std::uint32_t>(program_->scopes.size());
    program_->scopes.push_back(std::move(scope));
    return cells;
  }

  Variable variable(std::string_view key) override {
    // The task dialect's events may also come as the variable event.NAME, which need not be declared.
    if (!key.empty() && !key.starts_with("event.")) context_.uses[current_.source].reads.emplace_back(key);
    return read_variable(key);
  }

  Variable read_variable(std::string_view key) {
    const Variable found = resolve(key);
    if (found.used()) reads_[current_.node->index].slots.push_back(found.slot);
    return found;
  }

  VariableHandle bind(std::string_view key) override {
    program_->variables.push_back(read_variable(key));
    return static_cast<VariableHandle>(program_->variables.size() - 1);
  }

  VariableHandle bind_fact(std::string_view key) override { return context_.keys.intern(key); }

  std::optional<TableRows> table(std::string_view name) const override {
    const GameTable* found = context_.game ? context_.game->tables.find(name) : nullptr;
    return found ? std::optional(TableRows{found->rows, found->grouped}) : std::nullopt;
  }

  std::string_view position_key() const override { return position_key_of(context_.game); }

  std::optional<Expression> expression(std::string_view text) override {
    std::optional<Expression> compiled = compile_expression(text, false);
    if (compiled) context_.uses[current_.source].expressions.emplace_back(text);
    return compiled;
  }

  std::optional<Expression> candidate_expression(std::string_view text, std::string_view from,
                                                 bool found_nearby) override {
    std::optional<Expression> compiled = compile_expression(text, true);
    if (!compiled) return compiled;
    NodeUses& uses = context_.uses[current_.source];
    uses.candidate_expressions.emplace_back(text);
    uses.candidates_from = from;
    // A change to a thing that a search found wakes the agent already.
    const bool reads_facts = compiled->world_reads().candidate && !found_nearby;
    reads_[current_.node->index].entities |= reads_facts;
    context_.reads_entities |= reads_facts;
    return compiled;
  }

  std::optional<Expression> compile_expression(std::string_view text, bool has_candidate) {
    std::string problem;
    std::optional<Expression> compiled = Expression::compile(text, *this, problem, has_candidate);
    if (!compiled) {
      error(fmt::format("in '{:.200}': {}", text, problem));
      return compiled;
    }
    const WorldReads& world = compiled->world_reads();
    if (world.space && !(context_.game && context_.game->space))
      error(fmt::format("in '{:.200}': a search needs \"space\": {{\"position\": KEY}} in the game file",
                        text));
    Reads& reads = reads_[current_.node->index];
    reads.random |= compiled->draws_random() || world.time;
    reads.entities |= compiled->reads_entities();
    reads.space |= world.space;
    reads.members |= world.members;
    context_.searches_space |= world.space;
    context_.reads_entities |= compiled->reads_entities();
    for (const std::string_view event : compiled->event_names()) program_->events_read.names.intern(event);
    return compiled;
  }

  void reads_entities() override { reads_[current_.node->index].entities = context_.reads_entities = true; }

  Word word_for(std::string_view name) override { return context_.words.intern(name); }
  void expect_key(std::string_view key) override {
    context_.keys.intern(key);
    context_.uses[current_.source].keys.emplace_back(key);
  }

  bool watch_reads(const Node& from) override {
    const Reads& reads = reads_[from.index];
    for (const Slot slot : reads.slots) watch(slot);
    program_->watches_entities |= reads.entities;
    program_->watches_space |= reads.space;
    program_->watches_members |= reads.members;
    return !reads.random;
  }

  void reenters(const Node& child) override {
    for (NodeIndex index = child.index; index < child.end; ++index) {
      const Node& node = program_->nodes[index];
      if (is_repeatable(node) || node.flow == Flow::kJumps) {
        watch_repeated(node);
      } else {
        rouses_[index] = true;
      }
    }
  }

  std::vector<std::string> keys_read(const Node& from) const override {
    std::set<std::string> keys;
    for (NodeIndex index = from.index; index < from.end; ++index) {
      for (const Slot slot : reads_[index].slots) keys.insert(context_.keys[slot]);
    }
    return {keys.begin(), keys.end()};
  }

  CompileContext& context_;
  std::unique_ptr<Program> program_ = std::make_unique<Program>();
  Current current_;
  NodeIndex next_node_ = 0;
  std::vector<const NodeSource*> sources_;
  std::vector<Reads> reads_;
  std::vector<bool> rouses_;
  NameTable shared_names_;
  bool failed_ = false;
};

}  // namespace

std::unique_ptr<Program> compile_tree(const TreeSource& tree, CompileContext& context) {
  return TreeCompiler(context).compile(tree);
}

}  // namespace brainyard
