#include "codec/pubsub/response.hpp"

#include "codec/pubsub/command_message.hpp"
#include "tests/codec/wire.hpp"

namespace psgate::codec {
namespace {

using namespace wire;

Message folders(const std::vector<std::string>& xml, Coding coding = aix) { return rfh2(coding, xml, nothing(coding)); }

void expect_response(const Message& command, const Response& response, const Message& want) {
  EXPECT_EQ(owned(encode_response(response, command)), want);
  const Response decoded = decode_response(want).value();
  EXPECT_EQ(decoded.completion, response.completion);
  EXPECT_EQ(decoded.reason(), response.reason());
}

void expect_refusal(const Message& command, const Message& want) {
  const auto decoded = decode_valid_command(command);
  ASSERT_FALSE(decoded);
  expect_response(command, {Completion::failed, decoded.error()}, want);
}

TEST(Response, SuccessIsInTheCommandsDialectAndCoding) {
  for (const Coding c : every_coding) {
    expect_response(rfh1_alone("MQPSCommand RegSub", c), {},
                    rfh1_alone("MQPSCompCode 0 MQPSReason 0 MQPSReasonText MQRC_NONE", c));
    expect_response(folders({"<psc/>"}, c), {}, folders({"<pscr><Completion>ok</Completion></pscr>"}, c));
    expect_response(pcf(c, mqcmd_register_subscriber, {}), {},
                    pcf_response(c, mqcmd_register_subscriber, Completion::ok, Reason::none, {}));
  }
}

TEST(Response, Warning) {
  const Response joined{Completion::warning, Error{Reason::already_joined}};
  const std::string psc = "<psc><Command>RegSub</Command></psc>";
  expect_response(rfh1_alone("MQPSCommand RegSub"), joined,
                  rfh1_alone("MQPSCompCode 1 MQPSReason 3157 MQPSReasonText MQRCCF_ALREADY_JOINED"));
  expect_response(
      folders({psc}), joined,
      folders({"<pscr><Completion>warning</Completion><Response><Reason>3157</Reason></Response></pscr>", psc}));
  expect_response(pcf(aix, mqcmd_register_subscriber, {}), joined,
                  pcf_response(aix, mqcmd_register_subscriber, Completion::warning, Reason::already_joined, {}));
}

TEST(Response, Rfh1RefusalsCarryTheirExtraFieldsAndThenTheCommand) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"MQPSCommand Frob", "2336 MQPSReasonText MQRC_RFH_COMMAND_ERROR MQPSCommand Frob MQPSErrorPos 0"},
      {"a b MQPSTopic t", "2336 MQPSReasonText MQRC_RFH_COMMAND_ERROR MQPSErrorPos 4"},
      {"MQPSCommand RegSub MQPSFrob x", "2337 MQPSReasonText MQRC_RFH_PARM_ERROR MQPSParmId MQPSFrob"},
      {"MQPSCommand RegSub MQPSQName a MQPSQName b",
       "2338 MQPSReasonText MQRC_RFH_DUPLICATE_PARM MQPSParmId MQPSQName"},
      {"MQPSCommand RegSub", "2339 MQPSReasonText MQRC_RFH_PARM_MISSING MQPSParmId MQPSTopic"},
      {"MQPSCommand Publish MQPSTopic \"a *\"", "3072 MQPSReasonText MQRCCF_TOPIC_ERROR MQPSTopic \"a *\""},
      {"MQPSCommand Publish MQPSPubOpts Frob", "3084 MQPSReasonText MQRCCF_PUB_OPTIONS_ERROR MQPSPubOpts Frob"},
  };
  for (const auto& [command, fields] : cases) {
    expect_refusal(rfh1_alone(command), rfh1_alone(fmt::format("MQPSCompCode 2 MQPSReason {} {}", fields, command)));
  }
}

TEST(Response, Rfh2RefusalsNameTheElementAndRepeatThePsc) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"<psc><Command>Frob</Command></psc>", "<Reason>2336</Reason><Command>Frob</Command>"},
      {"<psc><Command>RegSub</Command><Frob/></psc>", "<Reason>2337</Reason><Frob></Frob>"},
      {"<psc><Command>RegSub</Command></psc>", "<Reason>2339</Reason><Topic></Topic>"},
      {"<psc><Command>RegSub</Command><RegOpt>&lt;</RegOpt></psc>", "<Reason>3083</Reason><RegOpt>&lt;</RegOpt>"},
  };
  for (const auto& [psc, fields] : cases) {
    expect_refusal(
        folders({"<usr/>", psc}),
        folders({fmt::format("<pscr><Completion>error</Completion><Response>{}</Response></pscr>", fields), psc}));
  }
}

TEST(Response, PcfRefusalsNameTheParameter) {
  expect_refusal(pcf(intel, mqcmd_register_subscriber, {}),
                 pcf_response(intel, mqcmd_register_subscriber, Completion::failed, Reason::parm_count_too_small,
                              {cfin(intel, mqiacf_parameter_id, mqcacf_topic)}));
  expect_refusal(pcf(intel, mqcmd_deregister_subscriber, {cfin(intel, 7, 0)}),
                 pcf_response(intel, mqcmd_deregister_subscriber, Completion::failed, Reason::cfin_parm_id_error,
                              {cfin(intel, mqiacf_parameter_id, 7)}));
  expect_refusal(
      pcf(intel, mqcmd_register_subscriber, {cfin(intel, mqiacf_registration_options, reg_options::direct_requests)}),
      pcf_response(intel, mqcmd_register_subscriber, Completion::failed, Reason::reg_options_error,
                   {cfin(intel, mqiacf_registration_options, reg_options::direct_requests)}));
  expect_refusal(pcf(intel, mqcmd_command_event, {}),
                 pcf_response(intel, mqcmd_command_event, Completion::failed, Reason::cfh_command_error, {}));
}

