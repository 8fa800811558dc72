#pragma once

#include <map>
#include <set>

#include "codec/dump/draft.hpp"
#include "codec/dump/input.hpp"
#include "codec/headers.hpp"

namespace psgate::codec::dump {

// What amqsbcg and z/OS listings print above a message's rows: the MQMD, properties, an MQDLH and the length.
class ListingHeader {
 public:
  [[nodiscard]] static bool is_title(std::string_view line);
  // Whether the line is one that only a header holds.
  [[nodiscard]] static bool recognises(std::string_view line);

  // Returns whether it made use of the whole line.
  [[nodiscard]] bool read(const Line& line, Draft& draft);
  // Whether the line cannot belong to the message that has been read so far.
  [[nodiscard]] bool is_ended_by(std::string_view line) const;
  // Whether there was more than a stray line that looked like a field.
  [[nodiscard]] bool promises_data() const { return listed_size_ || has_descriptor_ || dlh_; }
  // Adds what was read to the message, and checks the length of its data.
  void finish(Draft& draft, std::size_t last_line);

 private:
  enum class Section { descriptor, properties, dead_letter, data, unknown };
  using Names = std::set<std::string, std::less<>>;

  void enter(Section section, std::size_t line, Draft& draft);
  bool read_fields(std::string_view text, std::size_t line, Draft& draft);
  void read_field(std::string_view name, std::string_view value, std::size_t line, Draft& draft);
  bool read_property(std::string_view text, std::size_t line, Draft& draft);
  void note_mentioned_fields(std::string_view text, std::size_t line);
  void check_descriptor_is_whole(Draft& draft, std::size_t last_line) const;
  void give_descriptor(Draft& draft, std::size_t last_line);
  void check_length(Draft& draft, std::size_t last_line) const;
  void restore_dlh(Draft& draft, std::size_t last_line) const;

  Section section_ = Section::descriptor;
  Md md_;
  std::optional<Dlh> dlh_;
  Names md_names_, dlh_names_;
  std::map<std::string_view, std::size_t> mentions_;  // The line in which a field is first named.
  std::string awaited_field_;                         // Its value is on the next line.
  std::optional<NameValue> open_property_;            // Its value goes on in the next line.
  bool has_descriptor_ = false;
  std::optional<std::size_t> listed_size_;
};

}  // namespace psgate::codec::dump
