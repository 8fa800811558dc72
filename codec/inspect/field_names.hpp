// Naming the fields of a structure, for those who walk its field list.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace psgate::codec::inspect {

// A second eye-catcher starts the MQMD inside an MQXQH, whose names would clash with the header's own.
class FieldNames {
 public:
  void note_eye_catcher() { prefix_ = std::exchange(started_, true) ? "MsgDesc." : ""; }
  [[nodiscard]] std::string operator()(std::string_view field) const { return prefix_ + std::string(field); }

 private:
  bool started_ = false;
  std::string prefix_;
};

}  // namespace psgate::codec::inspect
