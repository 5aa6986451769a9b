// `brainyard ctl`: one action, on the admin ports of one server or of a fleet.
#include <algorithm>
#include <csignal>
#include <future>
#include <thread>

#include "base/log/log.hpp"
#include "base/net/url.hpp"
#include "base/text/json_fields.hpp"
#include "base/threads/clock.hpp"
#include "core/value/text.hpp"
#include "server/net/credentials.hpp"
#include "tools/cli/command.hpp"
#include "tools/ctl/admin_client.hpp"
#include "tools/ctl/answer_text.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kServersAtOnce = 32;
constexpr Duration kDrainPoll = std::chrono::milliseconds(50);

struct CtlAction {
  std::string_view name;
  std::string_view method;
  std::string_view usage;
  std::vector<std::string_view> arguments;  // The parameters that its words fill, in order.
  std::size_t needed_arguments;
  std::vector<std::string_view> options;  // Those that only some actions take.
  TextLines (*text)(const Value&);

  // A world lives on one server, so the others' not having it is no failure.
  bool seeks_a_world() const { return needed_arguments > 0 && arguments[0] == "world"; }
};

const std::vector<CtlAction>& ctl_actions() {
  static const std::vector<CtlAction> actions = {
      {"status", "GET", "", {}, 0, {"expect"}, status_text},
      {"reload", "POST", "", {}, 0, {"expect", "canary", "force", "commit", "note"}, release_text},
      {"promote", "POST", "", {}, 0, {"expect", "commit", "note"}, release_text},
      {"rollback", "POST", "[VERSION]", {"to"}, 0, {"expect", "commit", "note"}, release_text},
      {"restore", "POST", "VERSION", {"version"}, 1, {"commit", "note"}, release_text},
      {"versions", "GET", "", {}, 0, {}, versions_text},
      {"history", "GET", "", {}, 0, {}, history_text},
      {"diff", "GET", "[FROM [TO]]", {"from", "to"}, 0, {}, diff_text},
      {"worlds", "GET", "[PATTERN]", {"match"}, 0, {}, worlds_text},
      {"inspect", "GET", "WORLD AGENT", {"world", "agent"}, 2, {}, agent_text},
      {"trace", "GET", "WORLD AGENT", {"world", "agent"}, 2, {"ticks", "seconds"}, trace_text},
      {"profile", "GET", "", {}, 0, {"seconds"}, profile_text},
      {"drain", "POST", "", {}, 0, {"cancel"}, drain_text},
  };
  return actions;
}

const CtlAction& find_action(std::string_view name) {
  std::vector<std::string_view> names;
  for (const CtlAction& action : ctl_actions()) {
    if (action.name == name) return action;
    names.push_back(action.name);
  }
  throw UsageError(fmt::format("unknown action '{}'.{}", name, suggest(name, names)));
}

std::string actions_usage() {
  std::string usage = "ACTION\n\nActions:";
  for (const CtlAction& action : ctl_actions()) {
    usage += fmt::format("\n  {}{}{}", action.name, action.usage.empty() ? "" : " ", action.usage);
  }
  return usage;
}

class CtlCommand : public CliCommand {
 public:
  void declare(Settings& settings) override {
    settings.arguments(actions_usage(), words_, 1, SIZE_MAX);
    settings.texts("admin", "HOST:PORT", "A server's admin port; repeat it for a fleet", admins_);
    settings.flag("json", "Print each server's answer as one line of JSON", json_);
    settings.text("expect", "HASH", "Fail unless every server ends on this version; reload loads no other",
                  expect_);
    settings.texts("canary", "WORLD", "reload: give the version only to these worlds; * is any text",
                   canary_);
    settings.flag("force", "reload: load the files even if they were rolled back", force_);
    settings.text("commit", "TEXT", "For the history: the commit that the files come from", commit_);
    settings.text("note", "TEXT", "For the history: why the version changes", note_);
    settings.flag("cancel", "drain: stop draining", cancel_);
    settings.count("ticks", "trace: end after this many ticks", ticks_, 1);
    settings.number("seconds", "SECONDS", "trace, profile: end after this long", seconds_, 0.001);
    settings.number("timeout", "SECONDS", "How long to wait for a server, and for it to hand its worlds over",
                    call_.timeout, 0.01, 86400);
    settings.section("Access");
    settings.text("admin-token-file", "FILE", "Its first token is shown to the servers", token_file_);
    settings.flag("tls", "Speak TLS; the next three imply it", tls_);
    settings.text("tls-ca", "FILE", "Trust these PEM authorities, not the system's", ca_);
    settings.text("client-cert", "FILE", "A PEM certificate to show", cert_);
    settings.text("client-key", "FILE", "Its PEM private key", key_);
  }

  int run(const Settings& settings) override {
    choose_action(settings);
    std::signal(SIGPIPE, SIG_IGN);
    prepare_call();
    std::vector<AdminAnswer> answers = call_all();
    const auto lacks_it = [](const AdminAnswer& answer) { return answer.status == 404; };
    if (action_->seeks_a_world() && !std::all_of(answers.begin(), answers.end(), lacks_it))
      std::erase_if(answers, lacks_it);
    bool fine = true;
    for (const AdminAnswer& answer : answers) fine &= show(answer) && meets_expectation(answer);
    return fine ? kExitOk : kExitFailed;
  }

