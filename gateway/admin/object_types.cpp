#include "gateway/admin/object_types.hpp"

#include <algorithm>

namespace psgate::gateway::admin {
namespace {

using broker::Kind;
using broker::QueueType;

constexpr Headings queue_headings{"AMQ8006: WebSphere MQ queue created.", "AMQ8008: WebSphere MQ queue changed.",
                                  "AMQ8007: WebSphere MQ queue deleted.", "AMQ8409: Display Queue details."};

constexpr ObjectType types[] = {
    {"USER",
     Kind::user,
     {},
     {},
     "USER GROUPS",
     {"PSG1001: User created.", "PSG1002: User changed.", "PSG1003: User deleted.", "PSG1004: Display user details."}},
    {"QMGR",
     Kind::queue_manager,
     {},
     {},
     "QMNAME",
     {{}, "AMQ8005: WebSphere MQ queue manager changed.", {}, "AMQ8408: Display Queue Manager details."}},
    {"QLOCAL", Kind::queue, QueueType::local, "SYSTEM.DEFAULT.LOCAL.QUEUE", "QUEUE TYPE", queue_headings},
    {"QMODEL", Kind::queue, QueueType::model, broker::names::default_model, "QUEUE TYPE", queue_headings},
    {"QALIAS", Kind::queue, QueueType::alias, "SYSTEM.DEFAULT.ALIAS.QUEUE", "QUEUE TYPE", queue_headings},
    {"QREMOTE", Kind::queue, QueueType::remote, "SYSTEM.DEFAULT.REMOTE.QUEUE", "QUEUE TYPE", queue_headings},
    {"QUEUE", Kind::queue, {}, {}, "QUEUE TYPE", queue_headings},
    {"NAMELIST",
     Kind::namelist,
     {},
     "SYSTEM.DEFAULT.NAMELIST",
     "NAMELIST",
     {"AMQ8552: WebSphere MQ namelist created.", "AMQ8551: WebSphere MQ namelist changed.",
      "AMQ8553: WebSphere MQ namelist deleted.", "AMQ8550: Display namelist details."}},
    {"PROCESS",
     Kind::process,
     {},
     "SYSTEM.DEFAULT.PROCESS",
     "PROCESS",
     {"AMQ8010: WebSphere MQ process created.", "AMQ8012: WebSphere MQ process changed.",
      "AMQ8011: WebSphere MQ process deleted.", "AMQ8407: Display Process details."}},
    {"CHANNEL",
     Kind::channel,
     {},
     broker::names::default_channel,
     "CHANNEL CHLTYPE",
     {"AMQ8014: WebSphere MQ channel created.", "AMQ8016: WebSphere MQ channel changed.",
      "AMQ8015: WebSphere MQ channel deleted.", "AMQ8414: Display Channel details."}},
    {"LINK",
     Kind::link,
     {},
     {},
     "LINK",
     {"PSG1011: Link created.", "PSG1012: Link changed.", "PSG1013: Link deleted.", "PSG1014: Display link details."}},
    {"MEDIATION",
     Kind::mediation,
     {},
     {},
     "MEDIATION",
     {"PSG1051: Mediation created.", "PSG1052: Mediation changed.", "PSG1053: Mediation deleted.",
      "PSG1054: Display mediation details."}},
    {"TOPIC",
     Kind::topic,
     {},
     "SYSTEM.DEFAULT.TOPIC",
     "TOPIC TYPE",
     {"AMQ8690: WebSphere MQ topic created.", "AMQ8691: WebSphere MQ topic changed.",
      "AMQ8692: WebSphere MQ topic deleted.", "AMQ8633: Display topic details."}},
    {"SUB",
     Kind::subscription,
     {},
     {},
     "SUBID SUB",
     {"AMQ8094: WebSphere MQ subscription created.", "AMQ8098: WebSphere MQ subscription changed.",
      "AMQ8095: WebSphere MQ subscription deleted.", "AMQ8096: WebSphere MQ subscription inquired."}},
};

}  // namespace

std::span<const ObjectType> object_types() { return types; }

const ObjectType* find_object_type(std::string_view keyword) {
  const auto* found = std::ranges::find(types, keyword, &ObjectType::keyword);
  return found != std::end(types) ? found : nullptr;
}

const ObjectType& object_type_of(const broker::Definition& definition) {
  const auto* queue = std::get_if<broker::QueueDefinition>(&definition);
  return *std::ranges::find_if(types, [&](const ObjectType& type) {
    return type.kind == kind_of(definition) && (queue == nullptr || type.queue_type == queue->type);
  });
}

}  // namespace psgate::gateway::admin
