// Percent-coding and queries. People type URLs without escaping them, so a byte that should have been
// escaped stands for itself, and so does a "%" that starts no escape.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace brainyard {

using QueryParameters = std::multimap<std::string, std::string, std::less<>>;

std::string percent_encoded(std::string_view text);
// As percent_encoded(), but it leaves escapes as they are, and also the letters in `delimiters`.
std::string with_missing_escapes(std::string_view text, const char* delimiters);
// Takes what follows the "?". A "+" is a space.
QueryParameters parse_query(std::string_view query);

}  // namespace brainyard
