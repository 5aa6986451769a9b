// The admin port's answers as lines for a person to read.
#pragma once

#include <string>
#include <vector>

#include "core/value/value.hpp"

namespace brainyard {

using TextLines = std::vector<std::string>;
using TableRow = std::vector<std::string>;

// In aligned columns. The first row is the heading.
TextLines table(const std::vector<TableRow>& rows);
std::string utc_text(const Value& unix_time);

TextLines status_text(const Value& answer);
TextLines release_text(const Value& answer);
TextLines versions_text(const Value& answer);
TextLines history_text(const Value& answer);
TextLines diff_text(const Value& answer);
TextLines worlds_text(const Value& answer);
TextLines agent_text(const Value& answer);
TextLines trace_text(const Value& answer);
TextLines profile_text(const Value& answer);
TextLines drain_text(const Value& answer);

}  // namespace brainyard
