#include "fuzz/plan.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "codec/channel/mqi.hpp"
#include "codec/channel/subscribe.hpp"
#include "codec/pubsub/command.hpp"
#include "tests/support/mq_constants.hpp"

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
  namespace mf = codec::msg_flags;
  namespace oo = codec::channel::open_options;
  namespace common = codec::channel::common_options;
  namespace co = codec::channel::close_options;
  namespace pmo = codec::channel::put_options;
  namespace gmo = codec::channel::get_options;
  namespace so = codec::channel::sub_options;
  namespace rego = codec::reg_options;
  namespace pubo = codec::pub_options;
  namespace ro = codec::report_options;
  static const std::map<Number, std::vector<std::int32_t>> pools{
      {Number::client, {0, 1, 2}},
      {Number::handle, {0, 1, 2, 3, 4}},
      {Number::amount, {0, 1, 2, 3, 5, 12, 60, 600}},
      {Number::id, {0, 1, 2}},
      {Number::priority, {-1, 0, 4, 9, 10, 127, 128, 256, -2, -5, INT32_MAX, INT32_MIN}},
      {Number::persistence, {mqper_persistent, mqper_not_persistent, codec::persistence_as_queue, -1, 3, 257}},
      {Number::expiry, {-1, 1, 3, 50, 0, -2, INT32_MAX}},
      {Number::msg_type,
       {codec::msg_types::datagram, codec::msg_types::request, codec::msg_types::reply, codec::msg_types::report, 0}},
      {Number::ccsid, {1208, 819, 500, 1200, 0, -2, 4711}},
      {Number::sequence, {1, 2, 3, 0, INT32_MAX}},
      {Number::offset, {0, 4, 8, -1, INT32_MAX}},
      {Number::header, {0, 1, 2, 3, 4}},
      {Number::dialect, {1, 0, 2}},
      {Number::verb,
       {mqcmd_publish, mqcmd_delete_publication, mqcmd_deregister_publisher, mqcmd_deregister_subscriber,
        mqcmd_register_publisher, mqcmd_register_subscriber, mqcmd_request_update}},
      {Number::report,
       {0, ro::pan, ro::nan, ro::pass_correl_id, ro::pass_msg_id, ro::pass_discard_and_expiry, ro::coa,
        mqro_coa_with_full_data, ro::cod, mqro_cod_with_data, ro::expiration, mqro_expiration_with_full_data,
        ro::exception, mqro_exception_with_full_data, ro::discard_msg}},
      {Number::msg_flags,
       each_bit_of(mf::segmentation_allowed | mf::segment | mf::last_segment | mf::in_group | mf::last_in_group)},
      {Number::open_option,
       each_bit_of(oo::input_as_q_def | oo::input_shared | oo::input_exclusive | oo::browse | oo::output | oo::inquire |
                   oo::set | oo::save_all_context | common::pass_all_context | common::set_all_context | oo::co_op)},
      {Number::close_option,
       each_bit_of(co::delete_if_empty | co::delete_purge | co::keep_sub | co::remove_sub | co::quiesce)},
      {Number::put_option,
       each_bit_of(pmo::syncpoint | pmo::no_syncpoint | pmo::new_msg_id | pmo::new_correl_id | common::set_all_context |
                   pmo::no_context | pmo::logical_order | pmo::warn_if_no_subs_matched | pmo::retain |
                   pmo::scope_q_mgr | pmo::suppress_reply_to | pmo::not_own_subs)},
      {Number::get_option,
       each_bit_of(gmo::wait | gmo::syncpoint | gmo::no_syncpoint | gmo::browse_first | gmo::browse_next |
                   gmo::accept_truncated_msg | gmo::msg_under_cursor | gmo::lock | gmo::unlock |
                   gmo::browse_msg_under_cursor | gmo::syncpoint_if_persistent | gmo::convert | gmo::logical_order |
                   gmo::complete_msg | gmo::all_msgs_available | gmo::all_segments_available | gmo::mark_browse_handle |
                   gmo::mark_browse_co_op | gmo::unmarked_browse_msg | gmo::properties_force_rfh2 |
                   gmo::no_properties)},
      {Number::sub_option,
       each_bit_of(so::alter | so::create | so::resume | so::durable | so::group_sub | so::managed | so::fixed_userid |
                   so::any_userid | so::publications_on_request | so::new_publications_only | so::wildcard_char |
                   so::wildcard_topic | so::set_correl_id)},
      {Number::reg_option,
       each_bit_of(rego::correl_as_id | rego::anonymous | rego::local | rego::direct_requests | rego::new_pubs_only |
                   rego::pub_on_request_only | rego::dereg_all | rego::include_stream_name | rego::inform_if_retained |
                   rego::duplicates_ok | rego::non_persistent | rego::persistent | rego::persistent_as_publish |
                   rego::persistent_as_queue | rego::add_name | rego::no_alter | rego::full_response |
                   rego::join_shared | rego::join_exclusive | rego::leave_only | rego::variable_user_id |
                   rego::locked)},
      {Number::pub_option,
       each_bit_of(pubo::correl_as_id | pubo::retain | pubo::other_subscribers_only | pubo::no_registration)},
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
