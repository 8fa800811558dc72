#include "codec/channel/transfer.hpp"
#include "codec/headers.hpp"
#include "codec/writer.hpp"
#include "fuzz/seeds/seeds.hpp"

namespace psgate::fuzz::seeds {

void add_message_channels(Files& files) {
  using enum ChannelPart;
  using codec::Bytes;
  using namespace std::string_literals;
  namespace wire = codec::channel;
  const auto written = [](const auto& structure) { return codec::write(structure, {}).value(); };
  const auto add = [&](const std::string& name, std::initializer_list<std::pair<ChannelPart, Bytes>> parts) {
    for (const auto& [kind, data] : parts)
      (files["message_channel/" + name] += Part::mark).append(1, static_cast<char>(kind)) += data;
  };
  const auto bound_for = [&](const std::string& queue, const Message& message, std::int32_t report = 0) {
    const codec::Md md{.report = report,
                       .next = message.label,
                       .priority = 0,
                       .persistence = 1,
                       .reply_to_q = "R",
                       .reply_to_q_mgr = "FAR"};
    return written(codec::Xqh{.remote_q_name = queue, .md = md}) + message.data;
  };
  const Bytes plain = bound_for("IN", text(intel)), ask = "\5\1", yes = "\5\0"s, beat = "\x09\x31";
  const Bytes waiting = written(codec::Md{.next = {"MQXMIT"}, .persistence = 1}) + bound_for("IN", with_folders(java));
  const auto part_of = [&](std::size_t from, std::size_t length) {
    const Bytes some = plain.substr(from, length);
    return written(wire::Msh{1, static_cast<std::uint32_t>(some.size()), 0, static_cast<std::uint32_t>(plain.size())}) +
           some;
  };

  add("batches", {{to_receiver, ""},
                  {piece, "\x30\1" + plain},
                  {piece, "\x31\2" + bound_for("NEWS", with_folders(mainframe))},
                  {segment, beat},
                  {luwid, "2"},
                  {piece, "\x30\3" + bound_for("NONE", text(java), codec::report_options::exception)},
                  {segment, ask},
                  {command, "9"},
                  {command, "11"},
                  {command, "0"},
                  {segment, beat}});
  add("pieces", {{to_receiver, "1"},
                 {segment, "\4\x10" + part_of(0, 200)},
                 {segment, "\4\0"s + part_of(200, 230)},
                 {segment, "\4\x21" + part_of(430, 999)},
                 {crash, ""},
                 {to_receiver, "1"},
                 {segment, "\2\x31"},
                 {luwid, "9"},
                 {segment, "\2\x31"},
                 {segment, "\3\x31" + written(wire::Numbering{.sequence = 100})},
                 {segment, "\7\x31" + written(wire::Ping{"ping"})}});
  add("full", {{to_receiver, "1"},
               {piece, "\x30\1" + plain},
               {piece, "\x30\2" + plain},
               {piece, "\x30\3" + plain},
               {piece, "\x31\4" + plain},
               {advance, "10"},
               {piece, "\x31\x09" + plain},
               {to_receiver, ""},
               {luwid, "9"},
               {segment, "\2\x31"},
               {command, "6"},
               {command, "10"}});
  add("sending", {{transmit, waiting},
                  {command, "5"},
                  {from_sender, "1"},
                  {segment, yes},
                  {luwid, ""},
                  {segment, yes},
                  {advance, "20"},
                  {segment, "\x09\x30"},
                  {transmit, waiting},
                  {crash, ""},
                  {from_sender, "1"},
                  {luwid, ""},
                  {segment, "\5\2" + written(wire::Verdict{wire::StatusCode::batch_failed})},
                  {segment, "\5\x0A" + written(wire::Verdict{wire::StatusCode::sequence_error, 3})}});
  add("serving", {{to_server, ""},
                  {transmit, waiting},
                  {transmit, written(codec::Md()) + "bare"},
                  {advance, "4"},
                  {segment, yes},
                  {segment, "\5\4"},
                  {to_server, ""},
                  {advance, "50"}});
  const wire::InitialData offer{.capabilities1 = 7,
                                .batch_size = 50,
                                .max_transmission_size = 2000,
                                .sequence_wrap = 100,
                                .channel = "R",
                                .capabilities2 = 3,
                                .q_mgr = "FAR"};
  wire::InitialData objection = offer;
  objection.channel = "S", objection.objections = 0x27, objection.ccsid = 500;
  add("offers", {{bare, ""},
                 {segment, "\1\x31" + written(offer)},
                 {piece, "\x31\1" + plain},
                 {bare, "1"},
                 {segment, "\1\2" + written(objection)},
                 {segment, "\1\0"s + written(objection)},
                 {transmit, waiting}});
}

}  // namespace psgate::fuzz::seeds
