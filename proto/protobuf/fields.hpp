// The field numbers of proto/brainyard.proto. A test holds the two files together.
#pragma once

#include <cstdint>

namespace brainyard::protobuf {

// clang-format off
enum class ValueField : std::uint32_t {
  kBoolean = 1, kInteger, kUnsignedInteger, kNumber, kText, kList, kMap,
};
enum class ValueListField : std::uint32_t { kItems = 1 };
enum class ValueMapField : std::uint32_t { kKeys = 1, kValues };
enum class RequestField : std::uint32_t {
  kRef = 1, kWorld, kHello, kOpen, kTick, kUpdate, kInspect, kList, kExport, kClose, kPing,
};
enum class HelloField : std::uint32_t { kV = 1, kToken };
enum class OpenField : std::uint32_t { kSeed = 1, kHz, kFresh, kEpoch, kMinTick };
enum class TickField : std::uint32_t { kTick = 1, kTime, kAck, kVersion, kChanges };
enum class UpdateField : std::uint32_t { kSeq = 1, kAck, kChanges };
enum class InspectField : std::uint32_t { kAgent = 1 };
enum class ExportField : std::uint32_t { kAgents = 1 };
enum class ChangesField : std::uint32_t {
  kNames = 1, kDespawn, kSpawn, kControl, kShared, kForget, kEntities, kSet, kColumns, kResults, kEvents,
};
enum class VarField : std::uint32_t { kKey = 1, kValue };
enum class SpawnField : std::uint32_t { kAgent = 1, kTree, kBrain, kVars, kGroup, kEvery };
enum class ControlField : std::uint32_t { kAgent = 1, kEnabled, kTree, kReset, kGroup, kPaused, kEvery };
enum class AgentVarsField : std::uint32_t { kAgent = 1, kVars };
enum class BlockField : std::uint32_t { kIds = 1, kVars };
enum class ColumnField : std::uint32_t {
  kKey = 1, kNumbers, kFloats, kIntegers, kUnsignedIntegers, kBooleans, kValues, kWidth,
};
enum class ResultField : std::uint32_t { kAgent = 1, kId, kSuccess, kValues };
enum class EventField : std::uint32_t { kAgent = 1, kGroup, kName, kData };
enum class ReplyField : std::uint32_t {
  kRef = 1, kWorld, kWelcome, kOpened, kCommands, kUpdated, kAgent, kAgents, kExported, kClosed, kPong,
  kError, kMore,
};
enum class WelcomeField : std::uint32_t { kV = 1, kServer, kLimits };
enum class LimitField : std::uint32_t { kName = 1, kValue };
enum class OpenedField : std::uint32_t { kTick = 1, kTime, kAgents, kResumed, kEpoch };
enum class CommandsField : std::uint32_t {
  kTick = 1, kTime, kVersion, kDurable, kErrorsLeftOut, kNames, kAgents, kActions, kIds, kArgumentCounts,
  kArgumentKeys, kArgumentValues, kErrors,
};
enum class TickErrorField : std::uint32_t { kCode = 1, kMessage, kAgent };
enum class UpdatedField : std::uint32_t { kSeq = 1 };
enum class AgentField : std::uint32_t {
  kAgent = 1, kTree, kAwaiting, kEnabled, kPaused, kAsleep, kEvery, kGroup, kVars, kRunning,
};
enum class AwaitedField : std::uint32_t { kId = 1, kAction, kArgs };
enum class AgentsField : std::uint32_t { kAgents = 1 };
enum class ExportedField : std::uint32_t { kTick = 1, kBrains };
enum class ErrorField : std::uint32_t { kCode = 1, kMessage, kExpected, kAddress };
// clang-format on

}  // namespace brainyard::protobuf
