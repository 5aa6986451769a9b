// Short ways to make, cut and compare frames in tests.
#pragma once

#include <gtest/gtest.h>

#include "core/value/text.hpp"
#include "proto/codec.hpp"
#include "proto/frame_reader.hpp"
#include "tests/requests/write_request.hpp"

namespace brainyard::test {

constexpr Encoding kEncodings[] = {Encoding::kJson, Encoding::kProtobuf};

// A request with every kind of change, written as write_request writes it.
constexpr std::string_view kFullTick =
    R"({"op":"tick","world":"森林","ref":"r1","tick":3,"time":1700000000.25,"version":"abc","ack":1,)"
    R"("despawn":[1,18446744073709551615],)"
    R"("spawn":[{"agent":7,"tree":"wolf","vars":{"hp":10,"pos":[1.5,-2]},"group":"red","every":2},)"
    R"({"agent":0,"brain":"opaque"}],)"
    R"("control":[{"agent":7,"enabled":false,"tree":"boss","reset":true,"group":"","paused":true,"every":5}],)"
    R"("shared":{"world.night":true},"forget":[4],"entities":[{"ids":[9,10],"vars":{"pos":[[1,2],[3,4]]}}],)"
    R"("set":[{"agent":7,"vars":{"target":null,"bag":{"3":"key","gold":9007199254740993}}}],)"
    R"("columns":[{"agents":[7,8],"vars":{"hp":[10,90],"dist":[0.1,12]}}],)"
    R"("results":[{"agent":7,"id":1,"status":"success","values":[null,"x"]},{"agent":7,"id":2,"status":"failure"}],)"
    R"("events":[{"name":"hit","agent":0,"data":{"by":9}},{"name":"help","group":"red"},{"name":"dawn"}]})";

inline std::vector<std::string> frames_of(Encoding encoding, std::string_view bytes) {
  FrameReader reader(UINT32_MAX, encoding);
  reader.append(bytes);
  std::vector<std::string> frames;
  while (const auto frame = reader.next()) frames.emplace_back(*frame);
  EXPECT_EQ(reader.buffered(), 0U);
  return frames;
}

inline std::string frame_of(Encoding encoding, const Request& request) {
  return frames_of(encoding, write_request(encoding, request)).at(0);
}

inline Request request_of(std::string_view frame, Encoding encoding = Encoding::kJson) {
  Request request;
  if (const auto refusal = decode_request(encoding, frame, {}, request)) ADD_FAILURE() << refusal->message;
  return request;
}

// "CODE: message", or "accepted".
inline std::string verdict_on(std::string_view frame, Encoding encoding = Encoding::kJson) {
  Request request;
  const auto refusal = decode_request(encoding, frame, {}, request);
  return refusal ? std::string(name_of(refusal->code)) + ": " + refusal->message : "accepted";
}

inline std::string from_hex(std::string_view hex) {
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2) {
    bytes += static_cast<char>(std::stoi(std::string(hex.substr(at, 2)), nullptr, 16));
  }
  return bytes;
}

inline Value nested_maps(int depth) {
  Value value = Value::integer(1);
  while (depth-- > 0) value = Value::map({{Value::string("k"), value}});
  return value;
}

}  // namespace brainyard::test
