#include "tools/demo/view.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "core/value/utf8.hpp"
#include "tools/cli/command.hpp"

namespace brainyard::demo {
namespace {

std::string invitation(const DemoStatus& status) {
  return without_controls(
      fmt::format("Edit {} or the Lua in {} while this runs.", status.tree_file, status.scripts_folder));
}

class PlainView : public View {
 public:
  void show(const arena::Game& game, const DemoStatus& status) override {
    if (shown_.version.empty()) {
      print_line(invitation(status));
      print_line(fmt::format("running version {} on {}", status.version, status.server));
      print_line("console: " + status.console);
    } else if (status.version != shown_.version) {
      print_line(fmt::format("reloaded: version {}", status.version));
    }
    if (status.problems != shown_.problems) {
      for (const std::string& problem : status.problems)
        print_line("not reloaded: " + without_controls(problem));
      if (status.problems.empty()) print_line("the files load again");
    }
    if (!status.fault.empty() && status.fault != shown_.fault)
      print_line("fault: " + without_controls(status.fault));
    if (game.time() % kSecond == 0) {
      print_line(fmt::format("second {}: {}", game.time() / kSecond, describe_tally(status.tally, tallied_)));
      tallied_ = status.tally;
    }
    shown_ = status;
  }

 private:
  static constexpr Micros kSecond = 1000000;

  DemoStatus shown_;
  Tally tallied_;
};

// Colours are the numbers of ANSI escapes.
struct Look {
  char letter;
  int colour;
  std::string_view name;
};

constexpr int kPlain = 0, kRed = 91, kGreen = 32, kYellow = 33, kMagenta = 35, kCyan = 96, kGrey = 90;
constexpr Look kWallLook{'#', kGrey, "walls"};
constexpr Look kHeroLook{'@', kCyan, "heroes"};
constexpr Look kBossLook{'B', kRed, "boss"};
// By Doing.
constexpr Look kMonsterLooks[] = {{'m', kPlain, "standing"},
                                  {'w', kGreen, "wandering"},
                                  {'c', kYellow, "chasing"},
                                  {'f', kMagenta, "fleeing"},
                                  {'A', kRed, "attacking"}};

std::string health_bar(const arena::Body& boss) {
  constexpr int kWidth = 40;
  const double share = boss.hp / arena::full_health_of(boss);
  const std::string filled(static_cast<std::size_t>(std::ceil(share * kWidth)), '=');
  return fmt::format("{} {} [{:<{}}] {:.0f}%", kBossLook.letter, kBossLook.name, filled, kWidth, share * 100);
}

// Draws each frame over the last, and leaves the terminal's modes as they were.
class TerminalView : public View {
 public:
  void show(const arena::Game& game, const DemoStatus& status) override {
    constexpr std::size_t kTallestMap = 16, kLinesAroundMap = 4;
    winsize size{};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0 || size.ws_col == 0) size = {24, 80};
    const std::size_t rows = size.ws_row;
    columns_ = std::max<std::size_t>(size.ws_col, 8);

    const std::vector<std::string> text = summary(game, status);
    std::vector<std::string> lines =
        map(game, std::min(kTallestMap, rows - std::min(rows, text.size() + kLinesAroundMap)));
    lines.push_back(legend(game));
    lines.insert(lines.end(), text.begin(), text.end());
    lines.resize(std::min(lines.size(), rows - 1));

    // The first frame scrolls what was on the screen out of the way. Long lines are cut, not wrapped.
    std::string frame = std::string(std::exchange(drawn_, true) ? 0 : rows, '\n') + "\x1b[H\x1b[?7l";
    for (const std::string& line : lines) frame += line + "\x1b[K\n";
    print(frame + "\x1b[J\x1b[?7h");
  }

 private:
  std::string tinted(int colour, std::string_view text) const {
    return colours_ && colour != kPlain ? fmt::format("\x1b[{}m{}\x1b[0m", colour, text) : std::string(text);
  }

