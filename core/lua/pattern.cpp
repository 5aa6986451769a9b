#include "core/lua/pattern.hpp"

#include <cstring>

namespace brainyard::lua {
namespace {

constexpr int kMaxPatternDepth = 200;
constexpr std::int32_t kStillOpen = -2;
constexpr std::size_t kPlainBytesPerStep = 64;

bool is_between(unsigned char c, char low, char high) { return c >= low && c <= high; }

// ASCII only, so that no locale can change a result.
bool is_in_class(unsigned char c, unsigned char letter) {
  const bool alpha = is_between(c | 0x20, 'a', 'z');
  const bool digit = is_between(c, '0', '9');
  const bool graphic = is_between(c, '!', '~');
  const bool wanted = !is_between(letter, 'A', 'Z');
  switch (wanted ? letter : letter | 0x20) {
    case 'a':
      return alpha == wanted;
    case 'c':
      return (c < ' ' || c == 0x7F) == wanted;
    case 'd':
      return digit == wanted;
    case 'g':
      return graphic == wanted;
    case 'l':
      return is_between(c, 'a', 'z') == wanted;
    case 'p':
      return (graphic && !alpha && !digit) == wanted;
    case 's':
      return (c == ' ' || is_between(c, '\t', '\r')) == wanted;
    case 'u':
      return is_between(c, 'A', 'Z') == wanted;
    case 'w':
      return (alpha || digit) == wanted;
    case 'x':
      return (digit || is_between(c | 0x20, 'a', 'f')) == wanted;
    case 'z':
      return (c == 0) == wanted;
    default:
      return c == letter;
  }
}

// `set` is what lies between the brackets.
bool is_in_set(unsigned char c, std::string_view set) {
  const bool wanted = set[0] != '^';
  for (std::size_t i = wanted ? 0 : 1; i < set.size(); ++i) {
    const auto first = static_cast<unsigned char>(set[i]);
    if (first == '%' && i + 1 < set.size()) {
      if (is_in_class(c, set[++i])) return wanted;
    } else if (i + 2 < set.size() && set[i + 1] == '-') {
      i += 2;
      if (c >= first && c <= static_cast<unsigned char>(set[i])) return wanted;
    } else if (c == first) {
      return wanted;
    }
  }
  return !wanted;
}

class Matcher {
 public:
  Matcher(std::string_view subject, double budget, Match& match)
      : subject_(subject), budget_(budget), match_(match) {}

  bool search(std::string_view pattern, std::size_t from, bool anchored) {
    for (std::size_t start = from; start <= subject_.size() && !stopped(); ++start) {
      match_.capture_count = 0;
      if (matches(start, pattern, 0)) {
        match_.whole = span(start, end_);
        return all_captures_closed();
      }
      if (anchored) break;
    }
    return false;
  }

 private:
  static Match::Span span(std::size_t start, std::size_t end) {
    return {static_cast<std::int32_t>(start), static_cast<std::int32_t>(end - start)};
  }

  bool stopped() const { return match_.error != nullptr || match_.steps > budget_; }

  bool refuse(const char* error) {
    match_.error = error;
    return false;
  }

  bool all_captures_closed() {
    for (int i = 0; i < match_.capture_count; ++i) {
      if (match_.captures[i].length == kStillOpen) return refuse("unfinished capture");
    }
    return true;
  }

  // Takes one character, class or set off the front of the pattern. Empty if it is malformed.
  std::string_view take_item(std::string_view& pattern) {
    std::size_t size = pattern[0] == '%' ? 2 : 1;
    if (pattern[0] == '[') {
      size += pattern.starts_with("[^");
      do {
        size += size < pattern.size() && pattern[size] == '%' ? 2 : 1;
      } while (size < pattern.size() && pattern[size] != ']');
      ++size;
      match_.steps += static_cast<double>(size) / 8;
    }
    if (size > pattern.size()) {
      refuse(pattern[0] == '%' ? "malformed pattern (ends with '%')" : "malformed pattern (missing ']')");
      return {};
    }
    const std::string_view item = pattern.substr(0, size);
    pattern.remove_prefix(size);
    return item;
  }

  bool accepts(std::string_view item, char c) {
    match_.steps += static_cast<double>(item.size() + 3) / 8;
    if (item[0] == '[') return is_in_set(c, item.substr(1, item.size() - 2));
    if (item[0] == '%') return is_in_class(c, item[1]);
    return item[0] == '.' || item[0] == c;
  }

  bool accepts_at(std::string_view item, std::size_t at) {
    return at < subject_.size() && !stopped() && accepts(item, subject_[at]);
  }

