// Finds the name that a mistyped one was meant to be, and words the hint.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace brainyard {

// The candidate that `name` is most likely a typo of, or nothing if none is close.
std::optional<std::string_view> nearest_name(std::string_view name,
                                             std::span<const std::string_view> candidates);

// "; did you mean 'x'?", to end a clause with. `quote` is the mark that the rest of the message uses.
std::string did_you_mean(std::string_view meant, char quote);
// The same for the nearest candidate, or nothing if none is close.
std::string did_you_mean(std::string_view name, std::span<const std::string_view> candidates, char quote);
// " Did you mean 'x'?", to follow a whole sentence; or nothing. `prefix` goes before the name.
std::string suggest(std::string_view name, const std::vector<std::string_view>& candidates,
                    std::string_view prefix = "");

}  // namespace brainyard
