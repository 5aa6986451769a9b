// Collects insertions and replacements around tokens, and applies them all at once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace brainyard::lua {

// Tokens are views of the source. Of two insertions at one token, the later goes outside the earlier.
class TokenEditor {
 public:
  void before(std::string_view token, std::string_view text) {
    edits_.push_back({token.data(), 0, -turn(), text});
  }
  void after(std::string_view token, std::string_view text) {
    edits_.push_back({token.data() + token.size(), 0, kFirst + turn(), text});
  }
  void replace(std::string_view token, std::string_view text) {
    edits_.push_back({token.data(), token.size(), 1, text});
  }
  // Takes back the latest edits.
  void undo(std::size_t count) { edits_.resize(edits_.size() - count); }

  void append_edited(std::string& out, std::string_view source) {
    std::sort(edits_.begin(), edits_.end(),
              [](const Edit& a, const Edit& b) { return std::tie(a.at, a.order) < std::tie(b.at, b.order); });
    const char* copied = source.data();
    for (const Edit& edit : edits_) {
      out.append(copied, edit.at).append(edit.text);
      copied = edit.at + edit.removed;
    }
    out.append(copied, source.data() + source.size());
  }

 private:
  // What closes one token comes before what opens its neighbour.
  static constexpr std::ptrdiff_t kFirst = -(std::ptrdiff_t{1} << 62);

  struct Edit {
    const char* at;
    std::size_t removed;
    std::ptrdiff_t order;
    std::string_view text;
  };

  std::ptrdiff_t turn() const { return static_cast<std::ptrdiff_t>(edits_.size()); }

  std::vector<Edit> edits_;
};

}  // namespace brainyard::lua
