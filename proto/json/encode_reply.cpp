#include "core/value/json_writer.hpp"
#include "core/value/yield_point.hpp"
#include "proto/json/codec.hpp"
#include "proto/json/command_writer.hpp"

namespace brainyard::json {
namespace {

// The lists that end a reply. When a line grows too long it is ended with `more`, and the next line repeats
// all that came before the lists.
class SplitLists {
 public:
  // `out` holds an object with the reply's other fields from `line_start` on. Opens the first list, which
  // every line has.
  SplitLists(std::string& out, std::size_t line_start, std::uint64_t frame_bytes, std::string_view name)
      : out_(out), line_start_(line_start), room_(frame_bytes - std::min(frame_bytes, kUnfinished.size())) {
    out_.back() = ',';
    out_.append("\"").append(name).append("\":[");
    head_bytes_ = out_.size() - line_start_;
  }

  // The next item begins a second list with this text.
  void switch_list(std::string_view opening) {
    opening_ = opening;
    in_list_ = false;
  }

  template <class Write>
  void add(Write&& write) {
    const std::size_t cut = out_.size();
    if (in_list_)
      out_ += ',';
    else
      out_ += opening_;
    in_list_ = true;
    const std::size_t item = out_.size();
    write();
    if (out_.size() - line_start_ > room_ && cut > line_start_ + head_bytes_) move_to_next_line(cut, item);
  }

  bool has_room_for(std::size_t bytes) const { return out_.size() - line_start_ + 1 + bytes <= room_; }

  void add_json(const auto& content) {
    add([&] { JsonWriter(out_).write(content); });
  }

  void finish() { out_ += "]}\n"; }

 private:
  static constexpr std::string_view kUnfinished = "],\"more\":true}";

  void move_to_next_line(std::size_t cut, std::size_t item) {
    const std::string line = out_.substr(line_start_, head_bytes_).append(opening_).append(out_, item);
    out_.resize(cut);
    out_.append(kUnfinished) += '\n';
    line_start_ = out_.size();
    out_ += line;
  }

