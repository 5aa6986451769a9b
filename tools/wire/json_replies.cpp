#include "proto/json/reader.hpp"
#include "tools/wire/encodings.hpp"

namespace brainyard::client {
namespace {

// Each field() reads one top-level field of its reply, and passes over one that it does not know.
class JsonReply {
 public:
  JsonReply(std::string_view frame, Answer& answer) : reader_(frame, kDeepestValue), answer_(answer) {}

  void read() {
    // The server always names the op first.
    if (!reader_.open('{', '}') || reader_.key() != "op") reader_.fail("a reply must start with \"op\"");
    const std::string_view op = reader_.string();
    if (op == "commands") return fields(answer_.commands);
    if (op == "pong") return fields(body_of<Pong>(answer_));
    if (op == "welcome") return fields(body_of<Welcome>(answer_));
    if (op == "opened") return fields(body_of<Opened>(answer_));
    if (op == "updated") return fields(body_of<Updated>(answer_));
    if (op == "agent") return fields(body_of<AgentDetails>(answer_));
    if (op == "agents") return fields(body_of<AgentList>(answer_));
    if (op == "exported") return fields(body_of<Exported>(answer_));
    if (op == "closed") return fields(body_of<Closed>(answer_));
    if (op == "error") return fields(body_of<Refusal>(answer_));
    reader_.fail("unknown reply " + quote_name(op));
  }

 private:
  using Key = std::string_view;

  template <class Body>
  void fields(Body& body) {
    while (reader_.more('}')) {
      const Key key = reader_.key();
      if (key == "ref")
        answer_.ref = reader_.value();
      else if (key == "world")
        answer_.world = reader_.string();
      else if (key == "more")
        answer_.more = reader_.boolean();
      else
        field(key, body);
    }
    reader_.expect_end();
  }

  template <class Item>
  void objects(std::vector<Item>& items) {
    reader_.each_item([&] {
      Item& item = items.emplace_back();
      reader_.each_member([&](Key key) { field(key, item); });
    });
  }

  void field(Key, Pong&) { reader_.skip(); }

  void field(Key, Closed&) { reader_.skip(); }

  void field(Key key, Welcome& welcome) {
    if (key == "v")
      welcome.v = reader_.whole_number();
    else if (key == "server")
      welcome.server = reader_.string();
    else if (key == "limits")
      reader_.each_member([&](Key name) {
        welcome.limits.push_back({std::string(name), reader_.whole_number()});
      });
    else
      reader_.skip();
  }

  void field(Key key, Opened& opened) {
    if (key == "tick")
      opened.tick = reader_.whole_number();
    else if (key == "time")
      opened.time = checked_time(reader_.number());
    else if (key == "agents")
      opened.agents = reader_.whole_number();
    else if (key == "resumed")
      opened.resumed = reader_.boolean();
    else if (key == "epoch")
      opened.epoch = reader_.whole_number();
    else
      reader_.skip();
  }

  void field(Key key, Updated& updated) {
    if (key != "seq") return reader_.skip();
    updated.seq = reader_.whole_number();
  }

  void field(Key key, AwaitedCommand& command) {
    if (key == "id")
      command.id = reader_.id();
    else if (key == "action")
      command.action = reader_.string();
    else if (key == "args")
      command.args = reader_.value();
    else
      reader_.skip();
  }

  void field(Key key, AgentSummary& agent) {
    if (key == "agent")
      agent.id = reader_.id();
    else if (key == "tree")
      agent.tree = reader_.string();
    else if (key == "awaiting")
      objects(agent.awaiting);
    else
      reader_.skip();
  }

  void field(Key key, AgentDetails& agent) {
    if (key == "enabled")
      agent.enabled = reader_.boolean();
    else if (key == "paused")
      agent.paused = reader_.boolean();
    else if (key == "asleep")
      agent.asleep = reader_.boolean();
    else if (key == "every")
      agent.every = static_cast<std::uint32_t>(reader_.whole_number());
    else if (key == "group")
      agent.group = reader_.string();
    else if (key == "vars")
      agent.vars = reader_.value();
    else if (key == "running")
      reader_.values(agent.running);
    else
      field(key, static_cast<AgentSummary&>(agent));
  }

  void field(Key key, AgentList& list) { key == "agents" ? objects(list.agents) : reader_.skip(); }

  void field(Key key, Exported& exported) {
    if (key == "tick")
      exported.tick = reader_.whole_number();
    else if (key == "brains")
      reader_.each_item([&] { exported.brains.emplace_back(reader_.skip_null() ? "" : reader_.string()); });
    else
      reader_.skip();
  }

  void field(Key key, Refusal& refusal) {
    if (key == "code")
      refusal.code = refusal_code_named(reader_.string());
    else if (key == "message")
      refusal.message = reader_.string();
    else if (key == "expected")
      refusal.expected = reader_.whole_number();
    else if (key == "address")
      refusal.address = reader_.string();
    else
      reader_.skip();
  }

  void field(Key key, TickError& error) {
    if (key == "code")
      error.code = error_code_named(reader_.string());
    else if (key == "message")
      error.message = reader_.string();
    else if (key == "agent")
      error.agent = reader_.id();
    else
      reader_.skip();
  }

  void field(Key key, ReceivedCommands& received) {
    TickOutput& output = received.output;
    if (key == "tick")
      output.tick = reader_.whole_number();
    else if (key == "time")
      output.time = checked_time(reader_.number());
    else if (key == "version")
      output.version = reader_.string();
    else if (key == "durable")
      received.durable = reader_.whole_number();
    else if (key == "commands")
      reader_.each_item([&] { command(received); });
    else if (key == "errors")
      objects(output.report.errors);
    else if (key == "errors_left_out")
      output.report.errors_left_out = reader_.whole_number();
    else
      reader_.skip();
  }

  void command(ReceivedCommands& received) {
    CommandBatch& batch = received.batch();
    const std::size_t earlier_arguments = batch.arguments.size();
    AgentId agent = 0;
    Word action = kCancel;
    CommandId id = 0;
    reader_.each_member([&](Key key) {
      if (key == "agent")
        agent = reader_.id();
      else if (key == "action")
        action = batch.own_words.intern(reader_.string());
      else if (key == "id" || key == "cancel")
        id = reader_.id();
      else if (key == "args")
        reader_.each_member([&](Key name) {
          batch.arguments.push_back({batch.own_words.intern(name), reader_.value()});
        });
      else
        reader_.skip();
    });
    received.add(agent, action, id, static_cast<std::uint32_t>(batch.arguments.size() - earlier_arguments));
  }

  json::Reader reader_;
  Answer& answer_;
};

}  // namespace

void decode_json_reply(std::string_view frame, Answer& answer) { JsonReply(frame, answer).read(); }

}  // namespace brainyard::client
