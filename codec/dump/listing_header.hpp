#pragma once

#include <set>

#include "codec/dump/draft.hpp"
#include "codec/dump/input.hpp"

namespace psgate::codec::dump {

// What amqsbcg and z/OS listings print above a message's rows: the MQMD, properties and the length.
class ListingHeader {
 public:
  [[nodiscard]] static bool is_title(std::string_view line);
  // Whether the line is one that only a header holds.
  [[nodiscard]] static bool recognises(std::string_view line);

  void read(const Line& line, Draft& draft);
  // Whether the line cannot belong to the message that has been read so far.
  [[nodiscard]] bool is_ended_by(std::string_view line) const;
  // Whether there was more than a stray line that looked like a field.
  [[nodiscard]] bool promises_data() const { return listed_size_ || has_descriptor_; }
  // Adds what was read to the message, and checks the length of its data.
  void finish(Draft& draft, std::size_t last_line);

 private:
  void read_fields(std::string_view text, std::size_t line, Draft& draft);

  Md md_;
  std::set<std::string, std::less<>> seen_;
  bool has_descriptor_ = false, in_properties_ = false, awaits_token_ = false;
  std::optional<std::size_t> listed_size_;
};

}  // namespace psgate::codec::dump
