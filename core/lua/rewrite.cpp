#include "core/lua/rewrite.hpp"

#include <algorithm>

#include "core/lua/rewriter.hpp"
#include "core/value/utf8.hpp"

namespace brainyard::lua {
namespace {

constexpr std::string_view kPrelude =
    "local __by_step, __by_pow, __by_join, __by_weigh, __by_key, __by_pass, __by_globals, __by_fields, "
    "__by_get, __by_set, __by_entity, __by_math, __by_borrows, __by_made, __by_bound, __by_sent, __by_id = "
    "... "
    "return function(...) ";

// LF line ends, and no "#!" line.
std::string normalised(std::string_view source) {
  if (source.starts_with('#')) source.remove_prefix(std::min(source.find_first_of("\r\n"), source.size()));
  std::string text;
  text.reserve(source.size());
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (source.substr(i, 2) != "\r\n") text += source[i] == '\r' ? '\n' : source[i];
  }
  return text;
}

void fill_positions(std::string_view source, std::vector<WantedPosition> wanted) {
  std::sort(wanted.begin(), wanted.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  Position position;
  const char* at = source.data();
  for (const auto& [where, result] : wanted) {
    for (; at < where; ++at) {
      position.line += *at == '\n';
      position.column = *at == '\n' ? 1 : position.column + starts_character(*at);
    }
    *result = position;
  }
}

Diagnostics placed(std::string_view source, std::vector<Remark> remarks, Severity severity) {
  std::stable_sort(remarks.begin(), remarks.end(),
                   [](const Remark& a, const Remark& b) { return a.where.data() < b.where.data(); });
  Diagnostics diagnostics(remarks.size());
  std::vector<WantedPosition> wanted;
  for (std::size_t at = 0; at < remarks.size(); ++at) {
    diagnostics[at] = {severity, {}, {}, {}, std::move(remarks[at].message)};
    wanted.emplace_back(remarks[at].where.data(), &diagnostics[at].position);
  }
  fill_positions(source, std::move(wanted));
  return diagnostics;
}

}  // namespace

std::vector<Remark> Rewriter::run() {
  block();
  if (token_->kind != Token::Kind::kEnd) expected("the end of the file");
  note_words();
  fill_positions(source_, std::move(wanted_positions_));
  result_.code = kPrelude;
  editor_.append_edited(result_.code, source_);
  result_.code += "\nend";
  return scopes_.warnings();
}

Rewritten rewrite(std::string_view source, NameTable* keys) {
  std::string text = normalised(source);
  Rewritten result;
  try {
    result.diagnostics = placed(text, Rewriter(text, keys, result).run(), Severity::kWarning);
  } catch (const Remark& error) {
    result.diagnostics = placed(text, {error}, Severity::kError);
  }
  return result;
}

}  // namespace brainyard::lua
