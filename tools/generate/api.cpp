#include "tools/generate/api.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/value/utf8.hpp"

namespace brainyard::generate {
namespace {

class ApiBuilder {
 public:
  explicit ApiBuilder(const Language& language)
      : language_(language), methods_(language.methods), handlers_(language.methods) {}

  Api build(const GameFile& game) {
    using enum Call::Does;
    if (game.vars) add_setters(*game.vars, kSet, "", "variable");
    if (game.entities) add_setters(*game.entities, kSetEntity, "entity ", "entity's fact");
    if (game.shared) add_setters(*game.shared, kSetShared, "shared ", "shared variable");
    if (game.events) {
      for (const GameEvent& event : *game.events) add_event(event);
    }
    if (game.commands) {
      for (const GameCommand& command : *game.commands) add_command(command);
    }
    return std::move(api_);
  }

 private:
  // `words` name its Choice, if it is one.
  Type type_of(const GameField& field, const std::string& words, const Origin& origin) {
    Type type{field.type.kind, field.type.list_depth, field.type.optional};
    if (type.kind != Kind::kChoice) return type;
    type.choice = types_.add(words + " choice", origin);
    Choice& choice = api_.choices.emplace_back(Choice{type.choice});
    Scope options(language_.options.value_or(Case::kPascal),
                  fmt::format("{} {}", language_.keywords, type.choice));
    for (const std::string& option : field.type.choices) {
      const Origin place{"choice", option, field.position};
      check_visible(place);
      Field& added = choice.options.emplace_back(Field{.wire = literal(option)});
      if (language_.options_are_global) {
        added.name = types_.add(fmt::format("{} choice {}", words, option), place);
      } else if (language_.options) {
        added.name = options.add(option, place);
      }
    }
    return type;
  }

  Record record_of(const GameFields& fields, const std::string& words, const Origin& origin,
                   std::string_view reserved = "") {
    Record record{types_.add(words, origin)};
    Scope names(language_.fields, fmt::format("{} {} {}", language_.keywords, record.name, reserved));
    for (const GameField& field : fields) {
      const Origin place{"field", field.name, field.position};
      record.fields.push_back({names.add(field.name, place), literal(field.name),
                               type_of(field, words + " " + field.name, place)});
    }
    return record;
  }

  Call& add_call(Call::Does does, const std::string& words, const Origin& origin) {
    return api_.calls.emplace_back(Call{does, methods_.add(words, origin), literal(origin.name)});
  }

  void add_setters(const GameFields& fields, Call::Does does, const std::string& prefix,
                   std::string_view kind) {
    for (const GameField& field : fields) {
      const Origin origin{kind, field.name, field.position};
      const std::string words = prefix + field.name;
      const Type type = type_of(field, words, origin).required();
      add_call(does, "set " + words, origin).type = type;
      if (does == Call::Does::kSet)
        add_call(Call::Does::kOverwrite, "overwrite " + words, origin).type = type;
      add_call(does, "clear " + words, origin).clears = true;
    }
  }

  // A record with no fields is no type at all.
  Record data_of(const GameFields& fields, const std::string& words, const Origin& origin) {
    return fields.empty() ? Record{} : api_.records.emplace_back(record_of(fields, words, origin));
  }

  void add_event(const GameEvent& event) {
    using enum Call::Does;
    const Origin origin{"event", event.name, event.position};
    const Record data = data_of(event.fields, event.name + " event", origin);
    add_call(kEmit, "emit " + event.name, origin).record = data;
    add_call(kEmitToGroup, "emit " + event.name + " to group", origin).record = data;
    add_call(kEmitToAll, "emit " + event.name + " to all", origin).record = data;
  }

  void add_command(const GameCommand& command) {
    const Origin origin{"command", command.name, command.position};
    api_.handlers.push_back(
        {handlers_.add("on " + command.name, origin), literal(command.name), one_line(command.doc),
         record_of(command.args, command.name + " command", origin, "agent id Agent Id")});
    if (!command.awaits) return;
    api_.awaits = true;
    const Record results = data_of(command.results, command.name + " result", origin);
    add_call(Call::Does::kSucceed, "succeed " + command.name, origin).record = results;
  }

  const Language& language_;
  Scope types_{Case::kPascal};
  Scope methods_;
  Scope handlers_;
  Api api_;
};

std::vector<std::string_view> targets_of(Call::Does does) {
  using enum Call::Does;
  if (does == kSetShared || does == kEmitToAll) return {};
  if (does == kSucceed) return {"agent", "id"};
  return {does == kSetEntity ? "entity" : does == kEmitToGroup ? "group" : "agent"};
}

}  // namespace

std::string parameters(const Call& call, std::string_view id, std::string_view group, std::string_view value,
                       std::string_view separator) {
  std::string text = joined(targets_of(call.does), separator, [&](std::string_view name) {
    return fmt::format(fmt::runtime(name == "group" ? group : id), name);
  });
  return call.takes_value() ? text.append(text.empty() ? "" : separator).append(value) : text;
}

std::string sent_value(const Call& call, const ValueFormats& formats) {
  const bool listed = call.does == Call::Does::kSucceed;
  const std::string items = joined(call.record.fields, ", ", [&](const Field& field) {
    const std::string value = formats.write(field.type, "value." + field.name);
    return listed ? value : fmt::format(fmt::runtime(formats.entry), field.wire, value);
  });
  if (listed && formats.results.empty()) return items.empty() ? "" : ", " + items;
  if (!listed && !call.takes_value()) return std::string(formats.null);
  if (call.sets()) return formats.write(call.type, "value");
  return fmt::format(fmt::runtime(listed ? formats.results : formats.map), items);
}

std::string body_of(const Call& call, std::span<const std::string_view> bodies, std::string_view value) {
  return fmt::format(fmt::runtime(bodies[static_cast<std::size_t>(call.does)]), call.wire, value);
}

std::string Api::notice() const {
  return fmt::format("Code generated by brainyard generate from {}. DO NOT EDIT.", source);
}

Api describe_api(const GameFile& game, const Language& language, std::string_view space) {
  Api api = ApiBuilder(language).build(game);
  api.source = one_line(repaired_utf8(std::filesystem::path(game.path).filename().string(), U'?'));
  api.space = space;
  return api;
}

}  // namespace brainyard::generate
