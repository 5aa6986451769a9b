// A session driven by hand, so that the order of reading, answering and stopping is the test's.
#include "server/session/session.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "server/worlds/world_host.hpp"

namespace brainyard {
namespace {

TEST(StoppingSession, AnswersEveryWholeRequestThatItHadRead) {
  WorldHost host(HostSetup{.threaded = false});
  const auto session = std::make_shared<Session>(host, host.driver_context(0), SessionOptions{});
  session->start([] {});
  std::string requests;
  std::string expected;
  for (int ref = 1; ref <= 20; ++ref) {
    requests += fmt::format("{{\"op\":\"ping\",\"ref\":{}}}\n", ref);
    expected += fmt::format("{{\"op\":\"pong\",\"ref\":{}}}\n", ref);
  }
  requests += R"({"op":"pi)";
  const std::span<char> room = session->prepare();
  session->commit(requests.copy(room.data(), room.size()));

  session->wind_up();
  Conversation::Next next = Conversation::Next::kAgain;
  while (next == Conversation::Next::kAgain) next = session->advance();

  EXPECT_EQ(next, Conversation::Next::kEnd);
  std::string replies;
  for (std::string some; session->take_output(some);) replies += some;
  EXPECT_EQ(replies, expected);
  session->close();
}

}  // namespace
}  // namespace brainyard