  std::vector<std::string> map(const arena::Game& game, std::size_t height) const {
    if (height == 0) return {};
    const arena::Terrain& terrain = game.terrain();
    const std::size_t width = std::min(columns_ - 3, static_cast<std::size_t>(terrain.width()));
    std::vector<const Look*> cells(width * height);
    const auto place = [&](arena::Point at, const Look& look) {
      const auto cell = [](double share, std::size_t count) {
        return std::min(static_cast<std::size_t>(share * static_cast<double>(count)), count - 1);
      };
      cells[cell(at.y / terrain.height(), height) * width + cell(at.x / terrain.width(), width)] = &look;
    };
    for (const arena::Wall& wall : terrain.walls()) {
      for (int y = wall.y; y < wall.y + wall.height; ++y) {
        for (int x = wall.x; x < wall.x + wall.width; ++x) place({x + 0.5, y + 0.5}, kWallLook);
      }
    }
    for (const arena::Body& monster : game.monsters()) {
      if (!monster.is_boss()) place(monster.at, kMonsterLooks[static_cast<std::size_t>(monster.doing)]);
    }
    for (const arena::Body* hero : game.foes()) {
      if (hero->is_alive()) place(hero->at, kHeroLook);
    }
    for (const arena::Body& monster : game.monsters()) {
      if (monster.is_boss() && monster.is_alive()) place(monster.at, kBossLook);
    }

    const std::string edge = "+" + std::string(width, '-') + "+";
    std::vector<std::string> lines{edge};
    for (std::size_t row = 0; row < height; ++row) {
      std::string& line = lines.emplace_back("|");
      for (const Look* look : std::span(cells).subspan(row * width, width)) {
        line += look ? tinted(look->colour, {&look->letter, 1}) : " ";
      }
      line += '|';
    }
    lines.push_back(edge);
    return lines;
  }

  std::string legend(const arena::Game& game) const {
    std::array<std::size_t, std::size(kMonsterLooks)> counts{};
    for (const arena::Body& monster : game.monsters()) ++counts[static_cast<std::size_t>(monster.doing)];
    std::string line = tinted(kHeroLook.colour, fmt::format("{} {}", kHeroLook.letter, kHeroLook.name));
    for (std::size_t doing = 0; doing < counts.size(); ++doing) {
      const Look& look = kMonsterLooks[doing];
      line += tinted(look.colour, fmt::format("  {} {} {:<2}", look.letter, look.name, counts[doing]));
    }
    return line;
  }

  std::vector<std::string> summary(const arena::Game& game, const DemoStatus& status) const {
    constexpr std::size_t kShownProblems = 3;
    std::vector<std::string> lines;
    const auto add = [&](int colour, std::string_view text) { wrap(colour, without_controls(text), lines); };
    if (const arena::Body& last = game.monsters().back(); last.is_boss())
      add(kBossLook.colour, health_bar(last));
    add(kPlain, describe_tally(status.tally));
    add(kPlain, fmt::format("{:.0f} s, {:.2f} ms a tick, {}", seconds_from_micros(game.time()),
                            status.round_trip_ms, status.server));
    add(kCyan, "console: " + status.console);
    add(kPlain, invitation(status) + " Ctrl-C ends it.");
    if (!status.problems.empty()) {
      add(kRed, fmt::format("Not reloaded: the monsters carry on with version {}.", status.version));
    } else if (status.reloads > 0) {
      add(kGreen, fmt::format("Reload {} is live: version {}.", status.reloads, status.version));
    }
    for (std::size_t index = 0; index < std::min(status.problems.size(), kShownProblems); ++index)
      add(kRed, status.problems[index]);
    if (status.problems.size() > kShownProblems) add(kRed, "`brainyard check` lists the rest.");
    if (status.faults > 0)
      add(kYellow, fmt::format("Faults: {}. The first: {}", status.faults, status.fault));
    return lines;
  }

  // At a space where there is one. No character is wider than its bytes.
  void wrap(int colour, std::string_view text, std::vector<std::string>& lines) const {
    while (text.size() >= columns_) {
      std::size_t cut = text.rfind(' ', columns_ - 2) + 1;
      if (cut == 0) cut = std::max<std::size_t>(cut_utf8(text, columns_ - 1).size(), 1);
      lines.push_back(tinted(colour, text.substr(0, cut)));
      text.remove_prefix(cut);
    }
    lines.push_back(tinted(colour, text));
  }

  bool colours_ = std::getenv("NO_COLOR") == nullptr;
  bool drawn_ = false;
  std::size_t columns_ = 0;
};

}  // namespace

std::unique_ptr<View> make_view() {
  const char* terminal = std::getenv("TERM");
  if (isatty(STDOUT_FILENO) && terminal && std::string_view(terminal) != "dumb")
    return std::make_unique<TerminalView>();
  return std::make_unique<PlainView>();
}

std::string describe_tally(const Tally& tally, const Tally& earlier) {
  std::string text;
  for (const auto& [action, count] : tally.commands) {
    const auto before = earlier.commands.find(action);
    const std::uint64_t since = count - (before == earlier.commands.end() ? 0 : before->second);
    if (since > 0) text += fmt::format("{}={} ", without_controls(action), since);
  }
  text +=
      fmt::format("damage={:.0f} heroes_slain={} monsters_slain={}", tally.damage - earlier.damage,
                  tally.heroes_slain - earlier.heroes_slain, tally.monsters_slain - earlier.monsters_slain);
  const std::uint64_t bosses = tally.bosses_slain - earlier.bosses_slain;
  return bosses == 0 ? text : text + fmt::format(" bosses_slain={}", bosses);
}

}  // namespace brainyard::demo
