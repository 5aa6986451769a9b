#include "tests/bench/common/measure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "core/value/text.hpp"

namespace brainyard::bench {
namespace {

std::string counts_text(const Counts& counts) {
  std::string text;
  for (const auto& [action, count] : counts) text += fmt::format(" {}={}", action, count);
  return text;
}

void print_figures(std::string_view workload, const Figures& figures, bool json) {
  if (json) {
    std::vector<MapEntry> entries{{Value::string("workload"), Value::string(workload)}};
    for (const auto& [name, figure] : figures)
      entries.push_back({Value::string(name), Value::number(figure)});
    fmt::print("{}\n", to_json(Value::map(std::move(entries))));
  } else {
    fmt::print("{}\n", workload);
    for (const auto& [name, figure] : figures) fmt::print("  {:<32}{:>14.3f}\n", name, figure);
  }
  std::fflush(stdout);
}

struct CommandLine {
  Options options;
  std::vector<const Workload*> chosen;
};

std::optional<CommandLine> read_command_line(std::span<const char* const> arguments,
                                             std::span<const Workload> workloads) {
  CommandLine line;
  std::optional<std::uint64_t> rounds;
  for (std::size_t index = 1; index < arguments.size(); ++index) {
    const std::string_view word = arguments[index];
    const std::string_view next = index + 1 < arguments.size() ? arguments[index + 1] : "";
    const std::uint64_t number = parse_plain_integer(next).value_or(Value()).to_unsigned().value_or(0);
    const auto takes = [&](std::string_view flag, bool usable) { return word == flag && usable && ++index; };
    const auto named = std::find_if(workloads.begin(), workloads.end(),
                                    [&](const Workload& workload) { return workload.name == word; });
    if (named != workloads.end()) {
      line.chosen.push_back(&*named);
    } else if (word == "--quick") {
      line.options.quick = true;
    } else if (word == "--json") {
      line.options.json = true;
    } else if (takes("--rounds", number > 0)) {
      rounds = number;
    } else if (takes("--record", !next.empty())) {
      line.options.recording = next;
    } else if (takes("--port", number > 0 && number <= UINT16_MAX)) {
      line.options.port = static_cast<std::uint16_t>(number);
    } else if (takes("--server-pid", number > 0 && number <= INT32_MAX)) {
      line.options.server_pid = static_cast<int>(number);
    } else {
      fmt::print(stderr, "\"{}\" is no workload or flag, or lacks a usable value\n", word);
      return std::nullopt;
    }
  }
  if (line.chosen.empty()) return std::nullopt;
  line.options.rounds = rounds.value_or(line.options.size(line.options.rounds, 1));
  return line;
}

}  // namespace

int run_workloads(std::span<const char* const> arguments, std::span<const Workload> workloads) {
  const std::optional<CommandLine> line = read_command_line(arguments, workloads);
  if (!line) {
    fmt::print(stderr, "usage: {} WORKLOAD... [--rounds N] [--quick] [--json]\nworkloads:", arguments[0]);
    for (const Workload& workload : workloads) fmt::print(stderr, " {}", workload.name);
    fmt::print(stderr, "\n");
    return 2;
  }
  for (const Workload* workload : line->chosen) {
    try {
      print_figures(workload->name, workload->run(line->options), line->options.json);
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}: {}\n", workload->name, error.what());
      return 1;
    }
  }
  return 0;
}

double nanoseconds_on(clockid_t clock) {
  timespec now{};
  if (clock_gettime(clock, &now) != 0) throw std::runtime_error("cannot read a clock");
  return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

double percentile(std::vector<double> samples, double fraction) {
  std::sort(samples.begin(), samples.end());
  return samples.at(static_cast<std::size_t>(fraction * static_cast<double>(samples.size())));
}

Figures median_of_rounds(const Options& options, const std::function<Figures()>& round) {
  std::map<std::string, std::vector<double>> samples;
  for (std::size_t done = 0; done < options.rounds; ++done) {
    for (const auto& [name, figure] : round()) samples[name].push_back(figure);
  }
  Figures medians;
  for (const auto& [name, figures] : samples) medians[name] = percentile(figures, 0.5);
  return medians;
}

void count_commands(const TickOutput& output, Counts& counts) {
  if (!output.report.errors.empty()) {
    throw std::runtime_error(fmt::format("tick {}: {}", output.tick, output.report.errors.front().message));
  }
  std::vector<std::uint64_t> by_word;
  for (const CommandBatch& batch : output.batches) {
    if (batch.commands.empty()) continue;
    const Word cancel = output.words->size() + batch.own_words.size();
    by_word.assign(cancel + 1, 0);
    for (const Command& command : batch.commands) ++by_word[std::min(command.action, cancel)];
    for (Word word = 0; word <= cancel; ++word) {
      if (by_word[word]) counts[word == cancel ? "cancel" : output.text_of(batch, word)] += by_word[word];
    }
  }
}

void expect_counts(std::string_view contender, const Counts& counts, const Counts& right) {
  if (counts == right) return;
  throw std::runtime_error(fmt::format("{} gave{}, but the right answer is{}", contender, counts_text(counts),
                                       counts_text(right)));
}

}  // namespace brainyard::bench
