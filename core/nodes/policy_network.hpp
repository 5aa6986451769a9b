// A small feed-forward network, as a NAME.model.json file gives it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace brainyard {

struct PolicyNetwork {
  // It runs for one agent at a time, inside the tick, with its values on the stack.
  static constexpr std::size_t kMostUnits = 256;
  static constexpr std::size_t kMostLayers = 8;
  using Units = std::array<double, kMostUnits>;

  enum class Activation : std::uint8_t { kIdentity, kRelu, kTanh, kSigmoid };

  struct Layer {
    std::vector<double> weights;  // A row for each unit, with a weight for each of the layer's inputs.
    std::vector<double> bias;
    Activation activation = Activation::kIdentity;
  };

  // Throws FieldError for a file that is no such network.
  static PolicyNetwork read(std::string_view bytes, std::string file);

  std::size_t input_count() const { return mean.size(); }
  std::size_t output_count() const { return layers.back().bias.size(); }
  // A single output chooses between two, as a binary classifier's does.
  std::size_t choice_count() const { return output_count() == 1 ? 2 : output_count(); }

  // The highest output, or the first of equals; nothing if one is not finite. Overwrites `inputs`.
  std::optional<std::size_t> choose(Units& inputs) const;

  std::vector<double> mean;  // An input enters as (input - mean) / scale.
  std::vector<double> scale;
  std::vector<Layer> layers;
};

}  // namespace brainyard
