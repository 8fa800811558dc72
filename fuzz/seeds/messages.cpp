#include "codec/pubsub/parameters.hpp"
#include "codec/pubsub/response.hpp"
#include "codec/writer.hpp"
#include "fuzz/seeds/seeds.hpp"

namespace psgate::fuzz::seeds {

using namespace codec;

namespace {

Bytes in(Coding coding, std::string_view text) { return encode_text(text, coding).value(); }

Message chained(auto header, Coding coding, const Message& rest) {
  return Message(prepend(std::move(header), coding, Spliced::of(rest.payload())));
}

Message every_pcf_type(Coding coding) {
  using enum PcfType;
  const Pcf pcf{
      .header = {.version = 3, .command = mqcmd_inquire_q},
      .parameters = {
          PcfParameter::of(mqia_current_q_depth, 42),
          PcfParameter::of(mqca_q_name, in(coding, "Q"), 0),
          {.type = integer_list, .id = mqiacf_q_attrs, .integers = {1, 2}},
          {.type = string_list, .id = mqca_names, .ccsid = 1208, .strings = {"é", "ab"}},
          {.type = byte_string, .id = 7015, .strings = {"\x01\x02\x03"}},
          {.type = integer_filter, .id = mqia_current_q_depth, .filter_operator = mqcfop_greater, .integers = {7}},
          {.type = string_filter, .id = mqca_q_desc, .filter_operator = mqcfop_like, .strings = {in(coding, "a*")}},
          {.type = byte_string_filter,
           .id = mqbacf_connection_id,
           .filter_operator = mqcfop_equal,
           .strings = {"\xFF"}},
          {.type = group,
           .id = mqgacf_command_context,
           .members = {{.type = integer64, .id = mqiamo64_get_bytes, .integers = {1LL << 40}}}},
          {.type = integer64_list, .id = mqiamo64_put_bytes, .integers = {-1, 1}},
      }};
  return {{std::string(formats::admin), coding}, write_pcf(pcf, coding).value()};
}

std::map<std::string, Message> every_structure(Coding coding) {
  const Message body = text(coding), pcf = every_pcf_type(coding);
  Eph eph;
  eph.pcf = pcf.data;
  Cih cih;
  cih.version = 2;
  cih.transaction_id = "CSMI";
  Rmh rmh;
  rmh.strings = in(coding, "from  to");
  rmh.src_name = {4, Rmh::fixed_size};
  rmh.dest_name = {2, Rmh::fixed_size + 6};
  const Message extended = chained(Mde(), coding, body);
  const Xqh xqh{.remote_q_name = "FAR", .md = {.next = extended.label}};
  OtherHeader other;
  other.id = "SAPH";
  other.next = body.label;
  Writer ims(coding);
  ims.integer("LL", std::uint16_t{8});
  ims.reserved(2);
  ims.append(in(coding, "TRAN"));
  const Rfh rfh = make_rfh(R"(OPT_APP_GRP "a ""b""" x-y 1)", coding).value();
  return {
      {"text", body},
      {"pcf", pcf},
      {"rfh-rfh2", chained(rfh, coding, with_folders(java))},
      {"dlh-wih", chained(Dlh{.dest_q_name = "Q"}, coding, chained(Wih(), intel, body))},
      {"xqh-mde", {{std::string(Xqh::format), coding}, write(xqh, coding).value() + extended.data}},
      {"eph", chained(eph, coding, body)},
      {"cih", chained(cih, coding, body)},
      {"iih", chained(Iih(), coding, {{std::string(formats::ims_strings), coding}, ims.finish().value()})},
      {"rmh", chained(rmh, coding, body)},
      {"other", {{"MQHSAP", coding}, write(other, coding).value() + body.data}},
      {"trigger", {{std::string(formats::trigger), coding}, write(Tm{.q_name = "Q"}, coding).value()}},
  };
}

Bytes input_of(const Message& message, Coding reader, std::string_view format = {}) {
  return Bytes{selector_of(message.label.coding), selector_of(reader)}.append(format).append(message.data);
}

void add_structures(Files& files) {
  const auto add = [&](const std::string& path, const Message& message, Coding reader) {
    files[path] = input_of(message, reader, fmt::format("{:8}", message.label.format));
  };
  for (const auto& [name, message] : every_structure(intel)) add("chain/" + name, message, mainframe);
  for (const auto& [name, message] : every_structure(mainframe)) add("convert/" + name, message, intel);
  add("convert/japanese", {{"MQSTR", java}, "価格 100 円、東京"}, {273, 939});
  const FolderText folder{"<usr><a>é</a></usr>"};
  const Message utf16 = chained(make_rfh2({&folder, 1}, java, 1200).value(), java, text({546, 1200}));
  add("convert/utf16", utf16, intel);
  add("chain/utf16", utf16, intel);
}

void add_commands(Files& files) {
  for (const auto& [target, dialect, coding] : dialects) {
    const auto all = commands(dialect, coding);
    for (const auto& [verb, message] : all) {
      files[fmt::format("{}/command-{}", target, static_cast<int>(verb))] = input_of(message, intel);
      files[fmt::format("plain/{}-{}", target, static_cast<int>(verb))] =
          input_of(message, intel, fmt::format("{:8}", message.label.format));
    }
    Problem problem = fail_on(Param::q_name, "Q", Reason::rfh_parm_error, "no").value();
    problem.position = 4;
    problem.underlying = Reason::unknown_object_name;
    problem.user_id = "bob";
    const Message refusal(encode_response({Completion::failed, problem}, all.front().second.payload()));
    files[fmt::format("{}/refusal", target)] = input_of(refusal, java);
  }
}

void add_texts(Files& files) {
  for (const std::int32_t ccsid : {37, 819, 930, 943, 954, 1200, 1208, 1232, 1392, 1399, 5054}) {
    Writer input({});
    input.integer("From", static_cast<std::uint16_t>(ccsid));
    input.integer("To", static_cast<std::uint16_t>(ccsid == 1208 ? 939 : 1208));
    input.reserved(1);
    input.integer("Limit", std::uint8_t{7});
    input.append(in({273, ccsid}, "a\\東京〜é\n😀z"));
    files[fmt::format("ccsid/from-{}", ccsid)] = input.finish().value();
  }
}

}  // namespace

Message text(Coding coding) { return {{std::string(formats::string), coding}, in(coding, "café au lait\n")}; }

Message with_folders(Coding coding) {
  const FolderText folders[] = {
      {"<mcd><Msd>jms_text</Msd></mcd>"},
      {"<jms><Dst>topic://a/b</Dst><Pri>4</Pri></jms>"},
      {"<usr><n dt='i4'>2</n><s>a&amp;&#x41;</s><g><z xsi:nil='true'/></g></usr>"},
      {"<app content='properties'><r dt='r8'>1.5</r></app>"},
  };
  return Message(prepend_folders(folders, coding, Spliced::of(text(coding).payload())));
}

std::vector<std::pair<Verb, Message>> commands(Dialect dialect, Coding coding) {
  const bool is_v6 = dialect != Dialect::rfh2;
  const std::string pattern = is_v6 ? "a/*" : "a/#";
  Command publish{.topics = {"a/b"}, .pub_options = pub_options::retain, .pub_time = "2026040112000000", .seq_num = 1};
  if (is_v6) publish.data = {"text", 7};
  if (dialect == Dialect::rfh1) publish.user_pairs = {{"n", "2"}};
  const Command list[] = {
      {.verb = Verb::reg_pub, .topics = {"a/b"}},
      {.verb = Verb::reg_sub,
       .topics = {pattern},
       .reg_options = reg_options::full_response | reg_options::join_shared | reg_options::inform_if_retained,
       .q_name = "SUB",
       .sub_name = "name",
       .sub_user_data = "data",
       .filter = is_v6 ? std::nullopt : std::optional("Root.MQRFH2.usr.n = 2"),
       .sub_identities = {"me"}},
      publish,
      {.verb = Verb::req_update, .topics = {pattern}, .q_name = "SUB", .sub_name = "name"},
      {.verb = Verb::delete_pub, .topics = {pattern}, .del_options = del_options::local},
      {.verb = Verb::dereg_sub, .q_name = "SUB", .sub_name = "name", .sub_identities = {"me"}},
      {.verb = Verb::dereg_pub, .reg_options = reg_options::dereg_all},
  };
  std::vector<std::pair<Verb, Message>> messages;
  for (Command command : list) {
    if (!is_v6 && (command.verb == Verb::reg_pub || command.verb == Verb::dereg_pub)) continue;
    command.wildcards = is_v6 ? Wildcards::characters : Wildcards::levels;
    const bool has_body = command.verb == Verb::publish && dialect != Dialect::pcf;
    const Message body = has_body ? with_folders(coding) : Message({"", coding}, "");
    messages.emplace_back(command.verb,
                          encode_command({.dialect = dialect, .command = command, .body = body.payload()}, coding));
  }
  return messages;
}

void add_messages(Files& files) {
  add_structures(files);
  add_commands(files);
  add_texts(files);
}

}  // namespace psgate::fuzz::seeds
