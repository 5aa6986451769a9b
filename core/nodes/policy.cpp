// A composite whose child is picked by a trained network.
#include <fmt/core.h>

#include <cmath>

#include "core/load/strict_fields.hpp"
#include "core/nodes/kit.hpp"
#include "core/nodes/policy_network.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

// "wolf", "wolf.model" and "./wolf.model.json" all name wolf.model.json.
std::string model_path(std::string_view written) {
  std::string path(written.substr(written.starts_with("./") ? 2 : 0));
  for (char& c : path) c = c == '\\' ? '/' : c;
  if (path.ends_with(".json")) return path;
  return path + (path.ends_with(".model") ? ".json" : ".model.json");
}

std::shared_ptr<const PolicyNetwork> load_network(NodeBuilder& builder, const std::string& path) {
  std::vector<std::string_view> models;
  for (const SourceFile& file : builder.files().trees) {
    if (!file.path.ends_with(".model.json")) continue;
    models.push_back(file.path);
    if (file.path != path) continue;
    try {
      return std::make_shared<PolicyNetwork>(
          PolicyNetwork::read(file.bytes, builder.files().trees_folder + "/" + path));
    } catch (const FieldError& error) {
      const Position& place = error.diagnostic.position;
      builder.error(
          fmt::format("{}:{}:{}: {}", place.file, place.line, place.column, error.diagnostic.message));
      return nullptr;
    }
  }
  const std::string hint = did_you_mean(path, models, '\'');
  builder.error(fmt::format(
      "there is no model '{}'{}", path,
      hint.empty() ? "; a model is a NAME.model.json, named by its path from the trees folder" : hint));
  return nullptr;
}

class Policy : public Steps<Policy> {
 public:
  explicit Policy(NodeBuilder& builder) : path_(model_path(builder.arg("model").as_string())) {
    for (const Value& text : builder.arg("inputs").as_list())
      inputs_.push_back(builder.expression(text.as_string()));
    const Policy* earlier = earlier_use_of_model(builder);
    network_ = earlier ? earlier->network_ : load_network(builder, path_);
    if (!network_) return;
    if (inputs_.size() != network_->input_count()) {
      builder.error(fmt::format("'inputs' has {} entries, but {} takes {}", inputs_.size(), path_,
                                network_->input_count()));
    }
    const std::size_t children = builder.source().children.size();
    if (children != network_->choice_count()) {
      builder.error(fmt::format("{} chooses among {} children, but the node has {}", path_,
                                network_->choice_count(), children));
    }
  }

  Next enter(Agent agent) const {
    PolicyNetwork::Units numbers;
    for (std::size_t at = 0; at < inputs_.size(); ++at) {
      const std::optional<Value> value = agent.evaluate(*inputs_[at]);
      if (!value) return agent.give_up();
      numbers[at] = value->is_bool() ? value->is_true() : value->to_double();
      if (std::isfinite(numbers[at])) continue;
      const std::string_view found = value->is_null()     ? "unset"
                                     : value->is_number() ? "not finite"
                                                          : describe_type(*value);
      return agent.fault(
          fmt::format("the input '{}' is {}, but the model needs a number", inputs_[at]->text(), found));
    }
    const std::optional<std::size_t> child = network_->choose(numbers);
    return child ? agent.enter_child(*child) : agent.fault("an output of the model is not finite");
  }
  Next child_ended(Agent agent, std::size_t, bool succeeded) const { return agent.end(succeeded); }

 private:
  // A subtree that is called from many places would otherwise hold its weights once for each.
  const Policy* earlier_use_of_model(const NodeBuilder& builder) const {
    for (NodeIndex index = builder.node().index; index-- > 0;) {
      const auto* other = dynamic_cast<const Policy*>(builder.program().nodes[index].behavior.get());
      if (other && other->path_ == path_) return other;
    }
    return nullptr;
  }

  std::string path_;
  std::vector<std::optional<Expression>> inputs_;
  std::shared_ptr<const PolicyNetwork> network_;
};

}  // namespace

void add_policy_nodes(std::vector<NodeKind>& kinds) {
  declare<Policy>(kinds, Category::kComposite, "Policy",
                  "Runs the one child that a small trained network picks, and gives that child's result.")
      .arg("model", ArgType::kString, "The network's NAME.model.json, by its path from the trees folder.")
      .required()
      .arg("inputs", ArgType::kExpression,
           "One for each of the network's inputs: numbers, or booleans as 1 and 0.")
      .list()
      .required();
}

}  // namespace brainyard
