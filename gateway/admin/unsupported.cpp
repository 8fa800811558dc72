#include "gateway/admin/unsupported.hpp"

#include "gateway/admin/words.hpp"

namespace psgate::gateway::admin::unsupported {
namespace {

constexpr std::string_view queues = "QUEUE QLOCAL QMODEL QALIAS QREMOTE";

constexpr Command command_table[] = {
    {"ALTER", "AUTHINFO BUFFPOOL CFSTRUCT COMMINFO LISTENER PSID SECURITY SERVICE SMDS STGCLASS TRACE"},
    {"ARCHIVE", "LOG"},
    {"BACKUP", "CFSTRUCT"},
    {"DEFINE", "AUTHINFO BUFFPOOL CFSTRUCT COMMINFO LISTENER LOG MAXSMSGS PSID SERVICE STGCLASS"},
    {"DELETE", "AUTHINFO BUFFPOOL CFSTRUCT COMMINFO LISTENER POLICY PSID SERVICE STGCLASS"},
    {"DISPLAY",
     "APSTATUS ARCHIVE AUTHINFO AUTHSERV CFSTATUS CFSTRUCT CHINIT CMDSERV COMMINFO GROUP LISTENER LOG LSSTATUS "
     "MAXSMSGS POLICY QCLUSTER SECURITY SERVICE SMDS SMDSCONN STGCLASS SVSTATUS SYSTEM THREAD TRACE USAGE"},
    {"MOVE", "QLOCAL", "CMDSCOPE QSGDISP TOQLOCAL TYPE", "the messages stay; move them with psgate get and put"},
    {"PURGE", "CHANNEL", "CHLTYPE CLIENTID"},
    {"RECOVER", "BSDS CFSTRUCT"},
    {"REFRESH", "CLUSTER QMGR"},
    {"RESET", "CHANNEL", "CHLDISP CMDSCOPE SEQNUM"},
    {"RESET", "CFSTRUCT QMGR QSTATS SMDS TPIPE"},
    {"RESOLVE", "CHANNEL", "ACTION CHLDISP CMDSCOPE"},
    {"RESOLVE", "INDOUBT"},
    {"RESUME", "QMGR"},
    {"RVERIFY", "SECURITY"},
    {"SET", "ARCHIVE LOG POLICY SYSTEM"},
    {"START", "CHINIT CMDSERV LISTENER QMGR SERVICE SMDSCONN TRACE"},
    {"STOP", "LISTENER QMGR", {}, "the gateway goes on listening until its process is stopped"},
    {"STOP", "CHINIT CMDSERV SERVICE SMDSCONN TRACE"},
    {"SUSPEND", "QMGR"},
};

struct Keywords {
  std::string_view verbs, objects;  // None stands for all.
  std::string_view keywords;
};

constexpr Keywords keyword_table[] = {
    {{}, {}, "AUTHREC CMDSCOPE CUSTOM DISTYPE QSGDISP SERVCOMP"},
    {{},
     queues,
     "ACCTQ CAPEXPRY CFSTRUCT CLCHNAME CLUSDATE CLUSQMGR CLUSQT CLUSTIME CLWLPRTY CLWLRANK CLWLUSEQ IMGRCOVQ INDXTYPE "
     "MAXFSIZE OTELPCTL OTELTRAC PSID QMID "
     "STGCLASS STREAMQ STRMQOS TPIPE"},
    {"DISPLAY", queues, "CLUSINFO"},
    {{}, "TOPIC TCLUSTER", "CAPEXPRY CLROUTE CLSTATE CLUSDATE CLUSQMGR CLUSTIME COMMINFO MCAST QMID"},
    {"DISPLAY", "TOPIC TCLUSTER", "CLUSINFO"},
    {{}, "NAMELIST", "NLTYPE"},
    {"DEFINE ALTER", "SUB", "DURABLE SELTYPE SUBTYPE"},
    {{},
     "CHANNEL CLUSQMGR",
     "AUTOSTART CERTLABL COMPHDR DEFCDISP KAINT PUTAUT RCVDATA RCVEXIT SCYDATA SCYEXIT SENDDATA "
     "SENDEXIT"},
    {"DELETE", "CHANNEL", "CHLTABLE"},
    {"PING START STOP", "CHANNEL", "CHLDISP CHLTYPE CLIENTID"},
    // Of the types of channel that psgate lacks.
    {"DISPLAY", "CHANNEL CLUSQMGR",
     "AFFINITY AMQPKA BACKLOG BATCHHB BATCHINT BATCHLIM BATCHSZ CLNTWGHT CLUSNL CLUSTER CLWLPRTY CLWLRANK CLWLWGHT "
     "CONNAME CONVERT DEFRECON JAASCFG LOCLADDR LONGRTY LONGTMR MCANAME MCATYPE MODENAME MRDATA MREXIT MRRTY MRTMR "
     "MSGDATA MSGEXIT NETPRTY NPMSPEED PASSWORD PORT PROPCTL PROTOCOL QMNAME RESETSEQ SEQWRAP SHORTRTY SHORTTMR "
     "SPLPROT SSLKEYP SSLKEYR TMPMODEL TMPQPRFX TPNAME TPROOT USECLTID USEDLQ USERID XMITQ"},
    {{},
     "QMGR",
     "ACCTCONO ACCTINT ACCTMQI ACCTQ ACTCHL ACTIVREC ACTVCONO ACTVTRC ADOPTCHK ADOPTMCA ADVCAP AMQPCAP AUTHEVSC "
     "BRIDGEEV CERTLABL CERTQSGL CERTVPOL CFCONLOS CHAD CHADEV CHADEXIT CHIADAPS CHIDISPS CHISERVP "
     "CLWLDATA CLWLEXIT CLWLLEN CLWLMRUC CLWLUSEQ CONNAUTH CPILEVEL CRDATE CRTIME DEFCLXQ "
     "DNSGROUP DNSWLM EXPRYINT GROUPUR IGQ IGQAUT IGQUSER IMGINTVL IMGLOGLN IMGRCOVO IMGRCOVQ IMGSCHED "
     "INITKEY IPADDRV KEYRPWD LOGGEREV LSTRTMR LU62ARM LU62CHL LUGROUP LUNAME MAXCHL MAXPROPL MONACLS "
     "OPORTMAX OPORTMIN OTELPCTL OTELTRAC PSCLUS QMGRPROD RCVTIME RCVTMIN RCVTTYPE REPOS "
     "REPOSNL REVDNS ROUTEREC SCHINIT SCMDSERV SCYCASE SPLCAP SQQMNAME SSLCRLNL SSLCRYP SSLFIPS SSLKEYR "
     "SSLRKEYC SSLTASKS STATACLS SUITEB TCPCHL TCPKEEP TCPNAME TCPSTACK "
     "TRAXSTR TRAXTBL XRCAP"},
    {"DISPLAY", "QMGR", "EVENT"},
    {"DISPLAY", "CHSTATUS",
     "AMQPKA BATCHES BATCHSZ BUFSRCVD BUFSSENT CHLDISP COMPHDR COMPRATE COMPTIME CURLUWID CURMSGS CURSEQNO "
     "EXITTIME INDOUBT JOBNAME KAINT LOCLADDR LONGRTS LSTLUWID LSTSEQNO MAXMSGL MCASTAT MONCHL MONITOR NETTIME "
     "NPMSPEED PORT QMNAME RPRODUCT RQMNAME RVERSION SHARECNV SHORT SHORTRTS SSLCERTI SSLCERTU SSLKEYDA SSLKEYTI "
     "SSLRKEYS STATCHL STOPREQ SUBSTATE TPROOT USECLTID XBATCHSZ XMITQ XQMSGSA XQTIME"},
    // Of MQTT and AMQP channels.
    {"DISPLAY", "CHSTATUS",
     "CHLSDATE CHLSTIME CLIENTID CLNTUSER CLNTUSR CONNECTIONS CONNS INDOUBTIN INDOUBTOUT LMSGDATE LMSGTIME MSGRCVD "
     "MSGSNT PENDING PROTOCOL SUMMARY"},
    {"DISPLAY", "CLUSQMGR",
     "ALTDATE ALTTIME CHANNEL CLUSDATE CLUSTIME COMPMSG DEFTYPE DESCR DISCINT HBINT MAXMSGL MCAUSER QMTYPE SSLCAUTH "
     "SSLCIPH SSLPEER STATUS SUSPEND TRPTYPE VERSION"},
    {"DISPLAY", "CONN QSTATUS", "APPLDESC ASID EXTURID HSTATE PID PSBNAME PSTID QMURID TASKNO TID TRANSID"},
    {"DISPLAY", "CONN",
     "CLIENTID CONNOPTS CONNTAG DEST DESTQMGR NID SUBID SUBNAME TOPICSTR UOWLOG UOWLOGDA UOWLOGTI URDISP"},
    {"DISPLAY", "QSTATUS", "ASTATE CURFSIZE CURMAXFS MEDIALOG MONQ QTIME URID URTYPE"},
    {"DISPLAY", "QMSTATUS",
     "ARCHLOG ARCHSZ AUTOCLUS CHINIT CHKPTCNT CHKPTOPS CHKPTSZ CURRLOG DATFSSZ DATFSUSE DATPATH DISKLSN HOSTNAME "
     "INSTDESC INSTNAME INSTPATH LDAPCONN LOG LOGEXTSZ LOGFSSZ LOGFSUSE LOGINUSE LOGPATH LOGPRIM LOGSEC LOGSTRDA "
     "LOGSTRL LOGSTRTI LOGTYPE LOGUTIL MEDIALOG MEDIASZ QMFSENC QMFSSZ QMFSUSE RECLOG RECSZ REUSESZ STANDBY STARTDA "
     "STARTTI TYPE UNICLUS"},
    // Of native high availability.
    {"DISPLAY", "QMSTATUS",
     "ACKLSN ALTDATE ALTTIME BACKLOG CONNACTV CONNGRP CONNINST GRPADDR GRPLSN GRPNAME GRPROLE GRPVER GRSTATUS "
     "HASTATUS INITLSN INITTIME INSTANCE INSYNC LIVETIME NHATYPE QUORUM RCOVLSN RCOVTIME REPLADDR ROLE SYNCTIME"},
    {"DISPLAY", "PUBSUB", "SUBCOUNT TPCOUNT"},
    {"DISPLAY", "SBSTATUS TPSTATUS", "MCASTREL"},
    {"DISPLAY", "TPSTATUS", "CAPEXPRY CLROUTE CLUSTER COMMINFO MCAST"},
    {"RESET", "CLUSTER", "QUEUES"},
};

constexpr std::string_view security_objects = "AUTHINFO POLICY";

// Each with the value that restricts nobody, besides a blank.
struct Guard {
  std::string_view object, keywords, idle_value;
};
constexpr Guard guards[] = {
    {"CHANNEL", "CERTLABL RCVEXIT SCYEXIT SENDEXIT"},
    {"QMGR", "CONNAUTH", "SYSTEM.DEFAULT.AUTHINFO.IDPWOS"},
    {"QMGR", "SSLCRLNL SSLCRYP"},
    {"QMGR", "SSLFIPS", "NO"},
    {"QMGR", "SUITEB", "NONE"},
};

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
    {"PSCLUS", "ENABLED", "topics with a CLUSTER are still shared"},
    {"PUTAUT", "DEF", "a client has the authority of the one user that it is taken for"},
    {"KAINT", "AUTO 0", "the system's own keep-alive times apply"},
    {"COMPHDR", "NONE", "headers are not compressed; COMPMSG compresses the data"},
    {"SSLRKEYC", "0", "a connection keeps its TLS keys"},
    {"CERTVPOL", "ANY", "certificates are verified as OpenSSL does by default"},
    {"ACCTMQI ACCTQ ACTVTRC", "OFF QMGR", "no such record is written; see the metrics"},
};

constexpr Value value_table[] = {
    {"CHANNEL CHSTATUS", "CHLTYPE", "SDR SVR RCVR RQSTR CLNTCONN CLUSSDR CLUSRCVR MQTT AMQP", true},
    {"CHANNEL", "CHLTABLE", "CLNTTBL", true},
    {"CHANNEL", "COMPMSG", "LZ4FAST LZ4HIGH"},
    {"CHANNEL", "TRPTYPE", "DECNET LU62 NETBIOS SPX UDP"},
    {"AUTHREC ENTAUTH", "OBJTYPE", "AUTHINFO CLNTCONN COMMINFO LISTENER RQMNAME SERVICE", true},
    {queues, "TYPE", "QCLUSTER"},
    {queues, "DEFBIND", "NOTFIXED GROUP"},
    {queues, "DEFTYPE", "SHAREDYN", false, "PERMDYN"},
    {queues, "SCOPE", "CELL"},
    {"TOPIC", "TYPE", "CLUSTER"},
    {"TCLUSTER", "TYPE", "LOCAL"},
    {"TOPIC TCLUSTER", "CLSTATE", "PENDING ERROR"},
    {"QMGR", "PLATFORM", "AIX APPLIANCE MVS NSK NSS OPENVMS OS2 OS400 VMS VSE WINDOWS WINDOWSNT ZOS"},
    {"SUB SBSTATUS TPSTATUS", "SUBTYPE", "PROXY"},
    {"CHSTATUS", "SAVED", "*"},
    {"CHSTATUS", "STATUS", "BINDING DISCONNECTED INITIALIZING PAUSED REQUESTING STARTING SWITCHING"},
    {"CHSTATUS", "SECPROT", "SSLV3 SSLV30 TLSV1 TLSV10"},
    {"CONN QSTATUS", "APPLTYPE", "AMQP BATCH CHANNEL CHINIT CICS IMS QMGR RRSBATCH SYSTEM SYSTEMEXT UNKNOWN"},
    {"CONN", "ASTATE", "ACTIVE INACTIVE STARTED STARTWAIT STOPPED SUSPENDED SUSPTEMP"},
    {"CONN", "OBJTYPE", "AUTHINFO CHANNEL CLNTCONN COMMINFO LISTENER QALIAS QLOCAL QREMOTE SERVICE STGCLASS"},
    {"CONN", "OPENOPTS", "MQOO_* MQSO_*"},
    {"CONN", "READA", "BACKLOG"},
    {"CONN", "UOWSTATE", "PREPARED UNRESOLVED"},
    {"CONN", "URTYPE", "CICS IMS RRS"},
    {"PUBSUB", "STATUS", "REFUSED STOPPING"},
    {"QMSTATUS", "STATUS", "STARTING"},
    {"QMSTATUS", "CMDSERV", "STARTING STOPPED STOPPING"},
};

template <class Row, std::size_t Size>
const Row* first_of(const Row (&table)[Size], const auto& is_wanted) {
  const Row* found = std::ranges::find_if(table, is_wanted);
  return found != std::end(table) ? found : nullptr;
}

}  // namespace

