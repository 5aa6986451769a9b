// The one declaration of a kind of node, from which its checks, docs, editor entry and schema all come.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/value/value.hpp"

namespace brainyard {

enum class Category : std::uint8_t { kAction, kCondition, kDecorator, kComposite };

// What an argument is by the time that a node's kind sees it.
enum class ArgType : std::uint8_t {
  kBool,
  kInt,  // These two: a number, or for a built-in node a string holding an expression.
  kFloat,
  kString,
  kExpression,  // A string; a number or boolean in the file has become its text.
  kJson,        // Any value.
};

// What a string argument is the name of. For kLocals, its keys are names.
enum class Named : std::uint8_t { kNothing, kEvent, kSentEvent, kAction, kLocals };

// What a built-in node's input needs, or what its output is given, for checks at load.
enum class Holds : std::uint8_t {
  kAnything,
  kNumber,
  kList,
  kMap,
  // Inputs whose variable the node changes.
  kChangedList,
  kChangedMap,
  // Outputs.
  kNothing,
  kItem,        // Of the list in the first input.
  kSomeItems,   // The same, as a list.
  kField,       // Of the map in the first input: the one that the argument `field` names.
  kValue,       // The first input, or else the argument `value`.
  kExpression,  // The result of the argument `value`.
  kEventData,
  kCommandResult,
  kCalleeResult,
};

// What a node is to tools that treat some nodes in a special way, such as the console.
enum class Role : std::uint8_t {
  kOther,
  kTest,  // It passes if its first expression is true.
  kIsNull,
  kNotNull,
  kGameCondition,
  kCooldown,
  kCommand,
  kGameCommand,  // These two send their own name; the first awaits a result.
  kGameSend,
  kSubtree,
  kScope,
  kParallel,
  kOnce,
  kWait,
  kWaitForEvent,
  kTimeout,
  kListen,
  kDelay,
  kStateMachine,
  kState,
  kTransition,
  kOnEnter,
  kOnExit,
  kFinally,
  kRestart,
};

// Which results a node can have, given its children's: see outcomes.hpp.
struct LintedNode;
struct Outcomes;
using OutcomeRule = std::function<Outcomes(const LintedNode&)>;

struct ArgSpec {
  std::string name;
  ArgType type = ArgType::kJson;
  std::string doc;
  bool required = false;
  bool list = false;                 // A list of `type`.
  Value fallback;                    // Filled in when the file gives none.
  std::vector<std::string> options;  // If not empty, the only strings allowed.
  int stand_in = -1;                 // An input that may be named in place of a required argument.
  Named names = Named::kNothing;
  bool is_hint = false;  // The type and options are only for editors: any value is passed as it is.
};

// The events that a script can notice.
struct ScriptEvents {
  std::vector<std::string> taken;
  bool takes_any = false;     // It computes a name.
  bool wakes_on_any = false;  // It can return "waiting".
};

constexpr int kAnyNumber = -1;

struct NodeSpec {
  // Whether it is the built-in node of that name, and not a script's namesake.
  bool is_built_in(std::string_view kind) const { return name == kind && !scripted; }

  std::string name;
  Category category = Category::kAction;
  std::string doc;
  std::vector<std::string> aliases;
  std::vector<ArgSpec> args;
  // Labels. A final "?" makes one optional, and a final "..." lets it repeat, from no times up.
  std::vector<std::string> input;
  std::vector<std::string> output;
  std::vector<Holds> input_holds;  // By label. One that is left out holds anything.
  std::vector<Holds> output_holds;
  int min_children = 0;    // Fewer is an error.
  int max_children = 0;    // More is a warning, and the rest are dropped.
  bool open_args = false;  // Takes arguments that it does not declare, as a bare Lua function does.
  bool scripted = false;
  bool hidden = false;  // Made by the loader only: no file may name it, and no listing shows it.
  bool is_new = false;  // A built-in that the first release lacked, so a game may have its own of that name.
  Role role = Role::kOther;
  std::string subject;   // The argument that tells nodes of this kind apart, such as a Command's action.
  OutcomeRule outcomes;  // Without one, any result is possible, but a condition never runs on.
  std::optional<ScriptEvents> script_events;  // A scripted node without it may take any event.
};

// The name under which the console's page knows a role. Empty for the roles that it does not use.
std::string_view role_word(Role role);

}  // namespace brainyard
