// Against a peer that is not psgate. Its segments are laid out here, little-endian, as they are thought to be.
#include "tests/channels/world.hpp"

namespace psgate::gateway {
namespace {

class Foreign : public World {
 protected:
  static constexpr int initial_data = 1, resync = 2, message = 4, status = 5, heartbeat = 9;

  struct Heard {
    int type = 0, flags = 0;
    std::string luwid, body;
  };

  static std::string number(std::size_t value, std::size_t width = 4) {
    std::string bytes;
    for (; bytes.size() < width; value >>= 8) bytes += static_cast<char>(value);
    return bytes;
  }
  static std::string field(const std::string& text, std::size_t width) {
    return text + std::string(width - text.size(), ' ');
  }
  // At the level of V6, with fast messages and distribution lists.
  static std::string offer(std::size_t capabilities2 = 3) {
    return "ID  " + number(8, 1) + number(7, 5) + number(50, 2) + number(32766) + number(4194304) +
           number(999'999'999) + field("C", 20) + number(capabilities2, 2) + number(437, 2) + field("FAR", 48) +
           number(300) + std::string(4, '\0');
  }
  static std::string transmission(const std::string& data) {
    const std::string md = "MD  " + number(1) + number(0) + number(8) + number(0xFFFFFFFF) + number(0) + number(546) +
                           number(437) + field("MQSTR", 8) + number(0) + number(1) + std::string(52, '\0') +
                           std::string(224, ' ');
    return "XQH " + number(1) + field("IN", 48) + field("B", 48) + md + data;
  }
  static std::string piece(std::size_t sequence, const std::string& bytes, std::size_t whole) {
    return "MSH " + number(sequence) + number(bytes.size()) + number(77) + number(whole) + bytes;
  }

  void say(int type, int flags, const std::string& body = {}, const std::string& luwid = std::string(8, '\0')) {
    std::string length = number(28 + body.size());
    std::ranges::reverse(length);
    Wire& wire = wires.back();
    wire.ends.at(wire.ends[0].site != nullptr ? 0 : 1).inbox += "TSH " + length + "\x02" + static_cast<char>(type) +
                                                                static_cast<char>(flags) + '\0' + luwid + number(546) +
                                                                number(437) + body;
    settle();
  }
  // All since it was last asked.
  std::vector<Heard> heard() {
    Wire& wire = wires.back();
    const std::string stream = std::exchange(wire.ends.at(wire.ends[0].site != nullptr ? 1 : 0).inbox, {});
    std::vector<Heard> all;
    for (std::size_t at = 0, length = 0; at < stream.size(); at += length) {
      length = std::size_t{static_cast<std::uint8_t>(stream[at + 6])} << 8 | static_cast<std::uint8_t>(stream[at + 7]);
      all.push_back({stream[at + 9], static_cast<std::uint8_t>(stream[at + 10]), stream.substr(at + 12, 8),
                     stream.substr(at + 28, length - 28)});
    }
    return all;
  }

