// How the puts that asked for no reply have fared since the last MQSTAT.
#pragma once

#include "codec/channel/mqi.hpp"
#include "codec/result.hpp"

namespace psgate::gateway {

class AsyncPuts {
 public:
  // `object` has the names of what it was put to.
  void count(const Result<Reason>& outcome, const codec::channel::Sts& object) {
    using enum codec::Completion;
    const auto completion = !outcome ? failed : *outcome != Reason::none ? warning : ok;
    if (completion > status_.completion) {  // The first of the worst is the one that is named.
      const codec::channel::Sts before = std::exchange(status_, object);
      std::tie(status_.successes, status_.warnings, status_.failures) =
          std::tie(before.successes, before.warnings, before.failures);
      status_.completion = completion;
      status_.reason_code = outcome ? *outcome : outcome.error().reason;
    }
    std::int32_t& counter = completion == ok        ? status_.successes
                            : completion == warning ? status_.warnings
                                                    : status_.failures;
    if (counter < std::numeric_limits<std::int32_t>::max()) ++counter;
  }

  [[nodiscard]] codec::channel::Sts take() { return std::exchange(status_, {}); }

  bool spoilt_unit = false;  // One that failed was under syncpoint, so the unit of work must not be committed.

 private:
  codec::channel::Sts status_;
};

}  // namespace psgate::gateway
