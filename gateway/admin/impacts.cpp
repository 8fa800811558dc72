#include "gateway/admin/impacts.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>

#include "codec/text.hpp"
#include "gateway/admin/words.hpp"

namespace psgate::gateway::admin::impacts {
namespace {

using enum Impact;

struct Lack {
  std::string_view keywords, idle_values;
  Impact impact;
  std::string_view consequence, advice;
};

constexpr Lack lacks[] = {
    {"CAPEXPRY", "NOLIMIT ASPARENT", will_break, "messages live as long as their own Expiry says",
     "have the applications set Expiry, or pass the messages through a MEDIATION with a step that sets "
     "Root.MQMD.Expiry"},
    {"CUSTOM", "", differs, "none of its settings, such as CAPEXPRY, is read", "check what it was set for"},
    {"STREAMQ", "", will_break, "no copy of a message goes to that queue",
     "give its senders or its getters a new queue, and join the two by a MEDIATION with a COPY step"},
    {"CLUSTER CLUSNL", "", will_break, "no other queue manager learns of the queue",
     "define a QREMOTE for it on each queue manager that uses it"},
    {"REPOS REPOSNL", "", will_break, "the cluster loses a full repository",
     "move the repository to another queue manager first"},
    {"CHAD", "DISABLED", will_break, "a channel that is not defined is refused", "define each channel that is in use"},
    {"CHADEXIT CLWLEXIT", "", differs, "psgate runs no exits", "check what the exit does"},
    {"MSGEXIT MREXIT", "", will_break, "psgate runs no exits",
     "check what the exit does, and do that in an application"},
    {"MCAST", "DISABLED ASPARENT", will_break, "psgate has no multicast",
     "let the subscribers take publications over their channels"},
    {"QSGDISP", "QMGR PRIVATE COPY GROUP", will_break, "without --qsg, the object is this gateway's alone",
     "start each gateway with --qsg and one PostgreSQL store, or connect all its applications to one gateway"},
    {"TRPTYPE", "TCP", will_break, "psgate speaks only TCP", "move the other end to TCP"},
    {"SCOPE", "QMGR", differs, "there is no cell directory", "define a QREMOTE on each queue manager that uses it"},
    {"MAXFSIZE", "DEFAULT", differs, "only MAXDEPTH and MAXMSGL bound the queue", "set those, or --max-store-size"},
    {"MAXPROPL", "NOLIMIT", differs, "only MAXMSGL bounds a message's properties", "set that"},
    {"MAXCHL ACTCHL TCPCHL", "200", differs, "it limits no connections",
     "use --max-connections, or a channel's MAXINST"},
    {"PSCLUS", "ENABLED", differs, "topics with a CLUSTER are still shared", "take the CLUSTER off those topics"},
    {"PUTAUT", "DEF", differs, "a client has the authority of the one user that it is taken for",
     "check that user's authority"},
    {"KAINT", "AUTO 0", differs, "the system's own keep-alive times apply", "use HBINT to find dead peers"},
    {"COMPHDR", "NONE", differs, "headers are not compressed", "use COMPMSG, which compresses the data"},
    {"SSLRKEYC", "0", differs, "a connection keeps its TLS keys", "reconnect now and then if a policy needs new keys"},
    {"CERTVPOL", "ANY", differs, "certificates are verified as OpenSSL does by default", "check that this is enough"},
    {"ACCTMQI ACCTQ ACTVTRC", "OFF QMGR NONE", differs, "no such record is written",
     "use the statistics messages or the metrics"},
};

struct Absence {
  std::string_view words;
  Impact impact;
  std::string_view consequence, advice;
};

constexpr Absence channel_types[] = {
    {"SDR SVR RCVR RQSTR", differs,
     "message channels have been tested only against psgate and tshark, and never with an IBM queue manager",
     "try this one before you rely on it, or use a LINK"},
    {"CLUSSDR CLUSRCVR", will_break, "a gateway cannot be in a cluster of queue managers",
     "define a QREMOTE and a route to each queue manager whose queues are used"},
    {"MQTT", will_break, "MQTT clients cannot connect", "connect them to a NATS server that the gateway has joined"},
    {"AMQP", will_break, "AMQP clients cannot connect", "move them to an MQ client, or to NATS"},
    {"CLNTCONN", differs, "psgate writes no client channel table",
     "keep the table that the clients have, and change its CONNAME if the address changes"},
};

// By the program that a service starts.
constexpr Absence programs[] = {
    {"runmqtrm runmqtmc", will_break, "its trigger monitor will not run",
     "run `psgate trigger-monitor` on the initiation queue, under the system's service manager"},
    {"runmqdlq", will_break, "its dead-letter handler will not run",
     "run `psgate dead-letters` with the same rules table, under the system's service manager"},
    {"runmqlsr", differs, "the gateway does its own listening", "give `psgate serve` the port with --listen"},
    {"strmqbrk runmqchi strmqcsv", harmless, "that program's work is built in"},
};

constexpr Absence commands[] = {
    {"MOVE", differs, "the messages stay", "move them with psgate get and put"},
    {"STOP", differs, "nothing is stopped", "stop the gateway's process, if that is what is meant"},
};

Finding finding_of(const Absence& absence) {
  return {absence.impact, std::string(absence.consequence), std::string(absence.advice)};
}

std::optional<Finding> look_up(std::span<const Absence> table, std::string_view word) {
  const auto found = std::ranges::find_if(table, [&](const Absence& row) { return is_among(word, row.words); });
  return found != table.end() ? std::optional(finding_of(*found)) : std::nullopt;
}

// One of those that every queue manager has, and that do nothing unless they are changed or started.
bool is_supplied(const Request& request) {
  const std::string name = text_of(request.object);
  if (request.object.keyword != "CHANNEL") return name.starts_with("SYSTEM.");
  return (name.starts_with("SYSTEM.DEF.") || name.starts_with("SYSTEM.AUTO.")) && text_of(request, "CONNAME").empty();
}

Finding of_service(const Request& request) {
  const std::string program = text_of(request, "STARTCMD"), control = text_of(request, "CONTROL");
  const bool starts_itself = is_among(control, "QMGR STARTONLY");
  if (program.empty() || (is_supplied(request) && !starts_itself)) return {};
  const std::string command(codec::trim_padding(program + " " + text_of(request, "STARTARG")));
  const auto* known = std::ranges::find_if(programs, [&](const Absence& row) {
    return std::ranges::any_of(words_of(row.words), [&](auto name) { return boost::icontains(command, name); });
  });
  Finding finding = known != std::end(programs)
                        ? finding_of(*known)
                        : Finding{will_break, "the gateway starts no programs",
                                  "run it under the system's service manager, and have it connect as a client"};
  if (finding.impact == will_break && !starts_itself) finding.impact = differs;
  if (finding.impact != harmless) finding.reason += fmt::format(" ({})", command);
  return finding;
}

Finding of_listener(const Request& request) {
  const std::string port = text_of(request, "PORT"), address = text_of(request, "IPADDR");
  if (is_supplied(request) && (port.empty() || port == "0") && !is_among(text_of(request, "CONTROL"), "QMGR STARTONLY"))
    return {};
  if (auto transport = of_setting(request, "TRPTYPE", text_of(request, "TRPTYPE"))) return std::move(*transport);
  return {differs, "a gateway listens where it is told to at its start",
          fmt::format("pass --listen {}:{}", address.empty() ? "0.0.0.0" : address,
                      port.empty() || port == "0" ? "1414" : port)};
}

}  // namespace

std::string text_of(const Term& term) {
  return term.values ? std::string(codec::trim_padding(fmt::to_string(fmt::join(*term.values, ",")))) : "";
}

std::string text_of(const Request& request, std::string_view keyword) {
  const auto found = std::ranges::find(request.rest, keyword, &Term::keyword);
  return found != request.rest.end() ? text_of(*found) : "";
}

Finding of_command(const Request& request) {
  const std::string &verb = request.verb.keyword, &object = request.object.keyword;
  if (verb == "SET" && text_of(request, "OBJTYPE") == "RQMNAME" &&
      text_of(request, "AUTHADD").find("PUT") != std::string::npos && !is_among(text_of(request, "GROUP"), "mqm")) {
    return {will_break, "it grants nothing here", "grant +put on the transmission queue, or on a QREMOTE"};
  }
  if (!is_among(verb, "DEFINE ALTER")) return look_up(commands, verb).value_or(Finding());
  if (object == "SERVICE") return of_service(request);
  if (object == "LISTENER") return of_listener(request);
  if (object != "CHANNEL" || is_supplied(request)) return {};
  return look_up(channel_types, text_of(request, "CHLTYPE")).value_or(Finding());
}

void add_for_message_channel(const Request& request, std::vector<Finding>& findings) {
  if (is_supplied(request) || !is_among(text_of(request, "CHLTYPE"), "SDR SVR RCVR RQSTR")) return;
  findings.push_back(of_command(request));
  if (const std::string methods = text_of(request, "COMPMSG"); !methods.empty() && methods != "NONE") {
    findings.push_back({differs, "COMPMSG has NO effect here: a message channel does not compress",
                        "check that the network can carry the difference"});
  }
}

std::optional<Finding> of_setting(const Request& request, std::string_view keyword, std::string_view value) {
  // Before it was an attribute, it was set in this way.
  if (keyword == "CUSTOM" && boost::icontains(value, "CAPEXPRY") && !boost::icontains(value, "NOLIMIT"))
    keyword = "CAPEXPRY";
  if (keyword == "QSGDISP" && value == "GROUP" && request.broker().group() != nullptr) {
    return Finding{will_break, "QSGDISP(GROUP) has NO effect here: only this member runs the command",
                   "run it on each member"};
  }
  const auto* lack = std::ranges::find_if(lacks, [&](const Lack& row) {
    return is_among(keyword, row.keywords) && !value.empty() && !is_among(value, row.idle_values);
  });
  if (lack == std::end(lacks) || request.verb.keyword == "DELETE") return std::nullopt;
  return Finding{lack->impact, fmt::format("{} has NO effect here: {}", keyword, lack->consequence),
                 std::string(lack->advice)};
}

}  // namespace psgate::gateway::admin::impacts
