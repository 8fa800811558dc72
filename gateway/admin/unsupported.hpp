// What IBM's MQSC has, on any platform, and psgate lacks. Verbs, objects and keywords are spelt out in full, and lists
// are separated by blanks. Whatever psgate learns to do leaves these tables.
#pragma once

#include <span>
#include <string_view>

namespace psgate::gateway::admin::unsupported {

struct Command {
  std::string_view verb, objects;
  std::string_view keywords;  // If it has any, the command takes a name and no other keyword. Else nothing is checked.
};
[[nodiscard]] std::span<const Command> commands();
// Null if psgate has that command, or MQ has not.
[[nodiscard]] const Command* find_command(std::string_view verb, std::string_view object);

// Of a command that psgate has.
[[nodiscard]] bool is_keyword(std::string_view verb, std::string_view object, std::string_view keyword);
// Whether a DISPLAY can do without such a keyword and value, as without CMDSCOPE(QM1) but not without STGCLASS(A).
[[nodiscard]] bool keeps_all_rows(std::string_view keyword, std::string_view value);

// Whether ignoring it would let somebody in whom MQ would keep out.
[[nodiscard]] bool is_security_object(std::string_view object);
[[nodiscard]] bool is_security_setting(std::string_view object, std::string_view keyword, std::string_view value);

// Of a keyword that psgate has.
struct Value {
  std::string_view objects, keyword, values;  // A value may end in an asterisk, which stands for any rest.
  bool makes_object_foreign = false;          // Nothing is left of a command that names such an object.
  std::string_view stand_in;                  // Else what a definition gets instead, if not the default.
};
[[nodiscard]] const Value* find_value(std::string_view object, std::string_view keyword, std::string_view value);

}  // namespace psgate::gateway::admin::unsupported
