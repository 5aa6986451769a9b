#include "tests/unit/proto/wire_helpers.hpp"

namespace brainyard::test {
namespace {

// The frames between bars, then the failure's code. Every size of piece must give the same.
std::string read_stream(std::string_view bytes, std::uint64_t limit = 100,
                        std::optional<Encoding> encoding = {}) {
  const auto in_pieces = [&](std::size_t piece) {
    FrameReader reader(limit, encoding);
    std::string seen;
    for (std::size_t at = 0; at < bytes.size() + piece; at += piece) {
      at < bytes.size() ? reader.append(bytes.substr(at, piece)) : reader.finish();
      while (const auto frame = reader.next()) seen.append(*frame) += '|';
    }
    return reader.failure() ? seen.append(name_of(reader.failure()->code)) : seen;
  };
  std::string whole = in_pieces(bytes.size() + 1);
  for (const std::size_t piece : {1, 2, 3, 7}) EXPECT_EQ(in_pieces(piece), whole) << "in pieces of " << piece;
  return whole;
}

TEST(FrameReader, CutsJsonLinesPastAByteOrderMarkAndBlanks) {
  EXPECT_EQ(read_stream("\xEF\xBB\xBF \r\n{\"a\":1}\r\n\n \t\r\n{}\nlast"), "{\"a\":1}|{}|last|");
  EXPECT_EQ(read_stream(" \n"), "");
  EXPECT_EQ(read_stream(""), "");
}

TEST(FrameReader, CutsProtobufFramesAfterThePreamble) {
  EXPECT_EQ(read_stream("BRNY" + from_hex("00000002410a"
                                          "00000000"
                                          "0000000142")),
            "A\n||B|");
}

TEST(FrameReader, RefusesAnyOtherStart) {
  for (const char* start :
       {"GET / HTTP/1.1\r\n", "[1]\n", " BRNY", "\357\273\277BRNY", "BRNX", "BR", "\xEF\xBB"}) {
    EXPECT_EQ(read_stream(start), "bad_message") << start;
  }
}

TEST(FrameReader, TakesAnyFirstLineWhenToldTheEncoding) {
  EXPECT_EQ(read_stream("\xEF\xBB\xBFoops\n{}", 100, Encoding::kJson), "oops|{}|");
}

TEST(FrameReader, TakesAFrameAtTheLimitAndRefusesOneByteMore) {
  EXPECT_EQ(read_stream("{23}\r\n{234}\n{}\n", 4), "{23}|too_large");
  EXPECT_EQ(read_stream("BRNY" + from_hex("0000000441424344"
                                          "00000005"),
                        4),
            "ABCD|too_large");
}

TEST(FrameReader, RefusesAnEndlessLineBeforeItEnds) {
  FrameReader reader(1000);
  reader.append("{" + std::string(1000, ' '));
  EXPECT_FALSE(reader.next());
  ASSERT_TRUE(reader.failure());
  EXPECT_EQ(reader.failure()->message, "a frame is larger than the limit frame_bytes (1000)");
}

TEST(FrameReader, ReportsAProtobufFrameThatIsCutShort) {
  EXPECT_EQ(read_stream("BRNY" + from_hex("0000000541")), "bad_message");
  EXPECT_EQ(read_stream("BRNY" + from_hex("0000")), "bad_message");
}

TEST(FrameReader, HoldsNoMemoryForALengthThatIsOnlyPromised) {
  FrameReader reader(64 << 20);
  reader.append("BRNY" + from_hex("03ffffff"));
  EXPECT_FALSE(reader.next());
  EXPECT_LT(reader.prepare().size(), 64U << 10);
}

TEST(FrameReader, GivesBackTheMemoryOfALargeFrameOnceSmallOnesFollow) {
  FrameReader reader(64 << 20);
  reader.append("{" + std::string(1 << 20, 'x') + "\n");
  EXPECT_EQ(reader.next()->size(), (1U << 20) + 1);
  EXPECT_GE(reader.prepare().size(), 1U << 20);
  for (int count = 0; count < 100; ++count) {
    reader.append("{}\n");
    EXPECT_EQ(reader.next(), "{}");
  }
  EXPECT_LT(reader.prepare().size(), 100U << 10);
}

}  // namespace
}  // namespace brainyard::test