  bool matches(std::size_t at, std::string_view pattern, int depth) {
    if (depth > kMaxPatternDepth) return refuse("pattern too complex");
    while (!pattern.empty()) {
      match_.steps += 0.5;
      if (stopped()) return false;
      if (pattern[0] == '(') return open_capture(at, pattern.substr(1), depth + 1);
      if (pattern[0] == ')') return close_capture(at, pattern.substr(1), depth + 1);
      if (pattern == "$") {
        if (at != subject_.size()) return false;
        break;
      }
      const char escaped = pattern[0] == '%' && pattern.size() > 1 ? pattern[1] : '\0';
      if (escaped == 'b' || escaped == 'f' || is_between(escaped, '0', '9')) {
        pattern.remove_prefix(2);
        if (!(escaped == 'b'   ? balanced(at, pattern)
              : escaped == 'f' ? frontier(at, pattern)
                               : repeats_capture(at, escaped - '1')))
          return false;
        continue;
      }
      const std::string_view item = take_item(pattern);
      if (item.empty()) return false;
      const char repeat = pattern.empty() ? '\0' : pattern[0];
      if (repeat == '*' || repeat == '+')
        return longest(at, item, repeat == '+', pattern.substr(1), depth + 1);
      if (repeat == '-') return shortest(at, item, pattern.substr(1), depth + 1);
      if (repeat == '?') {
        pattern.remove_prefix(1);
        if (accepts_at(item, at) && matches(at + 1, pattern, depth + 1)) return true;
      } else if (!accepts_at(item, at++)) {
        return false;
      }
    }
    end_ = at;
    return !stopped();
  }

  bool longest(std::size_t at, std::string_view item, std::size_t least, std::string_view rest, int depth) {
    std::size_t count = 0;
    while (accepts_at(item, at + count)) ++count;
    for (++count; count-- > least && !stopped();) {
      if (matches(at + count, rest, depth)) return true;
    }
    return false;
  }

  bool shortest(std::size_t at, std::string_view item, std::string_view rest, int depth) {
    do {
      if (matches(at, rest, depth)) return true;
    } while (accepts_at(item, at++));
    return false;
  }

  bool open_capture(std::size_t at, std::string_view rest, int depth) {
    if (match_.capture_count == Match::kMaxCaptures) return refuse("too many captures");
    const bool position = rest.starts_with(')');
    match_.captures[match_.capture_count++] = {static_cast<std::int32_t>(at),
                                               position ? Match::kPosition : kStillOpen};
    if (matches(at, rest.substr(position), depth)) return true;
    --match_.capture_count;
    return false;
  }

  bool close_capture(std::size_t at, std::string_view rest, int depth) {
    for (int i = match_.capture_count - 1; i >= 0; --i) {
      Match::Span& capture = match_.captures[i];
      if (capture.length != kStillOpen) continue;
      capture = span(capture.start, at);
      if (matches(at, rest, depth)) return true;
      capture.length = kStillOpen;
      return false;
    }
    return refuse("invalid pattern capture");
  }

  bool balanced(std::size_t& at, std::string_view& pattern) {
    if (pattern.size() < 2) return refuse("unbalanced pattern");
    const char opener = pattern[0];
    const char closer = pattern[1];
    pattern.remove_prefix(2);
    if (at == subject_.size() || subject_[at] != opener) return false;
    for (std::size_t open = 1; ++at < subject_.size();) {
      match_.steps += 0.25;
      if (subject_[at] != closer) {
        open += subject_[at] == opener;
      } else if (--open == 0) {
        ++at;
        return true;
      }
    }
    return false;
  }

  bool frontier(std::size_t at, std::string_view& pattern) {
    if (!pattern.starts_with('[')) return refuse("missing '[' after '%f' in pattern");
    const std::string_view set = take_item(pattern);
    return !set.empty() && !accepts(set, at == 0 ? '\0' : subject_[at - 1]) &&
           accepts(set, at == subject_.size() ? '\0' : subject_[at]);
  }

  bool repeats_capture(std::size_t& at, int index) {
    if (index < 0 || index >= match_.capture_count || match_.captures[index].length == kStillOpen)
      return refuse("invalid capture index");
    const Match::Span capture = match_.captures[index];
    if (capture.length == Match::kPosition) return false;
    match_.steps += static_cast<double>(capture.length) / kPlainBytesPerStep;
    if (!subject_.substr(at).starts_with(subject_.substr(capture.start, capture.length))) return false;
    at += capture.length;
    return true;
  }

  std::string_view subject_;
  double budget_;
  Match& match_;
  std::size_t end_ = 0;
};

// memmem takes linear time, which std::string_view::find does not promise.
bool find_plain(std::string_view subject, std::string_view text, std::size_t from, Match& match) {
  const auto* found = static_cast<const char*>(
      memmem(subject.data() + from, subject.size() - from, text.data(), text.size()));
  const std::size_t start = found ? found - subject.data() : subject.size();
  match.steps = static_cast<double>(start - from + text.size()) / kPlainBytesPerStep;
  match.whole = {static_cast<std::int32_t>(start), static_cast<std::int32_t>(text.size())};
  return found != nullptr;
}

}  // namespace

bool find_match(std::string_view subject, std::string_view pattern, std::size_t from, Search search,
                double budget, Match& match) {
  match.steps = 0;
  match.error = nullptr;
  match.capture_count = 0;
  if (from > subject.size()) return false;
  if (search == Search::kPlain) return find_plain(subject, pattern, from, match);
  const bool anchored = search == Search::kPattern && pattern.starts_with('^');
  return Matcher(subject, budget, match).search(pattern.substr(anchored), from, anchored);
}

}  // namespace brainyard::lua