std::span<const Command> commands() { return command_table; }

const Command* find_command(std::string_view verb, std::string_view object) {
  return first_of(command_table, [&](const Command& row) { return row.verb == verb && is_among(object, row.objects); });
}

bool is_keyword(std::string_view verb, std::string_view object, std::string_view keyword) {
  return std::ranges::any_of(keyword_table, [&](const Keywords& row) {
    return (row.verbs.empty() || is_among(verb, row.verbs)) && (row.objects.empty() || is_among(object, row.objects)) &&
           is_among(keyword, row.keywords);
  });
}

bool keeps_all_rows(std::string_view keyword, std::string_view value) {
  return is_among(keyword, "CHLDISP CMDSCOPE DISTYPE QSGDISP SERVCOMP URDISP") || value.empty() ||
         is_among(value, "* ALL") || (keyword == "TYPE" && value == "QMGR");
}

std::string_view consequence_of(std::string_view keyword, std::string_view value) {
  const Lack* lack = first_of(lacks, [&](const Lack& row) {
    return is_among(keyword, row.keywords) && !value.empty() && !is_among(value, row.idle_values);
  });
  return lack != nullptr ? lack->consequence : "";
}

bool is_security_object(std::string_view object) { return is_among(object, security_objects); }

bool is_security_setting(std::string_view object, std::string_view keyword, std::string_view value) {
  return !value.empty() && std::ranges::any_of(guards, [&](const Guard& row) {
    return row.object == object && is_among(keyword, row.keywords) && value != row.idle_value;
  });
}

const Value* find_value(std::string_view object, std::string_view keyword, std::string_view value) {
  const auto fits = [&](std::string_view word) {
    return word.ends_with('*') ? value.starts_with(word.substr(0, word.size() - 1)) : value == word;
  };
  return first_of(value_table, [&](const Value& row) {
    return row.keyword == keyword && is_among(object, row.objects) && std::ranges::any_of(words_of(row.values), fits);
  });
}

}  // namespace psgate::gateway::admin::unsupported
