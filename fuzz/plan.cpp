#include "fuzz/plan.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

namespace psgate::fuzz {
namespace {

constexpr std::size_t first_code = 0x80, action_count = static_cast<std::size_t>(Action::restart) + 1;
constexpr std::size_t name_count = static_cast<std::size_t>(Name::attribute) + 1;
constexpr std::size_t number_count = static_cast<std::size_t>(Number::pub_option) + 1;

// No option, and then each bit of the mask.
std::vector<std::int32_t> each_bit_of(std::int32_t mask) {
  std::vector<std::int32_t> bits{0};
  for (; mask != 0; mask &= mask - 1) bits.push_back(mask & -mask);
  return bits;
}

template <class Setting, class Value>
Value last_of(const std::vector<std::pair<Setting, Value>>& given, Setting setting) {
  const auto found = std::find_if(given.rbegin(), given.rend(), [&](const auto& one) { return one.first == setting; });
  return found != given.rend() ? found->second : pool_of(setting).front();
}

void write_setting(codec::Bytes& bytes, std::size_t first, auto setting, auto value) {
  const auto pool = pool_of(setting);
  const auto found = std::ranges::find(pool, value);
  if (found == pool.end()) throw std::invalid_argument("a seed has a value that is not in its pool");
  bytes += static_cast<char>(first_code + first + static_cast<std::size_t>(setting));
  bytes += static_cast<char>(found - pool.begin());
}

}  // namespace

std::span<const std::string_view> pool_of(Name setting) {
  static const std::string long_body(1500, 'x');
  // clang-format off
  static const std::map<Name, std::vector<std::string_view>> pools{
      {Name::queue,
       {"Q", "SUB", "REPLY", "TINY", "QM2", "REMOTE", "ALIAS", "TOPIC", "MODEL", "SYSTEM.DEFAULT.MODEL.QUEUE",
        last_dynamic_queue, "NEW", "SYSTEM.DEAD.LETTER.QUEUE", "SYSTEM.BROKER.CONTROL.QUEUE",
        "SYSTEM.BROKER.DEFAULT.STREAM", "SYSTEM.ADMIN.COMMAND.QUEUE", "SYSTEM.DURABLE.MODEL.QUEUE", "STREAM"}},
      {Name::q_mgr, {"", "QM1", "QM2", "NOWHERE"}},
      {Name::reply_queue, {"REPLY", "", "Q", "TINY", "REMOTE", "QM2", "TOPIC", "MODEL", last_dynamic_queue, "NEW"}},
      {Name::topic, {"a/b", "a", "a/c", "b", "a/#", "#", "+/b", "a/*", "*", "?/b", "", "/", "a//b", "é%*"}},
      {Name::subscription, {"", "S", "S1", "S2"}},
      {Name::selector, {"", "n = 1", "n IS NULL", "JMSPriority > 4", "s LIKE 'a%'", "("}},
      {Name::body, {"text", "", long_body, "\xFF\xFE", "é"}},
      {Name::statement,
       {"ALTER QLOCAL('{queue}')", "DEFINE QLOCAL('{queue}') REPLACE", "DELETE QLOCAL('{queue}') PURGE",
        "CLEAR QLOCAL('{queue}')", "DEFINE QALIAS('{queue}') TARGET('{other}') REPLACE", "DELETE QALIAS('{queue}')",
        "DEFINE QREMOTE('{queue}') RNAME('{other}') RQMNAME('{q_mgr}') REPLACE", "DELETE QREMOTE('{queue}')",
        "ALTER QMODEL('{queue}')", "DELETE QMODEL('{queue}')", "DEFINE TOPIC(T2) TOPICSTR('{topic}') REPLACE",
        "ALTER TOPIC(T)", "DELETE TOPIC(T)", "DELETE TOPIC(T2)", "CLEAR TOPICSTR('{topic}') CLTRTYPE(RETAINED)",
        "DEFINE SUB('{subscription}') TOPICSTR('{topic}') DEST('{queue}') DESTQMGR('{q_mgr}') REPLACE",
        "DEFINE SUB('{subscription}') TOPICSTR('{topic}') DESTCLAS(MANAGED)", "ALTER SUB('{subscription}')",
        "ALTER SUB('{subscription}') DEST('{queue}')", "DELETE SUB('{subscription}')", "ALTER QMGR",
        "ALTER NAMELIST(SYSTEM.QPUBSUB.QUEUE.NAMELIST) NAMES('SYSTEM.BROKER.DEFAULT.STREAM', '{queue}')",
        "DELETE PROCESS(P)", "DEFINE USER('bob')", "DELETE USER('bob')",
        "ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) MCAUSER('bob')",
        "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bob') AUTHADD(ALL)",
        "SET AUTHREC PROFILE('{queue}') OBJTYPE(QUEUE) PRINCIPAL('bob') AUTHADD(ALL)",
        "SET AUTHREC PROFILE('**') OBJTYPE(TOPIC) PRINCIPAL('bob') AUTHADD(ALL)", "DISPLAY QUEUE('{queue}') ALL",
        "DISPLAY QSTATUS('{queue}') TYPE(HANDLE) ALL", "DISPLAY SUB(*) ALL", "DISPLAY SBSTATUS(*) ALL",
        "DISPLAY TPSTATUS('{topic}') ALL", "DISPLAY CONN(*) ALL", "EXPLAIN TOPICSTR('{topic}')"}},
      {Name::attribute,
       {"", "NPMCLASS(HIGH)", "NPMCLASS(NORMAL)", "MAXDEPTH(0)", "MAXDEPTH(2)", "MAXMSGL(0)", "MAXMSGL(32768)",
        "PUT(DISABLED)", "PUT(ENABLED)", "GET(DISABLED)", "GET(ENABLED)", "DEFPSIST(YES)", "DEFPSIST(NO)", "DEFPRTY(9)",
        "MSGDLVSQ(FIFO)", "MSGDLVSQ(PRIORITY)", "USAGE(XMITQ)", "USAGE(NORMAL)", "HARDENBO", "BOTHRESH(1) BOQNAME(TINY)",
        "TRIGGER INITQ(REPLY) PROCESS(P)", "TRIGGER INITQ(TINY) PROCESS(P)", "NOTRIGGER", "TRIGTYPE(EVERY)",
        "TRIGTYPE(DEPTH) TRIGDPTH(2)", "PROPCTL(NONE)", "PROPCTL(FORCE)", "NOSHARE", "DEFTYPE(TEMPDYN)",
        "DEFTYPE(PERMDYN)", "FORCE", "PUB(DISABLED)", "SUB(DISABLED)", "DURSUB(NO)", "USEDLQ(NO)", "NPMSGDLV(ALL)",
        "PMSGDLV(ALLAVAIL)", "WILDCARD(BLOCK)", "MDURMDL(MODEL)", "MNDURMDL(MODEL)", "PSPROP(NONE)", "PSPROP(COMPAT)",
        "PSPROP(RFH2)", "PSFORMAT(PCF)", "PUBCCSID(500)", "PUBPRTY(ASQDEF)", "EXPIRY(5)", "REQONLY(YES)", "SUBLEVEL(5)",
        "SELECTOR('n = 1')", "DEADQ('')", "DEADQ(TINY)", "DEADQ(REMOTE)", "DEFXMITQ(QM2)", "MAXUMSGS(2)", "MAXHANDS(2)",
        "PSMODE(DISABLED)", "PSMODE(ENABLED)", "PSRTYCNT(0)", "PSNPMSG(KEEP)", "PSNPRES(SAFE)", "PSSYNCPT(YES)"}},
  };
  // clang-format on
  return pools.at(setting);
}

std::span<const std::int32_t> pool_of(Number setting) {
  static const std::map<Number, std::vector<std::int32_t>> pools{
      {Number::client, {0, 1, 2}},
      {Number::handle, {0, 1, 2, 3, 4}},
      {Number::amount, {0, 1, 2, 3, 5, 12, 60, 600}},
      {Number::id, {0, 1, 2}},
      {Number::priority, {-1, 0, 4, 9, 10, 127, 128, 256, -2, -5, INT32_MAX, INT32_MIN}},
      {Number::persistence, {1, 0, 2, -1, 3, 257}},
      {Number::expiry, {-1, 1, 3, 50, 0, -2, INT32_MAX}},
      {Number::msg_type, {8, 1, 2, 4, 0}},
      {Number::ccsid, {1208, 819, 500, 1200, 0, -2, 4711}},
      {Number::sequence, {1, 2, 3, 0, INT32_MAX}},
      {Number::offset, {0, 4, 8, -1, INT32_MAX}},
      {Number::header, {0, 1, 2, 3, 4}},
      {Number::dialect, {1, 0, 2}},
      {Number::verb, {63, 60, 61, 62, 64, 65, 66}},
      {Number::report,
       {0, 0x1, 0x2, 0x40, 0x80, 0x4000, 0x100, 0x700, 0x800, 0x1800, 0x200000, 0xE00000, 0x1000000, 0x7000000,
        0x8000000}},
      {Number::msg_flags, each_bit_of(0x1F)},
      {Number::open_option, each_bit_of(0x20AFF)},
      {Number::close_option, each_bit_of(0x2F)},
      {Number::put_option, each_bit_of(0x1C28C8C6)},
      {Number::get_option, each_bit_of(0x737DF77)},
      {Number::sub_option, each_bit_of(0x701B3F)},
      {Number::reg_option, each_bit_of(0x3FFFFF)},
      {Number::pub_option, each_bit_of(0xF)},
  };
  return pools.at(setting);
}

std::string Move::operator[](Name setting) const { return std::string(last_of(names, setting)); }

std::int32_t Move::operator[](Number setting) const { return last_of(numbers, setting); }

std::vector<std::string> Move::all(Name setting) const {
  std::vector<std::string> values;
  for (const auto& [given, value] : names) {
    if (given == setting) values.emplace_back(value);
  }
  return values;
}

std::int32_t Move::options(Number setting) const {
  std::int32_t bits = 0;
  for (const auto& [given, value] : numbers) bits |= given == setting ? value : 0;
  return bits;
}

std::vector<Move> read_plan(codec::ByteView input) {
  constexpr std::size_t most_moves = 64;
  std::vector<Move> plan;
  Move move;
  for (std::size_t at = 0; at < input.size() && plan.size() < most_moves; ++at) {
    const auto byte = static_cast<std::uint8_t>(input[at]);
    if (byte < first_code) continue;
    const std::size_t code = (byte - first_code) % (action_count + name_count + number_count);
    const std::size_t next = at + 1 < input.size() ? static_cast<std::uint8_t>(input[at + 1]) : first_code;
    const auto picked = [&](auto setting) {
      const auto pool = pool_of(setting);
      return std::pair(setting, pool[(next < first_code ? next : 1) % pool.size()]);
    };
    if (code < action_count) {
      move.action = static_cast<Action>(code);
      plan.push_back(std::exchange(move, {}));
    } else if (code < action_count + name_count) {
      move.names.push_back(picked(static_cast<Name>(code - action_count)));
    } else {
      move.numbers.push_back(picked(static_cast<Number>(code - action_count - name_count)));
    }
  }
  return plan;
}

codec::Bytes write_plan(const std::vector<Move>& plan) {
  codec::Bytes bytes;
  for (const Move& move : plan) {
    for (const auto& [setting, value] : move.names) write_setting(bytes, action_count, setting, value);
    for (const auto& [setting, value] : move.numbers) write_setting(bytes, action_count + name_count, setting, value);
    bytes += static_cast<char>(first_code + static_cast<std::size_t>(move.action));
  }
  return bytes;
}

}  // namespace psgate::fuzz
