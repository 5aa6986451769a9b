// brainyard generate: typed code for a client, from the game file.
#include <fmt/core.h>

#include <algorithm>

#include "base/files/files.hpp"
#include "base/project/brain_options.hpp"
#include "core/game/read_game_file.hpp"
#include "tools/cli/command.hpp"
#include "tools/generate/api.hpp"

namespace brainyard {
namespace {

const generate::Language* const kGeneratedLanguages[] = {&generate::kCpp,    &generate::kCsharp,
                                                         &generate::kGo,     &generate::kLua,
                                                         &generate::kPython, &generate::kTypescript};

class GenerateCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    settings.choice("lang", {"cpp", "csharp", "go", "lua", "python", "typescript"},
                    "The client's language. It must be given.", language_);
    settings.text("output", "FILE", "Write here, unless the file is already up to date.", output_);
    settings.text("namespace", "NAME",
                  "The namespace, Go package or prefix of Lua's types; by default brains, or Brains in C#.",
                  space_);
    settings.flag("check", "Write nothing, and fail if --output is not up to date.", check_);
    brains_.declare(settings);
  }

  int run(const Settings& /*settings*/) override {
    if (language_.empty()) throw UsageError("give --lang cpp, csharp, go, lua, python or typescript");
    if (check_ && output_.empty()) throw UsageError("--check needs --output FILE");
    const generate::Language& language =
        **std::ranges::find(kGeneratedLanguages, language_, &generate::Language::name);
    const std::string space = space_for(language);
    const std::string code = language.write(generate::describe_api(read_game(), language, space));
    if (output_.empty()) {
      print(code);
    } else if (!is_up_to_date(code)) {
      if (check_) throw std::runtime_error(output_ + " is not up to date; run this again without --check");
      write_file_atomically(output_, code);
    }
    return kExitOk;
  }

 private:
  std::string space_for(const generate::Language& language) const {
    if (space_.empty()) return language_ == "csharp" ? "Brains" : "brains";
    const std::string_view separator = language_ == "cpp" ? "::" : language_ == "go" ? "" : ".";
    for (std::size_t start = 0; start <= space_.size();) {
      const std::size_t end =
          separator.empty() ? space_.size() : std::min(space_.find(separator, start), space_.size());
      const std::string part = space_.substr(start, end - start);
      if (!generate::is_identifier(part) || generate::is_listed(part, language.keywords))
        throw UsageError(
            fmt::format("--namespace {} is not a name that {} allows", generate::literal(space_), language_));
      start = end + std::max<std::size_t>(separator.size(), 1);
    }
    return space_;
  }

  // The trees are not loaded, so code can be generated for a command before any tree is ready to use it.
  GameFile read_game() const {
    ProjectOnDisk project = read_project(brains_.folders, brains_.load.limits);
    std::optional<GameFile> game = read_game_file(project.files, project.diagnostics);
    if (game) return std::move(*game);
    const std::string problems = generate::joined(
        project.diagnostics, "\n", [](const Diagnostic& problem) { return to_string(problem); });
    if (!problems.empty()) throw std::runtime_error(problems);
    throw std::runtime_error(
        fmt::format("{} has no NAME.game.json; `brainyard infer` drafts one", brains_.folders.trees));
  }

  // Git may have given the file Windows line ends.
  bool is_up_to_date(const std::string& code) const {
    FileContent content = read_file(output_, 2 * code.size());
    std::erase(content.bytes, '\r');
    return content.error.empty() && content.bytes == code;
  }

  BrainOptions brains_;
  std::string language_;
  std::string output_;
  std::string space_;
  bool check_ = false;
};

}  // namespace

CommandSpec generate_command() {
  return command_spec<GenerateCommand>(
      "generate", "Write typed setters, events and handlers for a client, from the game file",
      "brainyard generate --lang cpp --output brains.hpp\n"
      "brainyard generate --lang csharp --namespace Zone.Brains --output Brains.cs --check");
}

}  // namespace brainyard
