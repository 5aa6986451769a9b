#include "core/nodes/policy_network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/load/strict_fields.hpp"
#include "core/maths/maths.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

class NetworkReader : StrictFields {
 public:
  using StrictFields::StrictFields;

  PolicyNetwork read() const {
    const Json& json = root();
    allow_only(json, "a model", {"layers", "mean", "scale", "desc"});
    const Json& layers = json["layers"];
    if (!layers.is_list() || layers.items.empty() || layers.items.size() > PolicyNetwork::kMostLayers) {
      refuse(layers, json,
             fmt::format("'layers' must be a list of 1 to {} layers", PolicyNetwork::kMostLayers));
    }
    PolicyNetwork network;
    for (const Json& one : layers.items) {
      network.layers.push_back(layer(one, network.layers.empty() ? 0 : network.output_count()));
    }
    const PolicyNetwork::Layer& first = network.layers.front();
    const std::size_t inputs = first.weights.size() / first.bias.size();
    network.mean = optional_numbers(json, "mean", inputs, "input", 0);
    network.scale = optional_numbers(json, "scale", inputs, "input", 1);
    if (std::count(network.scale.begin(), network.scale.end(), 0.0) > 0) {
      refuse(json["scale"], json, "'scale' holds 0, which nothing can be divided by");
    }
    return network;
  }

 private:
  [[noreturn]] void refuse(const Json& field, const Json& holder, std::string message) const {
    StrictFields::refuse(field.is_null() ? holder : field, std::move(message));
  }

  void append_numbers(const Json& list, std::vector<double>& numbers) const {
    for (const Json& item : list.items) {
      const Value number =
          item.scalar.is_string() ? parse_number(item.text()).value_or(Value()) : item.scalar;
      if (!std::isfinite(number.to_double())) refuse(item, item, "expected a finite number");
      numbers.push_back(number.to_double());
    }
  }

  std::vector<double> optional_numbers(const Json& holder, std::string_view name, std::size_t count,
                                       std::string_view each, double fallback) const {
    const Json& list = holder[name];
    std::vector<double> numbers(list.is_null() ? count : 0, fallback);
    if (list.is_list()) append_numbers(list, numbers);
    if (numbers.size() != count) {
      refuse(list, holder,
             fmt::format("'{}' must be a list of {} numbers, one for each {}", name, count, each));
    }
    return numbers;
  }

  PolicyNetwork::Activation activation(const Json& json) const {
    const std::string_view name = json.text();
    if (json.is_null() || name == "identity") return PolicyNetwork::Activation::kIdentity;
    if (name == "relu") return PolicyNetwork::Activation::kRelu;
    if (name == "tanh") return PolicyNetwork::Activation::kTanh;
    if (name == "sigmoid" || name == "logistic") return PolicyNetwork::Activation::kSigmoid;
    refuse(json, json, "'activation' must be identity, relu, tanh or sigmoid");
  }

  // `inputs` is 0 for the first layer, whose first row settles it.
  PolicyNetwork::Layer layer(const Json& json, std::size_t inputs) const {
    allow_only(json, "a layer", {"weights", "bias", "activation"});
    const auto fits = [](const Json& list) {
      return list.is_list() && !list.items.empty() && list.items.size() <= PolicyNetwork::kMostUnits;
    };
    const Json& rows = json["weights"];
    if (!fits(rows) || !std::all_of(rows.items.begin(), rows.items.end(), fits)) {
      refuse(rows, json,
             fmt::format("'weights' must be 1 to {0} rows of 1 to {0} numbers", PolicyNetwork::kMostUnits));
    }
    if (inputs == 0) inputs = rows.items.front().items.size();
    PolicyNetwork::Layer layer;
    for (const Json& row : rows.items) {
      if (row.items.size() != inputs) {
        refuse(row, json,
               fmt::format("this row has {} weights, but its layer has {} inputs; a layer takes a row for "
                           "each of its units",
                           row.items.size(), inputs));
      }
      append_numbers(row, layer.weights);
    }
    layer.bias = optional_numbers(json, "bias", rows.items.size(), "row of 'weights'", 0);
    layer.activation = activation(json["activation"]);
    return layer;
  }
};

double activate_unit(PolicyNetwork::Activation activation, double sum) {
  if (activation == PolicyNetwork::Activation::kRelu) return std::max(sum, 0.0);
  if (activation == PolicyNetwork::Activation::kTanh) return maths::tanh(sum);
  return activation == PolicyNetwork::Activation::kSigmoid ? 1 / (1 + maths::exp(-sum)) : sum;
}

}  // namespace

PolicyNetwork PolicyNetwork::read(std::string_view bytes, std::string file) {
  return NetworkReader(std::move(file), bytes).read();
}

std::optional<std::size_t> PolicyNetwork::choose(Units& inputs) const {
  Units spare;
  double *values = inputs.data(), *next = spare.data();
  std::size_t width = input_count();
  for (std::size_t at = 0; at < width; ++at) values[at] = (values[at] - mean[at]) / scale[at];
  for (const Layer& layer : layers) {
    const double* weight = layer.weights.data();
    for (std::size_t unit = 0; unit < layer.bias.size(); ++unit) {
      double sum = layer.bias[unit];
      for (std::size_t at = 0; at < width; ++at) sum += *weight++ * values[at];
      next[unit] = activate_unit(layer.activation, sum);
    }
    std::swap(values, next);
    width = layer.bias.size();
  }
  if (!std::all_of(values, values + width, [](double output) { return std::isfinite(output); }))
    return std::nullopt;
  if (width == 1) return values[0] > activate_unit(layers.back().activation, 0) ? 1 : 0;
  return static_cast<std::size_t>(std::max_element(values, values + width) - values);
}

}  // namespace brainyard
