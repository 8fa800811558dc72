// What an application's call needs of the queue sharing group before it can be carried out.
#pragma once

#include "codec/channel/segment.hpp"
#include "gateway/mqi/application.hpp"

namespace psgate::gateway {

// See broker::Group. Gets see to their own needs.
enum class GroupNeed { nothing, news, turnstile };

// A call that cannot be read needs nothing, since it will fail.
[[nodiscard]] GroupNeed group_need_of(Application& application, const wire::Reassembler::Whole& call);

}  // namespace psgate::gateway