TEST(Response, ToACommandThatCannotBeParsedCanBeParsed) {
  expect_refusal(rfh1_alone("MQPSCommand \"x"),
                 rfh1_alone("MQPSCompCode 2 MQPSReason 2335 MQPSReasonText MQRC_RFH_STRING_ERROR MQPSErrorPos 12"));
  expect_refusal(folders({"<psc><"}),
                 folders({"<pscr><Completion>error</Completion><Response><Reason>2421</Reason></Response></pscr>"}));
  expect_refusal({{"MQPCF", aix}, "x"},
                 pcf_response(aix, mqcmd_none, Completion::failed, Reason::msg_length_error, {}));
  expect_refusal({{"MQHRF", {0, 65535}}, "RFH "},
                 rfh1_alone("MQPSCompCode 2 MQPSReason 2111 MQPSReasonText MQRC_SOURCE_CCSID_ERROR", java));
}

TEST(Response, NamesNoParameterWhereNoneIsKnown) {
  expect_response(rfh1_alone(""), {Completion::failed, Error{Reason::rfh_parm_error}},
                  rfh1_alone("MQPSCompCode 2 MQPSReason 2337 MQPSReasonText MQRC_RFH_PARM_ERROR"));
}

TEST(Response, CarriesTheUnderlyingReasonAndTheOtherUser) {
  Response response{Completion::failed, Error{Reason::q_name_error}};
  response.problem->underlying = Reason::unknown_object_name;
  response.problem->user_id = "bob";
  const std::pair<Message, Message> cases[] = {
      {rfh1_alone(""),
       rfh1_alone("MQPSCompCode 2 MQPSReason 3076 MQPSReasonText MQRCCF_Q_NAME_ERROR MQPSErrorId 2085 MQPSUserId bob")},
      {pcf(aix, mqcmd_register_subscriber, {}),
       pcf_response(aix, mqcmd_register_subscriber, Completion::failed, Reason::q_name_error,
                    {cfin(aix, mqiacf_error_id, number_of(Reason::unknown_object_name)),
                     cfst(aix, mqcacf_user_identifier, "bob")})},
  };
  for (const auto& [command, want] : cases) {
    expect_response(command, response, want);
    EXPECT_EQ(decode_response(want).value().problem.value().underlying, Reason::unknown_object_name);
  }
}

TEST(Response, FullResponseDescribesTheSubscription) {
  Command subscription{
      .verb = Verb::reg_sub, .topics = {"t"}, .reg_options = reg_options::locked, .sub_identities = {"a", "b"}};
  const Message responses[] = {
      rfh1_alone(
          "MQPSCompCode 0 MQPSReason 0 MQPSReasonText MQRC_NONE MQPSCommand RegSub MQPSRegOpts Locked MQPSTopic t "
          "MQPSSubIdentity a "
          "MQPSSubIdentity b"),
      folders({"<pscr><Completion>ok</Completion></pscr>",
               "<psc><Command>RegSub</Command><RegOpt>Locked</RegOpt><Topic>t</Topic><SubIdentity>a</SubIdentity>"
               "<SubIdentity>b</SubIdentity></psc>"}),
      pcf_response(aix, mqcmd_register_subscriber, Completion::ok, Reason::none,
                   {cfin(aix, mqiacf_registration_options, reg_options::locked), cfst(aix, mqcacf_topic, "t"),
                    cfst(aix, mqcacf_subscription_identity, "a"), cfst(aix, mqcacf_subscription_identity, "b")}),
  };
  for (const Message& want : responses) {
    subscription.wildcards = want.label.format == "MQHRF2" ? Wildcards::levels : Wildcards::characters;
    expect_response(want, {.subscription = subscription}, want);
    EXPECT_EQ(decode_response(want).value().subscription, subscription);
  }
}

TEST(Response, NamesAreComparedWhole) {
  EXPECT_EQ(decode_response(rfh1_alone("MQPSReasonText 1 MQPSCompCode 2 MQPSReason 3073")).value().reason(),
            Reason::not_registered);
}

TEST(Response, OtherMessagesAreNotResponses) {
  const std::pair<Message, std::string_view> cases[] = {
      {text(aix, "x"), "3023"},
      {rfh1_alone("MQPSCompCode 0 MQPSReasonText 0"), "2339"},
      {folders({"<psc/>"}), "2339"},
      {folders({"<pscr><Completion>fine</Completion></pscr>"}), "2337"},
      {folders({"<pscr><Completion>error</Completion></pscr>"}), "2339"},
      {pcf(aix, mqcmd_register_subscriber, {}), "3001"},
  };
  for (const auto& [message, want] : cases) EXPECT_EQ(place_of(decode_response(message)), want);
  EXPECT_EQ(place_of(encode_response({}, text(aix, "x"))), "3023");
}

}  // namespace
}  // namespace psgate::codec
