#include "tools/scenario/junit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/value/utf8.hpp"

namespace brainyard::scenario {
namespace {

// XML has no way to hold control characters, U+FFFE, U+FFFF or bytes that are not UTF-8.
std::string as_xml_text(std::string_view text) {
  const bool is_utf8 = is_valid_utf8(text);
  std::string xml;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (text.substr(at, 3) == "\xEF\xBF\xBE" || text.substr(at, 3) == "\xEF\xBF\xBF") {
      xml += '?';
      at += 2;
    } else if (byte == '&' || byte == '<' || byte == '>' || byte == '"') {
      xml += byte == '&' ? "&amp;" : byte == '<' ? "&lt;" : byte == '>' ? "&gt;" : "&quot;";
    } else {
      xml += byte < ' ' ? ' ' : byte < 0x80 || is_utf8 ? text[at] : '?';
    }
  }
  return xml;
}

std::string junit_totals(std::span<const TestCase> cases) {
  std::size_t failures = 0, errors = 0;
  double seconds = 0;
  for (const TestCase& one : cases) {
    (one.ran ? failures : errors) += !one.problem.empty();
    seconds += one.seconds;
  }
  return fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", cases.size(), failures, errors,
                     seconds);
}

std::string junit_case(const TestCase& one) {
  std::string xml =
      fmt::format(R"(    <testcase classname="{0}" name="{1}" file="{0}" time="{2:.3f}")",
                  as_xml_text(one.file), as_xml_text(one.name.empty() ? one.file : one.name), one.seconds);
  if (one.problem.empty()) return xml + "/>\n";
  std::string lines;
  for (const std::string& line : one.problem) lines += as_xml_text(line) + '\n';
  return xml + fmt::format(">\n      <{0} message=\"{1}\">{2}</{0}>\n    </testcase>\n",
                           one.ran ? "failure" : "error", as_xml_text(one.problem.front()), lines);
}

}  // namespace

std::string to_junit_xml(std::span<const TestCase> cases) {
  std::string xml =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n", junit_totals(cases));
  for (auto first = cases.begin(); first != cases.end();) {
    const auto last =
        std::find_if(first, cases.end(), [&](const TestCase& one) { return one.file != first->file; });
    xml +=
        fmt::format("  <testsuite name=\"{}\" {}>\n", as_xml_text(first->file), junit_totals({first, last}));
    for (; first != last; ++first) xml += junit_case(*first);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace brainyard::scenario
