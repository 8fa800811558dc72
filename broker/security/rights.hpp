// Who is acting, and what one can be allowed to do.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace psgate::broker {

enum class Trust : std::int8_t {
  unchecked,  // Let in while there were no users, and allowed everything.
  assigned,   // A channel's MCAUSER, or nobody.
  authenticated,
};

namespace entities {
inline constexpr std::string_view administrators = "mqm";  // As a group or a user.
inline constexpr std::string_view nobody = "nobody";       // As a user, the unauthenticated; as a group, everyone.
inline constexpr std::string_view everyone = "everyone", authenticated = "authenticated";
}  // namespace entities

// There is no default, so that nothing comes by an authority through an omission.
struct Principal {
  Principal(std::string user, Trust trust) : user(std::move(user)), trust(trust) {}

  [[nodiscard]] static Principal nobody() { return {std::string(entities::nobody), Trust::assigned}; }
  // For what the queue manager does on its own account, and for whoever holds its store. It may do everything.
  [[nodiscard]] static Principal queue_manager() { return {{}, Trust::unchecked}; }

  std::string user;
  Trust trust;
};

// Each is the bit that its MQAUTH constant numbers.
using Rights = std::uint32_t;
namespace rights {
inline constexpr Rights altusr = 1U << 1, browse = 1U << 2, chg = 1U << 3, clr = 1U << 4, connect = 1U << 5;
inline constexpr Rights crt = 1U << 6, dlt = 1U << 7, dsp = 1U << 8, get = 1U << 9, inq = 1U << 10, put = 1U << 11;
inline constexpr Rights passall = 1U << 12, passid = 1U << 13, set = 1U << 14, setall = 1U << 15, setid = 1U << 16;
inline constexpr Rights ctrl = 1U << 17, ctrlx = 1U << 18, pub = 1U << 19, sub = 1U << 20, resume = 1U << 21;
inline constexpr Rights system = 1U << 22;

inline constexpr Rights context = passall | passid | setall | setid;
inline constexpr Rights all_mqi = altusr | browse | connect | get | inq | put | set | context | pub | sub | resume;
inline constexpr Rights all_admin = chg | clr | dlt | dsp | ctrl | ctrlx;
inline constexpr Rights all = all_mqi | all_admin | system;  // As in MQ, crt is given only by name.

// In the order of their bits, from 1.
inline constexpr std::string_view names[] = {
    "altusr",  "browse", "chg", "clr",    "connect", "crt",  "dlt",   "dsp", "get", "inq",    "put",
    "passall", "passid", "set", "setall", "setid",   "ctrl", "ctrlx", "pub", "sub", "resume", "system"};
}  // namespace rights

}  // namespace psgate::broker
