// Once their buffers have grown, the codecs allocate for a message, but never for each of its items.
#include <gtest/gtest.h>

#include <thread>

#include "proto/codec.hpp"
#include "tests/requests/write_request.hpp"
#include "tests/support/notation.hpp"
#include "tests/unit/allocation/allocations.hpp"

namespace brainyard::test {
namespace {

constexpr std::uint32_t kWireItems = 500;
constexpr std::size_t kAllocationsOfAMessage = 40;

struct Spelling {
  const char* name;
  Encoding encoding;
  ProtobufForm form;
};
constexpr Spelling kSpellings[] = {{"JSON", Encoding::kJson, ProtobufForm::kPlain},
                                   {"plain", Encoding::kProtobuf, ProtobufForm::kPlain},
                                   {"packed", Encoding::kProtobuf, ProtobufForm::kPacked},
                                   {"bulk", Encoding::kProtobuf, ProtobufForm::kBulk}};

std::vector<Value> values_of_a_game() {
  const Value values = value_of(
      "[[1, 2.5, 3], {x: 1, y: 2}, 18446744073709551615, 'calm', {from: 18446744073709551615, amount: 5}]");
  return {values.as_list().begin(), values.as_list().end()};
}

std::size_t allocations_when_warm(const auto& work) {
  for (int round = 0; round < 3; ++round) work();
  const std::size_t before = allocations;
  work();
  return allocations - before;
}

TEST(WireAllocation, DecodingMakesNoneForEachValueEventOrResult) {
  const std::vector<Value> values = values_of_a_game();
  Request request{.op = Op::kTick, .world = "w", .tick = 1};
  TickInput& changes = request.changes;
  const InputName hit = changes.names.intern("hit");
  ColumnBlock& block = changes.columns.emplace_back();
  for (const Value& value : values)
    block.columns.push_back(
        {changes.names.intern(std::to_string(block.columns.size())), std::vector(kWireItems, value)});
  for (std::uint32_t item = 0; item < kWireItems; ++item) {
    const AgentId agent = UINT64_MAX - item;
    block.ids.push_back(agent);
    changes.assignments.push_back({hit, values[item % values.size()]});
    changes.set.push_back({agent, {item, 1}});
    changes.results.push_back({agent, item + 1, true, Value::list({values[2], values[3]})});
    changes.events.push_back(
        {.to = EventInput::To::kAgent, .agent = agent, .name = hit, .data = values.back()});
  }
  for (const Spelling& spelling : kSpellings) {
    const std::string framed = write_request(spelling.encoding, request, spelling.form);
    const std::string frame = framed.substr(spelling.encoding == Encoding::kJson ? 0 : 4);
    Request decoded;
    const auto decode = [&] { ASSERT_FALSE(decode_request(spelling.encoding, frame, {}, decoded)); };
    EXPECT_LE(allocations_when_warm(decode), kAllocationsOfAMessage) << spelling.name;
    EXPECT_EQ(decoded.changes.events.size(), kWireItems);
  }
}

// A network thread decodes events, and a worker frees their data. A thread that ends frees the last few for
// good.
TEST(WireAllocation, OneThreadReusesWhatAnotherHasFreed) {
  constexpr std::size_t kMaps = 20000;
  const Value data = values_of_a_game().back();
  std::vector<Value> maps;
  const auto make_and_hand_over = [&] {
    while (maps.size() < kMaps) maps.push_back(data.with_field(Value::string("amount"), Value::number(1)));
    std::thread([&maps] { maps.clear(); }).join();
  };
  Value::lasting_string("amount");
  EXPECT_LT(allocations_when_warm(make_and_hand_over), kMaps / 8);
}

TEST(WireAllocation, EncodingMakesNoneForEachCommand) {
  const std::vector<Value> values = values_of_a_game();
  const auto words = std::make_shared<NameTable>();
  const Word go = words->intern("go"), to = words->intern("to");
  TickOutput output{.words = words};
  CommandBatch& batch = output.batches.emplace_back();
  for (std::uint32_t item = 0; item < kWireItems; ++item) {
    batch.arguments.push_back({to, values[item % values.size()]});
    batch.details.push_back({item % 2, item, 1});
    batch.commands.push_back({UINT64_MAX - item, go, item + 1});
  }
  for (const Spelling& spelling : kSpellings) {
    std::string bytes;
    const auto encode = [&] {
      bytes.clear();
      encode_commands(spelling.encoding,
                      {.world = "w", .output = output, .tables = spelling.form == ProtobufForm::kBulk}, {},
                      bytes);
    };
    EXPECT_LE(allocations_when_warm(encode), kAllocationsOfAMessage) << spelling.name;
    EXPECT_GT(bytes.size(), kWireItems * sizeof(AgentId));
  }
}

}  // namespace
}  // namespace brainyard::test