 private:
  void choose_action(const Settings& settings) {
    action_ = &find_action(words_[0]);
    const std::size_t given = words_.size() - 1;
    if (given < action_->needed_arguments || given > action_->arguments.size()) {
      throw UsageError(
          fmt::format("{} takes {}", action_->name, action_->usage.empty() ? "no argument" : action_->usage));
    }
    for (const CtlAction& other : ctl_actions()) {
      for (const std::string_view option : other.options) {
        if (takes(option) || !settings.given_as_flag(option)) continue;
        throw UsageError(fmt::format("{} does not take --{}", action_->name, option));
      }
    }
    if (cert_.empty() != key_.empty()) throw UsageError("--client-cert and --client-key go together");
    if (settings.given_as_flag("expect") && expect_.empty()) throw UsageError("--expect is empty");
    for (const std::string& admin : admins_) addresses_.push_back(parse_address(admin));
    if (addresses_.empty()) throw UsageError("--admin names no server");
  }

  bool takes(std::string_view option) const {
    return std::find(action_->options.begin(), action_->options.end(), option) != action_->options.end();
  }

  void prepare_call() {
    std::string query;
    const auto add = [&query](std::string_view name, std::string_view value) {
      query += fmt::format("{}{}={}", query.empty() ? '?' : '&', name, percent_encoded(value));
    };
    for (std::size_t at = 1; at < words_.size(); ++at) add(action_->arguments[at - 1], words_[at]);
    if (action_->name == "reload") {
      for (const std::string& world : canary_) add("canary", world);
      if (force_) add("force", "true");
      if (!expect_.empty()) add("expect", expect_);
    }
    if (!commit_.empty() && takes("commit")) add("commit", commit_);
    if (!note_.empty() && takes("note")) add("note", note_);
    if (cancel_ && takes("cancel")) add("cancel", "true");
    if (takes("ticks")) add("ticks", std::to_string(ticks_));
    if (takes("seconds")) {
      add("seconds", fmt::format("{}", seconds_));
      call_.timeout += seconds_;
    }
    call_.method = action_->method;
    call_.target = fmt::format("/api/{}{}", action_->name, query);
    if (!token_file_.empty()) call_.token = read_tokens(token_file_).front();
    if (tls_ || !ca_.empty() || !cert_.empty()) call_.tls = make_client_tls(ca_, cert_, key_);
  }

  std::vector<AdminAnswer> call_all() const {
    std::vector<std::future<AdminAnswer>> calls;
    std::vector<AdminAnswer> answers;
    while (answers.size() < addresses_.size()) {
      while (calls.size() < std::min(addresses_.size(), answers.size() + kServersAtOnce)) {
        calls.push_back(
            std::async(std::launch::async, &CtlCommand::call_one, this, addresses_[calls.size()]));
      }
      answers.push_back(calls[answers.size()].get());
    }
    return answers;
  }

  // Only a cluster's answer to `drain` says that it is handing worlds over.
  AdminAnswer call_one(const Address& address) const {
    const Instant deadline = SteadyClock::now() + duration_of(call_.timeout);
    AdminAnswer answer = call_admin(address, call_);
    if (!answer.json.field("handing_over").is_true()) return answer;
    AdminCall look = call_;
    look.method = "GET";
    look.target = "/api/status";
    while (const std::uint64_t left = answer.json.field("worlds").to_unsigned().value_or(0)) {
      if (SteadyClock::now() > deadline)
        return {address, 0,
                json_object({{"error", "it still holds " + counted(left, "world") + " after --timeout"}})};
      std::this_thread::sleep_for(kDrainPoll);
      AdminAnswer status = call_admin(address, look);
      if (status.status != 200) return status;
      if (!status.json.field("draining").is_true())
        return {address, 0, json_object({{"error", "the drain was cancelled"}})};
      answer.json = answer.json.with_field(Value::string("worlds"), status.json.field("worlds"));
    }
    return answer;
  }

  bool show(const AdminAnswer& answer) const {
    const std::string from = to_string(answer.from);
    if (json_) {
      print_line(to_json(answer.json.with_field(Value::string("admin"), Value::string(from))));
    } else if (const Value& error = answer.json.field("error"); error.is_true()) {
      const char* const refused = token_file_.empty() ? "it needs a token: give --admin-token-file"
                                                      : "it refused the token in --admin-token-file";
      log_error("{}: {}", from, answer.status == 401 ? refused : to_text(error));
    } else {
      const std::string prefix = addresses_.size() > 1 ? from + "  " : "";
      for (const std::string& line : action_->text(answer.json)) print_line(prefix + printable(line));
    }
    return answer.status == 200;
  }

  bool meets_expectation(const AdminAnswer& answer) const {
    if (expect_.empty() || !takes("expect")) return true;
    const bool for_canary = takes("canary") && !canary_.empty() && answer.json.field("canary").is_true();
    const std::string_view version = answer.json.field(for_canary ? "canary" : "version").as_string();
    if (version.starts_with(expect_)) return true;
    log_error("{} is on version {}, not {}", to_string(answer.from), version, expect_);
    return false;
  }

  std::vector<std::string> words_;
  std::vector<std::string> admins_ = {"127.0.0.1:7401"};
  std::vector<std::string> canary_;
  std::string expect_;
  std::string commit_;
  std::string note_;
  std::string token_file_;
  std::string ca_;
  std::string cert_;
  std::string key_;
  std::uint64_t ticks_ = 20;
  double seconds_ = 5;
  bool json_ = false;
  bool force_ = false;
  bool cancel_ = false;
  bool tls_ = false;

  const CtlAction* action_ = nullptr;
  std::vector<Address> addresses_;
  AdminCall call_;
};

}  // namespace

CommandSpec ctl_command() {
  return command_spec<CtlCommand>(
      "ctl", "Look at and steer running servers, through their admin ports",
      "brainyard ctl status\n"
      "brainyard ctl inspect forest 7\n"
      "brainyard ctl reload --admin ai-1:7401 --admin ai-2:7401 --expect 3f9c2a71");
}

}  // namespace brainyard
