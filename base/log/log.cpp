#include "base/log/log.hpp"

#include <spdlog/async_logger.h>
#include <spdlog/details/thread_pool.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <mutex>
#include <shared_mutex>

#include "core/value/text.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kQueuedLogLines = 4096;
constexpr std::size_t kLongestLogText = 4096;
constexpr std::array<std::string_view, 4> kLevelNames = {"debug", "info", "warn", "error"};

struct LogState {
  LogState() { use(LogFormat::kText); }

  void use(LogFormat chosen) {
    format = chosen;
    direct->set_pattern(
        format == LogFormat::kJson ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ",%v})" : "%Y-%m-%dT%H:%M:%S.%eZ %v",
        spdlog::pattern_time_type::utc);
  }

  LogFormat format = LogFormat::kText;
  LogLevel least = LogLevel::kInfo;
  spdlog::sink_ptr sink = std::make_shared<spdlog::sinks::stderr_sink_mt>();
  std::shared_ptr<spdlog::logger> direct = std::make_shared<spdlog::logger>("brainyard", sink);
  std::shared_mutex changing;  // A server with a stuck tick ends the background log while its threads run.
  std::shared_ptr<spdlog::details::thread_pool> writer;
  std::shared_ptr<spdlog::logger> queued;
};

LogState& log_state() {
  static LogState state;
  return state;
}

std::string_view clipped(std::string_view text) { return text.substr(0, kLongestLogText); }

bool needs_quotes(std::string_view text) {
  return text.empty() || std::any_of(text.begin(), text.end(), [](unsigned char code) {
           return code <= ' ' || code == '"' || code == '=' || code == 0x7F;
         });
}

std::string text_log_line(std::string_view level, std::string_view message,
                          std::initializer_list<LogField> fields) {
  std::string line = fmt::format("{:<5} {}", level, printable(clipped(message)));
  for (const LogField& field : fields) {
    line += fmt::format(" {}=", field.name);
    if (needs_quotes(field.value)) {
      append_json_string(line, clipped(field.value));
    } else {
      line += clipped(field.value);
    }
  }
  return line;
}

std::string json_log_line(std::string_view level, std::string_view message,
                          std::initializer_list<LogField> fields) {
  std::string line = fmt::format(R"("level":"{}","message":)", level);
  append_json_string(line, clipped(message));
  for (const LogField& field : fields) {
    line += fmt::format(R"(,"{}":)", field.name);
    append_json_string(line, clipped(field.value));
  }
  return line;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '\n') {
      out += "\\n";
    } else if (code < 0x20 || code == 0x7F) {
      out += fmt::format("\\x{:02x}", code);
    } else {
      out += letter;
    }
  }
  return out;
}

void configure_log(LogFormat format, LogLevel least) {
  log_state().use(format);
  log_state().least = least;
}

LogLevel log_level_named(std::string_view name) {
  const auto* found = std::find(kLevelNames.begin(), kLevelNames.end(), name);
  return found == kLevelNames.end() ? LogLevel::kInfo : static_cast<LogLevel>(found - kLevelNames.begin());
}

bool log_enabled(LogLevel level) { return level >= log_state().least; }

BackgroundLog::BackgroundLog() {
  LogState& state = log_state();
  const std::lock_guard lock(state.changing);
  state.writer = std::make_shared<spdlog::details::thread_pool>(kQueuedLogLines, 1);
  state.queued = std::make_shared<spdlog::async_logger>("brainyard", state.sink, state.writer,
                                                        spdlog::async_overflow_policy::overrun_oldest);
}

BackgroundLog::~BackgroundLog() {
  LogState& state = log_state();
  const std::lock_guard lock(state.changing);
  state.writer.reset();  // Writes what is queued, then joins.
  state.queued.reset();
}

void write_log(LogLevel level, std::string_view message, std::initializer_list<LogField> fields) {
  if (!log_enabled(level)) return;
  LogState& state = log_state();
  const std::string_view name = kLevelNames[static_cast<std::size_t>(level)];
  const std::string line = state.format == LogFormat::kJson ? json_log_line(name, message, fields)
                                                            : text_log_line(name, message, fields);
  const std::shared_lock lock(state.changing);
  (state.queued ? state.queued : state.direct)->log(spdlog::level::info, spdlog::string_view_t(line));
}

void LimitedLog::write(LogLevel level, std::string_view message, std::initializer_list<LogField> fields) {
  if (!log_enabled(level)) return;
  const double now =
      std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  const std::lock_guard lock(mutex_);
  allowance_ = std::min(burst_, allowance_ + std::max(0.0, now - last_seconds_) * rate_);
  last_seconds_ = std::max(last_seconds_, now);
  if (allowance_ < 1) {
    ++left_out_;
    return;
  }
  allowance_ -= 1;
  const std::uint64_t skipped = std::exchange(left_out_, 0);
  if (skipped == 0) return write_log(level, message, fields);
  write_log(level, fmt::format("{} ({} earlier lines left out)", message, skipped), fields);
}

}  // namespace brainyard
