#include "tools/bots/plan.hpp"

#include <cmath>
#include <filesystem>

#include "base/files/files.hpp"
#include "base/settings/settings.hpp"
#include "core/load/fields.hpp"
#include "tools/reports/verdict.hpp"

namespace brainyard::swarm {
namespace {

std::string path_in_scenario(const StrictFields& fields, std::string_view name) {
  std::string path(trim_spaces(fields.text(fields.root()[name])));
  if (path.empty()) return path;
  std::replace(path.begin(), path.end(), '\\', '/');
  return std::filesystem::path(fields.file()).parent_path() / path;
}

void read_stages(const StrictFields& fields, Plan& plan) {
  const Json& stages = fields.required(fields.root(), "stages");
  for (const Json& stage : StrictFields::list(stages)) {
    fields.allow_only(stage, "a stage", {"seconds", "bots"});
    const std::uint64_t before = plan.stages.empty() ? 0 : plan.stages.back().bots;
    plan.stages.push_back({fields.number(fields.required(stage, "seconds"), 0, 1e7),
                           fields.whole(stage["bots"], 0, kMostBots, before)});
  }
  if (plan.peak_bots() == 0) fields.refuse(stages, "no stage has any 'bots'");
  if (plan.seconds() == 0) fields.refuse(stages, "the stages last 0 'seconds' in all");
}

void read_mix(const StrictFields& fields, Plan& plan) {
  const Json& mix = fields.required(fields.root(), "mix");
  double weights = 0;
  for (const Json& item : StrictFields::list(mix)) {
    fields.allow_only(item, "a part of the mix", {"tree", "weight", "vars"});
    const Json& tree = fields.required(item, "tree");
    Role role{std::string(trim_spaces(fields.text(tree))), fields.number(item["weight"], 0, 1e9, 1),
              plan.vars, tree.position(fields.file())};
    for (const Json& one : fields.members(item["vars"]))
      role.vars = role.vars.with_field(one.key, one.to_value());
    weights += role.weight;
    plan.mix.push_back(std::move(role));
  }
  if (weights == 0) fields.refuse(mix, "'mix' needs a tree with a 'weight' above 0");
}

}  // namespace

double Plan::seconds() const {
  double sum = 0;
  for (const Stage& stage : stages) sum += stage.seconds;
  return sum;
}

std::uint64_t Plan::peak_bots() const {
  std::uint64_t peak = 0;
  for (const Stage& stage : stages) peak = std::max(peak, stage.bots);
  return peak;
}

std::uint64_t Plan::bots_at(double seconds) const {
  double before = 0;
  for (const Stage& stage : stages) {
    const auto after = static_cast<double>(stage.bots);
    if (seconds < stage.seconds)
      return static_cast<std::uint64_t>(std::ceil(before + (after - before) * (seconds / stage.seconds)));
    seconds -= stage.seconds;
    before = after;
  }
  return stages.back().bots;
}

std::vector<std::uint32_t> Plan::cast() const {
  double weights = 0;
  for (const Role& role : mix) weights += role.weight;
  std::vector<double> owed(mix.size());
  std::vector<std::uint32_t> roles(peak_bots());
  for (std::uint32_t& role : roles) {
    for (std::size_t index = 0; index < mix.size(); ++index) owed[index] += mix[index].weight;
    role = std::max_element(owed.begin(), owed.end()) - owed.begin();
    owed[role] -= weights;
  }
  return roles;
}

void Plan::scale_to_bots(std::uint64_t peak) {
  const std::uint64_t before = peak_bots();
  for (Stage& stage : stages) stage.bots = (stage.bots * peak + before - 1) / before;
}

void Plan::scale_to_seconds(double total) {
  const double factor = total / seconds();
  for (Stage& stage : stages) stage.seconds *= factor;
}

void Plan::set_variable(std::string_view setting) {
  const std::size_t equals = setting.find('=');
  if (equals == 0 || equals == std::string_view::npos) throw UsageError("--var takes NAME=VALUE");
  const Value name = Value::string(setting.substr(0, equals));
  const std::string_view text = setting.substr(equals + 1);
  Diagnostics ignored;
  Value value = parse_json_value(text, "", ignored).value_or(Value::string(text));
  // An id with more digits than a number holds must not be rounded.
  if (value.is_number() && std::abs(value.as_number()) > Value::kMaxExactInteger) value = Value::string(text);
  vars = vars.with_field(name, value);
  for (Role& role : mix) role.vars = role.vars.with_field(name, value);
}

Plan read_plan(const std::string& file) {
  const StrictFields fields(file, file_bytes(file, kMostReportBytes));
  const Json& root = fields.root();
  if (!root["target"].is_null())
    fields.refuse(root["target"], "a scenario has no 'target': name the server with --target on each run");
  fields.allow_only(root, "a scenario",
                    {"name", "desc", "adapter", "trees", "scripts", "stages", "mix", "vars", "thresholds",
                     "hz", "timeout", "reconnect", "seed", "accounts"});
  Plan plan{fields.text(root["name"]), path_in_scenario(fields, "adapter"), path_in_scenario(fields, "trees"),
            path_in_scenario(fields, "scripts")};
  if (plan.name.empty()) plan.name = std::filesystem::path(file).stem();
  plan.hz = fields.number(root["hz"], kSlowestBotHz, kFastestBotHz, plan.hz);
  plan.timeout = fields.number(root["timeout"], 0.001, kLongestBotTimeout, plan.timeout);
  if (!root["reconnect"].is_null()) plan.reconnect = fields.number(root["reconnect"], 0.01, 1e6);
  plan.seed = fields.whole(root["seed"], 0, UINT64_MAX);
  plan.accounts = path_in_scenario(fields, "accounts");
  for (const Json& one : fields.members(root["vars"]))
    plan.vars = plan.vars.with_field(one.key, one.to_value());
  read_stages(fields, plan);
  read_mix(fields, plan);
  plan.thresholds = read_thresholds(fields, root["thresholds"]);
  return plan;
}

}  // namespace brainyard::swarm
