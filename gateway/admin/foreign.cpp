#include "gateway/admin/foreign.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "codec/text.hpp"
#include "gateway/admin/object_types.hpp"
#include "gateway/admin/words.hpp"

namespace psgate::gateway::admin {
namespace {

using broker::Kind;

constexpr std::string_view of_every_command = "CMDSCOPE QSGDISP CUSTOM IGNSTATE AUTHREC DISTYPE SERVCOMP";

std::string_view foreign_attributes_of(Kind kind) {
  switch (kind) {
    case Kind::queue:
      return "ACCTQ CAPEXPRY CFSTRUCT CLCHNAME CLUSDATE CLUSINFO CLUSQMGR CLUSQT CLUSTIME CLWLPRTY CLWLRANK CLWLUSEQ "
             "IMGRCOVQ INDXTYPE MAXFSIZE MONQ OTELPCTL OTELTRAC PSID QDEPTHHI QDEPTHLO QDPHIEV QDPLOEV "
             "QDPMAXEV QMID QSVCIEV QSVCINT STATQ STGCLASS STREAMQ STRMQOS TPIPE";
    case Kind::topic:
      return "CAPEXPRY CLROUTE CLSTATE CLUSDATE CLUSINFO CLUSQMGR CLUSTIME COMMINFO MCAST QMID";
    case Kind::namelist:
      return "NLTYPE";
    case Kind::channel:
      return "CHLTABLE COMPHDR COMPMSG DEFCDISP KAINT MONCHL PUTAUT RCVDATA SCYDATA SENDDATA STATCHL";
    case Kind::subscription:
      return "DURABLE SELTYPE SUBTYPE";
    case Kind::queue_manager:
      return "ACCTCONO ACCTINT ACCTMQI ACCTQ ACTCHL ACTIVREC ACTVCONO ACTVTRC ADOPTCHK ADOPTMCA ADVCAP AMQPCAP "
             "AUTHEVSC AUTHOREV BRIDGEEV CERTLABL CERTQSGL CERTVPOL CFCONLOS CHAD CHADEV CHADEXIT CHIADAPS CHIDISPS "
             "CHISERVP CHLAUTH CHLEV CLWLDATA CLWLEXIT CLWLLEN CLWLMRUC CLWLUSEQ CMDEV CONFIGEV CPILEVEL CRDATE CRTIME "
             "DEFCLXQ DNSGROUP DNSWLM EXPRYINT GROUPUR IGQ IGQAUT IGQUSER IMGINTVL IMGLOGLN IMGRCOVO IMGRCOVQ IMGSCHED "
             "INHIBTEV INITKEY IPADDRV KEYRPWD LOCALEV LOGGEREV LSTRTMR LU62ARM LU62CHL LUGROUP LUNAME MARKINT MAXCHL "
             "MAXPROPL MONACLS MONCHL MONQ OPORTMAX OPORTMIN OTELPCTL OTELTRAC PERFMEV PSCLUS RCVTIME RCVTMIN RCVTTYPE "
             "REMOTEEV REPOS REPOSNL REVDNS ROUTEREC SCHINIT SCMDSERV SCYCASE SPLCAP SQQMNAME SSLEV SSLKEYR SSLRKEYC "
             "SSLTASKS STATACLS STATCHL STATINT STATMQI STATQ STRSTPEV TCPCHL TCPKEEP TCPNAME TCPSTACK TRAXSTR TRAXTBL "
             "VERSION XRCAP";
    default:
      return {};
  }
}

// Each with the values that restrict nobody, besides a blank.
const std::map<std::string_view, std::string_view>& security_attributes_of(Kind kind) {
  static const std::map<std::string_view, std::string_view> none,
      of_channel{{"SCYEXIT", ""}, {"SENDEXIT", ""}, {"RCVEXIT", ""}, {"CERTLABL", ""}},
      of_q_mgr{{"CONNAUTH", "SYSTEM.DEFAULT.AUTHINFO.IDPWOS"},
               {"SSLCRLNL", ""},
               {"SSLCRYP", ""},
               {"SSLFIPS", "NO"},
               {"SUITEB", "NONE"}};
  return kind == Kind::channel ? of_channel : kind == Kind::queue_manager ? of_q_mgr : none;
}

// Foreign attributes whose effect somebody may rely on. A script still loads, but each gets a note of its own.
struct Lack {
  std::string_view keywords, idle_values, consequence;
};
constexpr Lack lacks[] = {
    {"CAPEXPRY", "NOLIMIT ASPARENT", "messages live as long as their own Expiry says"},
    {"CUSTOM", "", "none of its settings, such as CAPEXPRY, is read"},
    {"STREAMQ", "", "no copy of a message goes to that queue"},
    {"MAXFSIZE", "DEFAULT", "only MAXDEPTH and MAXMSGL bound the queue"},
    {"MAXPROPL", "NOLIMIT", "only MAXMSGL bounds a message's properties"},
    {"MAXCHL ACTCHL TCPCHL", "200", "use --max-connections, or a channel's MAXINST"},
    {"MARKINT", "5000", "a browse mark lasts 5 s"},
    {"PSCLUS", "ENABLED", "topics with a CLUSTER are still shared"},
    {"PUTAUT", "DEF", "a client has the authority of the one user that it is taken for"},
    {"KAINT", "AUTO 0", "the system's own keep-alive times apply"},
    {"COMPHDR COMPMSG", "NONE", "nothing is compressed"},
    {"SSLRKEYC", "0", "a connection keeps its TLS keys"},
    {"CERTVPOL", "ANY", "certificates are verified as OpenSSL does by default"},
    {"AUTHOREV CHLEV CMDEV CONFIGEV INHIBTEV LOCALEV PERFMEV QDPHIEV QDPLOEV QSVCIEV REMOTEEV SSLEV", "DISABLED NONE",
     "no event message is written; see the log and the metrics"},
    {"ACCTMQI ACCTQ ACTVTRC STATCHL STATMQI STATQ", "OFF QMGR", "no such record is written; see the metrics"},
};

constexpr std::string_view foreign_verbs = "DEFINE ALTER DELETE DISPLAY START STOP RESET REFRESH RESUME SUSPEND SET";
constexpr std::string_view foreign_objects =
    "ARCHIVE BUFFPOOL CFSTRUCT CHINIT CMDSERV COMMINFO LISTENER LOG LSSTATUS MAXSMSGS PSID QCLUSTER SERVICE SMDS "
    "STGCLASS SVSTATUS SYSTEM TRACE";
constexpr std::string_view security_objects = "AUTHINFO CHLAUTH POLICY";

std::string text_of(const Term& term) {
  return term.values ? std::string(codec::trim_padding(fmt::to_string(fmt::join(*term.values, ",")))) : "";
}

std::string text_of(const Request& request, std::string_view keyword) {
  const auto found = std::ranges::find(request.rest, keyword, &Term::keyword);
  return found != request.rest.end() ? text_of(*found) : "";
}

// The three rules that a queue manager has had from the start since V7.1.
bool is_default_rule(const Request& request) {
  std::map<std::string, std::string> terms;
  for (const Term& term : request.rest) {
    const bool is_idle = text_of(term).empty() || is_among(text_of(term), "ASQMGR NO");
    if (!is_idle && !is_among(term.keyword, "DESCR ACTION")) terms.emplace(term.keyword, text_of(term));
  }
  const std::string profile = text_of(request.object);
  if (profile == "*") return terms == decltype(terms){{"TYPE", "BLOCKUSER"}, {"USERLIST", "*MQADMIN"}};
  if (profile != "SYSTEM.*" && profile != "SYSTEM.ADMIN.SVRCONN") return false;
  return terms == decltype(terms){{"TYPE", "ADDRESSMAP"},
                                  {"ADDRESS", "*"},
                                  {"USERSRC", profile == "SYSTEM.*" ? "NOACCESS" : "CHANNEL"}};
}

bool is_default_security(const Request& request) {
  const std::string& object = request.object.keyword;
  if (object == "CHLAUTH") return is_default_rule(request);
  return object == "AUTHINFO" && text_of(request.object).starts_with("SYSTEM.DEFAULT.AUTHINFO.") &&
         !(text_of(request, "AUTHTYPE") == "IDPWOS" && text_of(request, "CHCKCLNT") == "REQUIRED");
}

Result<std::string> unenforceable(const Request& request, const Term& term) {
  if (request.caller.ignore_security) return fmt::format("{} is a security setting, and is NOT enforced", term.keyword);
  return fault(
      term, Reason::function_not_supported,
      "{} is a security setting that psgate cannot enforce; use its users, MCAUSER and ADDRLIST instead, and then "
      "remove this or pass --ignore-security",
      term.keyword);
}

const Lack* lack_behind(const Term& term) {
  const std::string value = text_of(term);
  const Lack* found = std::ranges::find_if(lacks, [&](const Lack& lack) {
    return is_among(term.keyword, lack.keywords) && !value.empty() && !is_among(value, lack.idle_values);
  });
  return found != std::end(lacks) ? found : nullptr;
}

Reply ignored(std::string note) { return {.notes = {std::move(note)}}; }

// The broker of a real queue manager keeps these for itself.
bool is_brokers_own_subscription(const std::string& name) {
  return name == "SYSTEM.DEFAULT.SUB" || name.find(" SYSTEM.BROKER.INTER.BROKER.COMMUNICATIONS ") != std::string::npos;
}

}  // namespace

std::optional<Result<Reply>> skip_foreign_command(const Request& request) {
  const std::string &verb = request.verb.keyword, &object = request.object.keyword;
  if (!is_among(verb, foreign_verbs)) return std::nullopt;
  if (is_among(object, security_objects) && !is_among(verb, "DISPLAY DELETE") &&
      text_of(request, "ACTION").find("REMOVE") != 0) {
    if (is_default_security(request))
      return ignored(fmt::format("ignored this {}, which is one of IBM's defaults", object));
    return unenforceable(request, request.object).map(ignored);
  }
  std::string what;
  if (is_among(object, foreign_objects) || is_among(object, security_objects)) what = object;
  if (object == "CLUSTER" && verb == "REFRESH") what = "REFRESH CLUSTER";
  if (object == "CHANNEL" && is_among(verb, "START RESET")) what = verb + " CHANNEL";
  if (object == "QMGR" && is_among(verb, "RESET REFRESH RESUME SUSPEND")) what = verb + " QMGR";
  if (const std::string type = text_of(request, "CHLTYPE");
      object == "CHANNEL" && verb != "DISPLAY" &&
      is_among(type, "SDR SVR RCVR RQSTR CLNTCONN CLUSSDR CLUSRCVR MQTT AMQP")) {
    what = "a channel of type " + type;
  }
  if (object == "SUB" && verb != "DISPLAY" && is_brokers_own_subscription(text_of(request.object)))
    what = "this subscription";
  if (const std::string type = text_of(request, "OBJTYPE");
      object == "AUTHREC" && is_among(type, "AUTHINFO CLNTCONN COMMINFO LISTENER RQMNAME SERVICE")) {
    what = "authority for " + type;
  }
  if (what.empty()) return std::nullopt;
  return ignored(fmt::format("ignored {}, which means nothing here", what));
}

Result<std::vector<std::string>> drop_foreign_terms(Request& request) {
  const ObjectType* type = find_object_type(request.object.keyword);
  const Kind kind = type != nullptr ? type->kind : Kind::authority;
  // DISPLAY SUB selects by two keywords that DEFINE SUB can only ignore.
  const std::string_view foreign =
      kind == Kind::subscription && request.verb.keyword == "DISPLAY" ? "" : foreign_attributes_of(kind);
  const auto& guarded = security_attributes_of(kind);
  std::vector<std::string> notes, dropped;
  std::vector<Term> kept;
  for (Term& term : request.rest) {
    const auto harmless = guarded.find(term.keyword);
    if (harmless != guarded.end() && !text_of(term).empty() && !is_among(text_of(term), harmless->second)) {
      PSGATE_TRY(notes.emplace_back(), unenforceable(request, term));
    } else if (harmless != guarded.end() || is_among(term.keyword, foreign) ||
               is_among(term.keyword, of_every_command)) {
      if (const Lack* lack = lack_behind(term)) {
        notes.push_back(fmt::format("{} has NO effect here: {}", term.keyword, lack->consequence));
      } else {
        dropped.push_back(term.keyword);
      }
    } else {
      kept.push_back(std::move(term));
    }
  }
  request.rest = std::move(kept);
  if (!dropped.empty()) notes.push_back(fmt::format("ignored what means nothing here: {}", fmt::join(dropped, " ")));
  return notes;
}

}  // namespace psgate::gateway::admin
