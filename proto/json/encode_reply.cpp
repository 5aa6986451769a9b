#include <cstring>

#include "core/value/yield_point.hpp"
#include "proto/json/codec.hpp"
#include "proto/json/writer.hpp"
#include "proto/messages/frame_names.hpp"

namespace brainyard::json {
namespace {

// The lists that end a reply. When a line grows too long it is ended with `more`, and the next line repeats
// all that came before the lists.
class SplitLists {
 public:
  // `out` holds the reply's other fields from `line_start` on. Opens the first list, which every line has.
  SplitLists(std::string& out, std::size_t line_start, std::uint64_t frame_bytes, std::string_view name)
      : out_(out), line_start_(line_start), room_(frame_bytes - std::min(frame_bytes, kUnfinished.size())) {
    put_name(out_, name);
    out_ += '[';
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

// Writes commands, escaping each name once for a whole reply.
class CommandWriter {
 public:
  void write(const TickOutput& output, SplitLists& lists, std::string& out) {
    names_.start_frame(output);
    escaped_.clear();
    ends_.assign(1, 0);
    for (const CommandBatch& batch : output.batches) {
      yield_point();
      names_.start_batch(batch);
      for (const Command& command : batch.commands) lists.add([&] { write_command(batch, command, out); });
    }
  }

 private:
  static constexpr std::string_view kAgent = "{\"agent\":";
  static constexpr std::string_view kAction = ",\"action\":";

  // `,"action":"NAME"}`
  std::string_view action_text(Word word) {
    std::uint32_t number = names_.find(word);
    if (number == 0) number = add_name(word);
    return {escaped_.data() + ends_[number - 1], escaped_.data() + ends_[number]};
  }

  std::uint32_t add_name(Word word) {
    const std::uint32_t number = names_.add(word);
    if (number == ends_.size()) {
      escaped_ += kAction;
      append_json_string(escaped_, names_.text_of(number));
      escaped_ += '}';
      ends_.push_back(escaped_.size());
    }
    return number;
  }

  void write_command(const CommandBatch& batch, const Command& command, std::string& out) {
    char start[32];
    std::memcpy(start, kAgent.data(), kAgent.size());
    out.append(start, std::to_chars(start + kAgent.size(), std::end(start), command.agent).ptr - start);
    if (command.action == kCancel) {
      put_unsigned(out, "cancel", batch.id_of(command));
      out += '}';
      return;
    }
    out += action_text(command.action);
    if (command.detail) write_details(batch, command, out);
  }

  void write_details(const CommandBatch& batch, const Command& command, std::string& out) {
    out.pop_back();
    if (const std::span<const Argument> arguments = batch.arguments_of(command); !arguments.empty()) {
      out += ",\"args\":";
      append_joined(out, "{}", arguments, [&](const Argument& argument) {
        out += action_text(argument.name).substr(kAction.size());
        out.back() = ':';
        append_json(out, argument.value);
      });
    }
    if (const CommandId id = batch.id_of(command)) put_unsigned(out, "id", id);
    out += '}';
  }

  FrameNames names_;
  std::string escaped_;
  std::vector<std::size_t> ends_;  // Of each name's text in escaped_, by its number.
};

void put_awaiting(std::string& out, const AgentSummary& agent) {
  put_name(out, "awaiting");
  append_joined(out, "[]", agent.awaiting, [&](const AwaitedCommand& command) {
    out += "{\"agent\":";
    append_unsigned(out, agent.id);
    put_text(out, "action", command.action);
    if (!command.args.as_map().empty()) put_value(out, "args", command.args);
    put_unsigned(out, "id", command.id);
    out += '}';
  });
}

class ReplyWriter {
 public:
  ReplyWriter(const Reply& reply, std::uint64_t frame_bytes, std::string& out)
      : reply_(reply), frame_bytes_(frame_bytes), out_(out), start_(out.size()) {}

  void operator()(const Pong&) {
    begin("pong");
    end();
  }

  void operator()(const Closed&) {
    begin("closed");
    end();
  }

  void operator()(const Welcome& welcome) {
    begin("welcome");
    put_unsigned(out_, "v", welcome.v);
    put_text(out_, "server", welcome.server);
    put_name(out_, "limits");
    append_joined(out_, "{}", welcome.limits, [&](const NamedLimit& limit) {
      append_json_string(out_, limit.name);
      out_ += ':';
      append_unsigned(out_, limit.value);
    });
    end();
  }

  void operator()(const Opened& opened) {
    begin("opened");
    put_unsigned(out_, "tick", opened.tick);
    put_value(out_, "time", Value::number(seconds_from_micros(opened.time)));
    put_unsigned(out_, "agents", opened.agents);
    put_bool(out_, "resumed", opened.resumed);
    put_unsigned(out_, "epoch", opened.epoch);
    end();
  }

  void operator()(const Updated& updated) {
    begin("updated");
    if (updated.seq) put_unsigned(out_, "seq", *updated.seq);
    end();
  }

  void operator()(const AgentDetails& agent) {
    begin("agent");
    put_unsigned(out_, "agent", agent.id);
    put_text(out_, "tree", agent.tree);
    put_bool(out_, "enabled", agent.enabled);
    put_bool(out_, "paused", agent.paused);
    put_bool(out_, "asleep", agent.asleep);
    put_unsigned(out_, "every", agent.every);
    if (!agent.group.empty()) put_text(out_, "group", agent.group);
    put_value(out_, "vars", agent.vars.is_map() ? agent.vars : Value::map({}));
    put_value(out_, "running", Value::list(agent.running));
    put_awaiting(out_, agent);
    end();
  }

  void operator()(const AgentList& list) {
    begin("agents");
    SplitLists lists(out_, start_, frame_bytes_, "agents");
    for (const AgentSummary& agent : list.agents) {
      lists.add([&] {
        out_ += "{\"agent\":";
        append_unsigned(out_, agent.id);
        put_text(out_, "tree", agent.tree);
        put_awaiting(out_, agent);
        out_ += '}';
      });
    }
    lists.finish();
  }

  void operator()(const Exported& exported) {
    begin("exported");
    put_unsigned(out_, "tick", exported.tick);
    SplitLists lists(out_, start_, frame_bytes_, "brains");
    for (const std::string& brain : exported.brains) {
      lists.add([&] {
        if (brain.empty())
          out_ += "null";
        else
          append_json_string(out_, brain);
      });
    }
    lists.finish();
  }

  void operator()(const Refusal& refusal) {
    begin("error");
    put_text(out_, "code", name_of(refusal.code));
    put_text(out_, "message", refusal.message);
    if (refusal.expected) put_unsigned(out_, "expected", *refusal.expected);
    if (!refusal.address.empty()) put_text(out_, "address", refusal.address);
    end();
  }

 private:
  void begin(std::string_view op) { begin_message(out_, op, reply_.world, reply_.ref); }
  void end() { out_ += "}\n"; }

  const Reply& reply_;
  std::uint64_t frame_bytes_;
  std::string& out_;
  std::size_t start_;
};

}  // namespace

void encode_reply(const Reply& reply, std::uint64_t frame_bytes, std::string& out) {
  std::visit(ReplyWriter(reply, frame_bytes, out), reply.body);
}

void encode_commands(const CommandsReply& reply, std::uint64_t frame_bytes, std::string& out) {
  const TickOutput& output = reply.output;
  const std::size_t start = out.size();
  begin_message(out, "commands", reply.world, reply.ref);
  put_unsigned(out, "tick", output.tick);
  if (reply.pushed) put_value(out, "time", Value::number(seconds_from_micros(output.time)));
  put_text(out, "version", output.version);
  if (reply.durable) put_unsigned(out, "durable", *reply.durable);
  if (output.report.errors_left_out) put_unsigned(out, "errors_left_out", output.report.errors_left_out);

  SplitLists lists(out, start, frame_bytes, "commands");
  thread_local CommandWriter commands;
  commands.write(output, lists, out);
  lists.switch_list("],\"errors\":[");
  for (const TickError& error : output.report.errors) {
    lists.add([&] {
      out += "{\"code\":";
      append_json_string(out, name_of(error.code));
      put_text(out, "message", error.message);
      if (error.agent) put_unsigned(out, "agent", *error.agent);
      out += '}';
    });
  }
  lists.finish();
}

}  // namespace brainyard::json
