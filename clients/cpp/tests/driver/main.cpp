// Plays the scenario suite's requests on a World.
#include <algorithm>
#include <iostream>

#include "bulk.hpp"

namespace driver {

using namespace brainyard::game;

class Driver {
 public:
  // Gives what follows "ok".
  std::string obey(Words& in) {
    const std::string verb = in.word();
    if (verb == "open") return open(in), "";
    World& world = world_.value();
    if (verb == "tick") return world.tick(std::strtod(in.word().c_str(), nullptr)) ? " t" : " f";
    if (verb == "emit") return emit(in) ? " t" : " f";
    if (verb == "failure") return " " + (world.failure() ? world.failure()->code : "-");
    if (const std::optional<std::string> answer = obey_bulk(verb, in, world)) return *answer;
    if (verb == "ignore") return world.on_command({}), "";
    if (verb == "poll") return world.poll(), "";
    if (verb == "step") return world.step(std::strtod(in.word().c_str(), nullptr)), "";
    if (verb == "close") return world.close(), "";
    if (verb == "export" || verb == "list" || verb == "destroy") return request(verb, in), "";
    return change(verb, in), "";
  }

 private:
  void open(Words& in) {
    const std::string name = in.word();
    Options options;
    for (std::string word = in.word(); !word.empty(); word = in.word()) {
      const std::string key = word.substr(0, word.find('=')), text = word.substr(key.size() + 1);
      std::istringstream parts(text);
      for (std::string part; key == "addresses" && std::getline(parts, part, ',');)
        options.addresses.push_back(part);
      if (key == "resume") options.resume = text == "1";
      if (key == "seed") options.seed = std::stoull(text);
      if (key == "token") options.token = text;
      if (key == "ca") options.tls = Tls{.ca_file = text == "system" ? "" : text};
      if (key == "identity") options.tls->cert_file = text + ".pem";
      if (key == "identity") options.tls->key_file = text + ".key";
      if (key == "timeout") options.timeout = std::chrono::duration<double>(std::stod(text));
      if (key == "max_in_flight") options.max_in_flight = std::stoull(text);
      if (key == "buffer_bytes") options.buffer_bytes = std::stoull(text);
      if (key == "max_events") options.max_events = std::stoull(text);
    }
    World& world = world_.emplace(name, options);
    world.on_command([](const Command& command) { print("command", command); });
    world.on("vanish", [&world](const Command& command) {
      print("handled", command);
      world.despawn(command.agent);
    });
    world.on_cancel(
        [](AgentId agent, CommandId id) { std::cout << "cancel " << agent << ' ' << id << '\n'; });
    world.on_notice([](Notice notice) {
      std::replace(notice.message.begin(), notice.message.end(), '\n', ' ');
      std::cout << "notice " << notice.code << ' ' << (notice.agent ? std::to_string(*notice.agent) : "-")
                << ' ' << notice.message << '\n';
    });
  }

  static void print(std::string_view kind, const Command& command) {
    std::cout << kind << ' ' << command.agent << ' ' << command.action << ' ' << command.id << ' '
              << words_of(command.args.to_map()) << '\n';
  }

  static void print_answer(const std::optional<Notice>& failure, const std::string& line) {
    std::cout << (failure ? "failed " + failure->code : line) << '\n';
  }

  void change(const std::string& verb, Words& in) {
    World& world = *world_;
    const std::uint64_t id = verb == "shared" ? 0 : in.id();
    if (verb == "despawn") return world.despawn(id);
    if (verb == "forget") return world.forget(id);
    if (verb == "import") return world.import_brain(id, in.value().as_text());
    const std::string name = in.word();
    if (verb == "spawn") {
      Spawn details{.group = in.word(), .every = static_cast<std::uint32_t>(in.id())};
      if (details.group == "-") details.group.clear();
      const Value vars = in.value();
      for (const auto& [key, value] : vars.as_map()) details.vars.emplace_back(key.as_text(), value);
      return world.spawn(id, name, details);
    }
    const Value value = in.value();
    if (verb == "set") return world.set(id, name, value);
    if (verb == "overwrite") return world.overwrite(id, name, value);
    if (verb == "shared") return world.set_shared(name, value);
    if (verb == "entity") return world.set_entity(id, name, value);
    if (verb == "result") {
      const Value values = in.value();
      return world.result(id, std::stoull(name), value.as_bool(),
                          {values.as_list().begin(), values.as_list().end()});
    }
    if (verb != "control") throw std::invalid_argument("there is no request " + verb);
    Control control{.reset = name == "reset" && value.as_bool()};
    if (name == "tree") control.tree = value.as_text();
    if (name == "group") control.group = value.as_text();
    if (name == "enabled") control.enabled = value.as_bool();
    if (name == "paused") control.paused = value.as_bool();
    if (name == "every") control.every = value.as_id();
    world.control(id, control);
  }

  bool emit(Words& in) {
    const std::string agent = in.word(), group = in.word(), name = in.word();
    if (agent != "-") return world_->emit_to(std::stoull(agent), name, in.value());
    return group != "-" ? world_->emit_to_group(group, name, in.value()) : world_->emit(name, in.value());
  }

  void request(const std::string& verb, Words& in) {
    if (verb == "destroy")
      return world_->destroy([](const auto& failure) { print_answer(failure, "destroyed"); });
    if (verb == "list") {
      return world_->list([](const auto& answer) {
        std::vector<Value> agents;
        for (const ListedAgent& listed : answer.value) {
          std::vector<Value> awaiting;
          for (const Awaited& each : listed.awaiting)
            awaiting.push_back(Value::list({each.id, each.action, each.args}));
          agents.push_back(Value::list({listed.agent, listed.tree, Value::list(awaiting)}));
        }
        print_answer(answer.failure, "listed " + words_of(Value::list(agents)));
      });
    }
    std::vector<AgentId> agents;
    for (std::string word = in.word(); !word.empty(); word = in.word()) agents.push_back(std::stoull(word));
    world_->export_brains(agents, [](const auto& answer) {
      std::vector<Value> brains;
      for (const auto& brain : answer.value) brains.push_back(brain ? Value(*brain) : Value());
      print_answer(answer.failure, "exported " + words_of(Value::list(brains)));
    });
  }

  std::optional<World> world_;
};

}  // namespace driver

int main() {
  driver::Driver driver;
  for (std::string line; std::getline(std::cin, line);) {
    driver::Words words(line);
    try {
      const std::string answer = driver.obey(words);
      std::cout << "ok" << answer << std::endl;
    } catch (const std::exception& error) {
      std::cout << "refused " << error.what() << std::endl;
    }
  }
}
