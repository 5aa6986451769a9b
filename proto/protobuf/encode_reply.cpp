#include "proto/protobuf/codec.hpp"
#include "proto/protobuf/reply_frames.hpp"

namespace brainyard::protobuf {
namespace {

void write_summary(std::string& out, const AgentSummary& agent) {
  put_nonzero(out, AgentField::kAgent, agent.id);
  put_nonempty(out, AgentField::kTree, agent.tree);
  for (const AwaitedCommand& command : agent.awaiting) {
    put_nested(out, AgentField::kAwaiting, [&] {
      put_nonzero(out, AwaitedField::kId, command.id);
      put_nonempty(out, AwaitedField::kAction, command.action);
      if (!command.args.as_map().empty()) put_map(out, AwaitedField::kArgs, command.args);
    });
  }
}

class ReplyWriter {
 public:
  ReplyWriter(const Reply& reply, std::uint64_t frame_bytes, std::string& out)
      : reply_(reply), frame_bytes_(frame_bytes), out_(out) {}

  void operator()(const Pong&) { begin(ReplyField::kPong).finish(); }

  void operator()(const Closed&) { begin(ReplyField::kClosed).finish(); }

  void operator()(const Welcome& welcome) {
    ReplyFrames frames = begin(ReplyField::kWelcome);
    put_nonzero(out_, WelcomeField::kV, welcome.v);
    put_nonempty(out_, WelcomeField::kServer, welcome.server);
    for (const NamedLimit& limit : welcome.limits) {
      put_nested(out_, WelcomeField::kLimits, [&] {
        put_nonempty(out_, LimitField::kName, limit.name);
        put_nonzero(out_, LimitField::kValue, limit.value);
      });
    }
    frames.finish();
  }

  void operator()(const Opened& opened) {
    ReplyFrames frames = begin(ReplyField::kOpened);
    put_nonzero(out_, OpenedField::kTick, opened.tick);
    if (opened.time != 0) put_double(out_, OpenedField::kTime, seconds_from_micros(opened.time));
    put_nonzero(out_, OpenedField::kAgents, opened.agents);
    put_nonzero(out_, OpenedField::kResumed, opened.resumed);
    put_nonzero(out_, OpenedField::kEpoch, opened.epoch);
    put_nonzero(out_, OpenedField::kBulkForms, opened.bulk_forms);
    frames.finish();
  }

  void operator()(const Updated& updated) {
    ReplyFrames frames = begin(ReplyField::kUpdated);
    if (updated.seq) put_uint64(out_, UpdatedField::kSeq, *updated.seq);
    frames.finish();
  }

  void operator()(const AgentDetails& agent) {
    ReplyFrames frames = begin(ReplyField::kAgent);
    write_summary(out_, agent);
    put_nonzero(out_, AgentField::kEnabled, agent.enabled);
    put_nonzero(out_, AgentField::kPaused, agent.paused);
    put_nonzero(out_, AgentField::kAsleep, agent.asleep);
    put_nonzero(out_, AgentField::kEvery, agent.every);
    put_nonempty(out_, AgentField::kGroup, agent.group);
    put_map(out_, AgentField::kVars, agent.vars);
    for (const Value& node : agent.running) put_value(out_, AgentField::kRunning, node);
    frames.finish();
  }

  void operator()(const AgentList& list) {
    ReplyFrames frames = begin(ReplyField::kAgents);
    for (const AgentSummary& agent : list.agents) {
      frames.add([&] { put_nested(out_, AgentsField::kAgents, [&] { write_summary(out_, agent); }); });
    }
    frames.finish();
  }

  void operator()(const Exported& exported) {
    ReplyFrames frames = begin(ReplyField::kExported);
    put_nonzero(out_, ExportedField::kTick, exported.tick);
    frames.end_head();
    for (const std::string& brain : exported.brains) {
      frames.add([&] { put_text(out_, ExportedField::kBrains, brain); });
    }
    frames.finish();
  }

  void operator()(const Refusal& refusal) {
    ReplyFrames frames = begin(ReplyField::kError);
    put_text(out_, ErrorField::kCode, name_of(refusal.code));
    put_nonempty(out_, ErrorField::kMessage, refusal.message);
    if (refusal.expected) put_uint64(out_, ErrorField::kExpected, *refusal.expected);
    put_nonempty(out_, ErrorField::kAddress, refusal.address);
    frames.finish();
  }

 private:
  ReplyFrames begin(ReplyField op) { return {out_, reply_.ref, reply_.world, op, frame_bytes_}; }

  const Reply& reply_;
  std::uint64_t frame_bytes_;
  std::string& out_;
};

}  // namespace

void encode_reply(const Reply& reply, std::uint64_t frame_bytes, std::string& out) {
  std::visit(ReplyWriter(reply, frame_bytes, out), reply.body);
}

}  // namespace brainyard::protobuf