  void call_receiver() {
    if (b == nullptr) pair();
    call(*b);
    say(initial_data, 0x31, offer());
    const Heard objection = heard().at(0);
    ASSERT_EQ(objection.flags, 2);
    ASSERT_EQ(objection.body.substr(44, 2), std::string("\0\3", 2));
    say(initial_data, 0x31, offer(0));
    ASSERT_EQ(heard().at(0).flags, 0);
  }
  void answer_sender() {
    if (a == nullptr) pair(), a->define("ALTER CHANNEL(C) CONNAME('far')");
    a->mqsc("START CHANNEL(C)");
    ASSERT_EQ(heard().at(0).type, initial_data);
    say(initial_data, 0, offer(0));
  }
};

TEST_F(Foreign, ItsMessagesArriveWhicheverWayItAsksForTheCommit) {
  call_receiver();
  const std::string whole = transmission("odd");
  say(message, 0x31, piece(1, whole, whole.size()), "LUWID001");
  EXPECT_EQ(heard().at(0).flags, 0);
  say(message, 0x10, piece(2, whole.substr(0, 101), whole.size()) + "pad", "LUWID002");
  say(message, 0x20, piece(2, whole.substr(101), whole.size()), "LUWID002");
  EXPECT_THAT(heard(), IsEmpty());
  say(status, 0x01);
  EXPECT_EQ(heard().at(0).luwid, "LUWID002");
  EXPECT_THAT(b->bodies(), ElementsAre("odd", "odd"));
}

TEST_F(Foreign, AMessageThatIsNotAsLongAsItSaysEndsTheChannelAndItsBatch) {
  const std::string whole = transmission("data");
  for (const std::string& body :
       {piece(2, whole, whole.size() + 1), piece(2, whole, whole.size()) + "more", piece(2, whole, 1U << 30),
        piece(2, "XQH ", 4), piece(2, std::string(428, 'x'), 428), std::string("MSH ")}) {
    call_receiver();
    say(message, 0x30, piece(1, whole, whole.size()));
    say(message, 0x31, body);
    EXPECT_EQ(heard().at(0).flags, 0x0A);
    EXPECT_EQ(b->depth("IN"), 0U);
  }
}

TEST_F(Foreign, ItsResyncIsAnsweredOnlyIfTheBatchIsHere) {
  call_receiver();
  const std::string whole = transmission("x");
  say(message, 0x31, piece(1, whole, whole.size()), "LUWID001");
  call_receiver();
  say(resync, 0x31, number(8) + number(1), "LUWID001");
  EXPECT_EQ(heard().at(0).flags, 0);
  say(resync, 0x31, number(8) + number(2), "LUWID002");
  EXPECT_THAT(heard(), IsEmpty());
  EXPECT_THAT(b->mqsc("DISPLAY CHSTATUS(C) SAVED ALL"),
              AllOf(Shows("CURLUWID(4C55574944303031)"), HasSubstr("RESOLVE CHANNEL(C) there")));
  EXPECT_THAT(b->mqsc("RESOLVE CHANNEL(C) ACTION(COMMIT)"), HasSubstr("FAR will be told"));
  call_receiver();
  say(resync, 0x31, number(8) + number(2), "LUWID002");
  EXPECT_EQ(heard().at(0).flags, 0);
}

TEST_F(Foreign, ANamesakeFromElsewhereCannotTakeItsPlace) {
  call_receiver();
  b->gateway().admission().allow_anonymous = true;
  call(*b, "127.0.0.2");
  say(initial_data, 0x31, offer(0));
  EXPECT_EQ(heard().at(0).flags, 0x0A);
  EXPECT_THAT(b->status(), Shows("STATUS(RUNNING) CONNAME(127.0.0.1)"));
}

TEST_F(Foreign, ItIsNeverAskedAboutABatchInDoubt) {
  answer_sender();
  send({"1"});
  const auto batch = heard();
  ASSERT_EQ(batch.size(), 2U);
  EXPECT_EQ(batch[0].body.substr(0, 24), std::string("MSH \0\0\0\1\0\0\1\xAD\0\0\0\0\0\0\1\xADXQH ", 24));
  EXPECT_EQ(batch[1].flags, 1);
  say(status, 0x08, number(8) + number(7));  // It is closing, which says nothing of the batch.
  answer_sender();
  EXPECT_EQ(heard().at(0).type, status);
  EXPECT_THAT(a->status(), AllOf(Shows("STATUS(RETRYING) INDOUBT(YES)"), HasSubstr("ACTION(COMMIT) here")));
  a->mqsc("RESOLVE CHANNEL(C) ACTION(BACKOUT)");
  answer_sender();
  EXPECT_NE(heard().at(0).luwid, batch[0].luwid);
  say(status, 0);
  EXPECT_THAT(a->status(), Shows("INDOUBT(NO) MSGS(1) RQMNAME(FAR)"));
}

TEST_F(Foreign, ItsAnswerToAHeartbeatIsNotTakenForACommit) {
  answer_sender();
  advance(300s);
  EXPECT_EQ(heard().at(0).type, heartbeat);
  send({"1"});
  EXPECT_EQ(heard().size(), 1U);
  say(status, 0);
  EXPECT_THAT(a->status(), Shows("INDOUBT(YES) MSGS(0)"));
  say(status, 0x0A, number(8) + number(6));
  EXPECT_THAT(a->status(), Shows("INDOUBT(NO) XQMSGSA(1)"));
}

}  // namespace
}  // namespace psgate::gateway
