#include "core/nodes/argument_sources.hpp"

#include <algorithm>

#include "core/engine/chunk_environment.hpp"
#include "core/value/text.hpp"

namespace brainyard {

ArgumentSources::ArgumentSources(NodeBuilder& builder, const Value& params, const Value& bind) {
  for (const MapEntry& entry : map_argument(builder, "params", params))
    add(builder, entry.key).constant = lasting(entry.value);
  for (const ComputedArg& arg : builder.source().computed_args) {
    const Value key = Value::string(arg.name).as_key();
    const auto written = std::find_if(sources_.begin(), sources_.end(),
                                      [&key](const Source& from) { return from.key == key; });
    if (written != sources_.end()) written->number.emplace(builder, arg);
  }
  const std::vector<std::string>& inputs = builder.source().input;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (!inputs[index].empty())
      add(builder, Value::string(inputs[index]).as_key()).input = builder.node().inputs[index];
  }
  for (const MapEntry& entry : map_argument(builder, "bind", bind)) {
    add(builder, entry.key).expression = builder.expression(to_text(entry.value));
  }
  std::stable_sort(sources_.begin(), sources_.end(),
                   [](const Source& a, const Source& b) { return key_less(a.key, b.key); });
  const auto same_name = [](const Source& a, const Source& b) { return a.name == b.name; };
  const auto makes_column = [](const Source& from) {
    return !from.number && (!from.expression || from.expression->evaluates_blocks());
  };
  make_columns_ = sources_.size() <= kMostColumns &&
                  std::all_of(sources_.begin(), sources_.end(), makes_column) &&
                  std::adjacent_find(sources_.begin(), sources_.end(), same_name) == sources_.end();
}

ArgumentSources::Source& ArgumentSources::add(NodeBuilder& builder, const Value& key) {
  return sources_.emplace_back(Source{key, builder.word_for(to_text(key))});
}

bool ArgumentSources::are_constant() const {
  return std::none_of(sources_.begin(), sources_.end(),
                      [](const Source& from) { return from.input.used() || from.is_computed(); });
}

[[gnu::flatten]] const std::vector<Argument>* ArgumentSources::gather(Agent agent) const {
  std::vector<Argument>& arguments = agent.run().workspace.arguments;
  arguments.clear();
  const auto add = [&](Word name, const Value& value) {
    if (value.is_null()) return;
    if (!arguments.empty() && arguments.back().name == name) arguments.pop_back();
    arguments.push_back({name, value});
  };
  for (const Source& from : sources_) {
    if (!from.is_computed()) {
      add(from.name, from.input.used() ? agent.get(from.input) : from.constant);
    } else if (const std::optional<Value> value =
                   from.number ? from.number->work_out(agent) : agent.evaluate(*from.expression)) {
      add(from.name, *value);
    } else {
      return nullptr;
    }
  }
  return &arguments;
}

std::span<const ArgumentColumn> ArgumentSources::gather_block(
    const Node& node, std::span<const Row> rows, ChunkRun& run,
    std::array<ArgumentColumn, kMostColumns>& columns) const {
  ChunkEnvironment environment(run, node);
  for (std::size_t at = 0; at < sources_.size(); ++at) {
    const Source& from = sources_[at];
    std::uint64_t* const bits = columns[at].bits.data();
    columns[at].name = from.name;
    if (from.expression) {
      from.expression->evaluate_block(environment, rows, bits);
    } else if (from.input.used()) {
      environment.read(from.input, rows, bits);
    } else {
      std::fill_n(bits, rows.size(), from.constant.bits());
    }
  }
  return std::span(columns).first(sources_.size());
}

}  // namespace brainyard