  std::string& out_;
  std::size_t line_start_;
  std::uint64_t room_;
  std::size_t head_bytes_ = 0;
  std::string_view opening_;
  bool in_list_ = false;
};

void write_awaiting(JsonWriter& json, const AgentSummary& agent) {
  json.list("awaiting", agent.awaiting, [&](JsonWriter& item, const AwaitedCommand& command) {
    item.field("agent", agent.id);
    item.field("action", command.action);
    if (!command.args.as_map().empty()) item.field("args", command.args);
    item.field("id", command.id);
  });
}

// Each writes the fields of one kind of reply, but for the list that may be split.
void write_fields(JsonWriter&, const Pong&) {}
void write_fields(JsonWriter&, const Closed&) {}
void write_fields(JsonWriter&, const AgentList&) {}
void write_fields(JsonWriter& json, const Exported& exported) { json.field("tick", exported.tick); }

void write_fields(JsonWriter& json, const Welcome& welcome) {
  json.field("v", welcome.v);
  json.field("server", welcome.server);
  json.field("limits", [&](JsonWriter& limits) {
    for (const NamedLimit& limit : welcome.limits) limits.field(limit.name, limit.value);
  });
}

void write_fields(JsonWriter& json, const Opened& opened) {
  json.field("tick", opened.tick);
  json.field("time", Value::number(seconds_from_micros(opened.time)));
  json.field("agents", opened.agents);
  json.field("resumed", opened.resumed);
  json.field("epoch", opened.epoch);
}

void write_fields(JsonWriter& json, const Updated& updated) {
  if (updated.seq) json.field("seq", *updated.seq);
}

void write_fields(JsonWriter& json, const AgentDetails& agent) {
  json.field("agent", agent.id);
  json.field("tree", agent.tree);
  json.field("enabled", agent.enabled);
  json.field("paused", agent.paused);
  json.field("asleep", agent.asleep);
  json.field("every", agent.every);
  if (!agent.group.empty()) json.field("group", agent.group);
  json.field("vars", agent.vars.is_map() ? agent.vars : Value::map({}));
  json.list("running", agent.running);
  write_awaiting(json, agent);
}

void write_fields(JsonWriter& json, const Refusal& refusal) {
  json.field("code", name_of(refusal.code));
  json.field("message", refusal.message);
  if (refusal.expected) json.field("expected", *refusal.expected);
  if (!refusal.address.empty()) json.field("address", refusal.address);
}

void write_fields(JsonWriter& json, const CommandsReply& reply) {
  const TickOutput& output = reply.output;
  json.field("tick", output.tick);
  if (reply.pushed) json.field("time", Value::number(seconds_from_micros(output.time)));
  json.field("version", output.version);
  if (reply.durable) json.field("durable", *reply.durable);
  if (output.report.errors_left_out) json.field("errors_left_out", output.report.errors_left_out);
}

void write_reply(std::string& out, std::string_view op, const auto& reply, const auto& body) {
  JsonWriter(out).write([&](JsonWriter& json) {
    json.field("op", op);
    if (!reply.world.empty()) json.field("world", reply.world);
    if (!reply.ref.is_null()) json.field("ref", reply.ref);
    write_fields(json, body);
  });
}

}  // namespace

void encode_reply(const Reply& reply, std::uint64_t frame_bytes, std::string& out) {
  // In the order of ReplyBody.
  constexpr std::string_view kOps[] = {"pong",   "welcome",  "opened", "updated", "agent",
                                       "agents", "exported", "closed", "error"};
  static_assert(std::size(kOps) == std::variant_size_v<ReplyBody>);
  const std::size_t start = out.size();
  std::visit([&](const auto& body) { write_reply(out, kOps[reply.body.index()], reply, body); }, reply.body);

  if (const auto* list = std::get_if<AgentList>(&reply.body)) {
    SplitLists lists(out, start, frame_bytes, "agents");
    for (const AgentSummary& agent : list->agents) {
      lists.add_json([&](JsonWriter& json) {
        json.field("agent", agent.id);
        json.field("tree", agent.tree);
        write_awaiting(json, agent);
      });
    }
    lists.finish();
  } else if (const auto* exported = std::get_if<Exported>(&reply.body)) {
    SplitLists lists(out, start, frame_bytes, "brains");
    for (const std::string& brain : exported->brains)
      lists.add_json(brain.empty() ? Value() : Value::string(brain));
    lists.finish();
  } else {
    out += '\n';
  }
}

void encode_commands(const CommandsReply& reply, std::uint64_t frame_bytes, std::string& out) {
  const std::size_t start = out.size();
  write_reply(out, "commands", reply, reply);
  SplitLists lists(out, start, frame_bytes, "commands");
  thread_local CommandWriter commands;
  commands.start_frame(reply.output);
  for (const CommandBatch& batch : reply.output.batches) {
    yield_point();
    commands.start_batch(batch);
    // Copying a few at once costs less than copying each as soon as it is written.
    constexpr std::size_t kCopiedTogether = 16;
    const std::span<const Command> all = batch.commands;
    for (std::size_t at = 0; at < all.size(); at += kCopiedTogether) {
      const std::span<const Command> few = all.subspan(at, std::min(all.size() - at, kCopiedTogether));
      if (const std::string_view text = commands.text_of(batch, few); lists.has_room_for(text.size())) {
        lists.add([&] { out += text; });
        continue;
      }
      for (const Command& command : few) lists.add([&] { out += commands.text_of(batch, {&command, 1}); });
    }
  }
  lists.switch_list("],\"errors\":[");
  for (const TickError& error : reply.output.report.errors) {
    lists.add_json([&](JsonWriter& json) {
      json.field("code", name_of(error.code));
      json.field("message", error.message);
      if (error.agent) json.field("agent", *error.agent);
    });
  }
  lists.finish();
}

}  // namespace brainyard::json
