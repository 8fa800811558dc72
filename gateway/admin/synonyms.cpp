#include "gateway/admin/synonyms.hpp"

#include <map>

#include "broker/objects/attributes.hpp"
#include "gateway/admin/object_types.hpp"
#include "gateway/admin/unsupported.hpp"
#include "gateway/admin/words.hpp"

namespace psgate::gateway::admin {
namespace {

using Synonyms = std::map<std::string_view, std::string_view>;

std::string in_full(const Synonyms& synonyms, const std::string& word) {
  const auto found = synonyms.find(word);
  return found != synonyms.end() ? std::string(found->second) : word;
}

std::string verb_in_full(const std::string& word) {
  static const Synonyms verbs{{"ALT", "ALTER"},        {"ARC", "ARCHIVE"}, {"DEF", "DEFINE"},  {"DEL", "DELETE"},
                              {"DIS", "DISPLAY"},      {"REC", "RECOVER"}, {"REF", "REFRESH"}, {"RES", "RESOLVE"},
                              {"REVERIFY", "RVERIFY"}, {"REV", "RVERIFY"}, {"STA", "START"}};
  return in_full(verbs, word);
}

std::string object_in_full(const std::string& word) {
  static const Synonyms objects{{"APS", "APSTATUS"}, {"ARC", "ARCHIVE"},   {"BP", "BUFFPOOL"},    {"CHI", "CHINIT"},
                                {"CHL", "CHANNEL"},  {"CHS", "CHSTATUS"},  {"CS", "CMDSERV"},     {"DQM", "CHINIT"},
                                {"IND", "INDOUBT"},  {"LSTR", "LISTENER"}, {"MAXSM", "MAXSMSGS"}, {"NL", "NAMELIST"},
                                {"PRO", "PROCESS"},  {"PROC", "PROCESS"},  {"Q", "QUEUE"},        {"QA", "QALIAS"},
                                {"QC", "QCLUSTER"},  {"QL", "QLOCAL"},     {"QM", "QMODEL"},      {"QMS", "QMSTATUS"},
                                {"QR", "QREMOTE"},   {"QS", "QSTATUS"},    {"SBS", "SBSTATUS"},   {"SEC", "SECURITY"},
                                {"STC", "STGCLASS"}, {"THD", "THREAD"},    {"TPC", "TOPIC"},      {"TPS", "TPSTATUS"}};
  return in_full(objects, word);
}

struct Alias {
  std::string_view verbs, objects, word, keywords;
};

constexpr std::string_view any_queue = "QUEUE QLOCAL QMODEL QALIAS QREMOTE";

// A group has those of its members that psgate has.
constexpr Alias aliases[] = {
    {"DEFINE ALTER DISPLAY", any_queue, "TARGQ", "TARGET"},
    {"DISPLAY", any_queue, "QTYPE", "TYPE"},
    {"DISPLAY", "CHANNEL", "TYPE", "CHLTYPE"},
    {"DISPLAY", "QMGR", "SYSTEM",
     "ALTDATE ALTTIME CCSID CMDLEVEL COMMANDQ DEADQ DESCR DISTL MAXHANDS MAXMSGL MAXPRTY MAXUMSGS MONQ PLATFORM "
     "QSGNAME STATINT STATMQI STATQ SYNCPT TRIGINT VERSION"},
    {"DISPLAY", "QMGR", "CHINIT", "DEADQ DEFXMITQ MONCHL QMID STATCHL"},
    {"DISPLAY", "QMGR", "CLUSTER", "CLUSTERS QMID"},
    {"DISPLAY", "QMGR", "EVENT", "AUTHOREV CHLEV CMDEV CONFIGEV INHIBTEV LOCALEV PERFMEV REMOTEEV SSLEV STRSTPEV"},
    {"DISPLAY", "QMGR", "PUBSUB", "PARENT PSMODE PSNPMSG PSNPRES PSRTYCNT PSSYNCPT TREELIFE"},
    {"DISPLAY", "QSTATUS", "MONITOR", "LGETDATE LGETTIME LPUTDATE LPUTTIME MONQ MSGAGE QTIME"},
    {"DISPLAY", "CHSTATUS", "MONITOR", "EXITTIME MONCHL NETTIME XBATCHSZ XQMSGSA XQTIME"},
    {"DISPLAY", "SUB", "SUMMARY", "DEST DESTCORL DESTQMGR DURABLE SUBTYPE SUBUSER TOPICSTR"},
};

// On z/OS the object need not come second. It is sought further on only after a keyword of its own, since a misspelt
// object may well be followed by an attribute that looks like one, such as PROCESS or STGCLASS.
void bring_object_forward(std::vector<Term>& terms) {
  const auto second = terms.begin() + 1;
  const auto object = std::find_if(second, terms.end(), [](const Term& term) {
    return !is_among(term.keyword, "ALL CMDSCOPE FORCE LIKE NOPURGE NOREPLACE PURGE QSGDISP REPLACE WHERE");
  });
  if (object == terms.end()) return;
  std::rotate(second, object, object + 1);
  if (find_object_type(object_in_full(second->keyword)) != nullptr ||
      unsupported::find_command(terms[0].keyword, object_in_full(second->keyword)) != nullptr) {
    return;
  }
  for (const ObjectType& type : object_types()) {
    const auto later = std::find_if(second + 1, terms.end(), [&](const Term& term) {
      return object_in_full(term.keyword) == type.keyword && (term.values || type.kind == broker::Kind::queue_manager);
    });
    if (later == terms.end() || (find_attribute(type.kind, second->keyword) == nullptr &&
                                 !unsupported::is_keyword(terms[0].keyword, type.keyword, second->keyword))) {
      continue;
    }
    std::rotate(second, later, later + 1);
    return;
  }
}

}  // namespace

void spell_out(std::vector<Term>& terms) {
  if (terms.size() < 2) terms.push_back({terms.at(0).offset});
  const std::string verb = terms[0].keyword = verb_in_full(terms[0].keyword);
  bring_object_forward(terms);
  const std::string object = terms[1].keyword = object_in_full(terms[1].keyword);
  std::vector<Term> members;
  for (Term& term : std::span(terms).subspan(2)) {
    std::string& word =
        term.keyword == "WHERE" && term.values && !term.values->empty() ? term.values->front() : term.keyword;
    const Alias* alias = std::ranges::find_if(aliases, [&](const Alias& one) {
      return one.word == word && is_among(verb, one.verbs) && is_among(object, one.objects);
    });
    if (alias == std::end(aliases)) continue;
    std::string_view keywords = alias->keywords;
    const std::string_view first = take_word(keywords);
    if (!keywords.empty() && term.values) continue;  // A group takes no value.
    word = first;
    while (!keywords.empty()) members.push_back({term.offset, std::string(take_word(keywords))});
  }
  std::ranges::move(members, std::back_inserter(terms));
}

}  // namespace psgate::gateway::admin
