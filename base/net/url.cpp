#include "base/net/url.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/params_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace brainyard {

namespace urls = boost::urls;

std::string percent_encoded(std::string_view text) { return urls::encode(text, urls::unreserved_chars); }

std::string with_missing_escapes(std::string_view text, const char* delimiters) {
  const urls::grammar::lut_chars plain = urls::unreserved_chars + delimiters;
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool starts_escape = text[at] == '%' && urls::make_pct_string_view(text.substr(at, 3));
    escaped += starts_escape ? "%" : urls::encode(text.substr(at, 1), plain);
  }
  return escaped;
}

QueryParameters parse_query(std::string_view query) {
  const std::string escaped = with_missing_escapes(query, "&=+");
  QueryParameters parameters;
  for (const auto& one : urls::params_view(escaped, urls::encoding_opts(/*space_as_plus_=*/true))) {
    if (one.has_value || !one.key.empty()) parameters.emplace(one.key, one.value);
  }
  return parameters;
}

}  // namespace brainyard
