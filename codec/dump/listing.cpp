// Rows that start with an offset, perhaps under a header: amqsbcg, z/OS listings, xxd, hexdump, od and hex views.
#include "codec/dump/layout.hpp"
#include "codec/dump/listing_header.hpp"
#include "codec/dump/row_joiner.hpp"

namespace psgate::codec::dump {
namespace {

// What people and programs write where they have left rows out.
bool marks_omission(std::string_view line) {
  take_while(line, [](char c) { return is_one_of(c, " [(<"); });
  return line.starts_with("..") || line.starts_with("\u2026") ||
         has_any(in_small_letters(line), {"more bytes", "snip", "truncated"});
}

class ListingReader {
 public:
  explicit ListingReader(Sink& sink) : sink_(sink) {}

  void read(const Line& line) {
    if (line.partial) return sink_.pass_over(line.text, line.number);
    if (line.text.empty()) return;
    if (const auto row = parse_row(line.text, rows_ ? rows_->hints() : RowHints{}); row && belongs(*row)) {
      read_row(*row, line);
    } else if (rows_ && trimmed(line.text) == "*") {
      rows_->repeat_last_row();
    } else if (draft_ && !rows_ && !header_.is_ended_by(line.text)) {
      read_header_line(line);
    } else if (ListingHeader::recognises(line.text)) {
      start(line);
      read_header_line(line);
    } else if (rows_ && !rows_->ended() && looks_like_row(line.text)) {
      draft_->fail(line.number, fmt::format("the row does not start with an offset: {}", quoted(line.text)));
    } else if (rows_ && !rows_->ended() && line.number == last_line_ + 1 && !draft_->message.declared_size &&
               marks_omission(line.text)) {
      draft_->fail(line.number, fmt::format("{} says that rows were left out", quoted(line.text)));
    } else {
      sink_.pass_over(line.text, line.number);
    }
    // After a fault above the rows, the rest of the header is still worth showing.
    if (rows_ && draft_->failed()) finish();
  }

  void finish() {
    if (!draft_ || draft_->delivered) return;
    if (rows_) rows_->finish(*draft_);
    header_.finish(*draft_, last_line_);
    if (!rows_ && !header_.promises_data() && !draft_->failed() && draft_->message.form != "amqsbcg") return;
    if (!rows_ && draft_->message.declared_size != 0) draft_->fail(last_line_, "no rows follow; the listing is cut");
    sink_.deliver(*draft_);
  }

 private:
  void read_header_line(const Line& line) {
    if (!header_.read(line, *draft_)) sink_.pass_over(line.text, line.number);
  }

  [[nodiscard]] bool looks_like_row(std::string_view line) const {
    const auto is_sequel = [this](const Row& row) {
      return !row.bytes.empty() && !row.damaged && !row.is_first() && rows_->is_alike(row);
    };
    if (find_row(line, is_sequel)) return true;
    take_word(line);
    const Row row = parse_groups(line);
    return !row.damaged &&
           (row.bytes.size() >= 6 || (!row.bytes.empty() && shows(row.text, row.bytes) && !row.text.empty()));
  }

  [[nodiscard]] bool belongs(const Row& row) const {
    if (row.is_first()) return !row.bytes.empty() || (row.colon && row.offset.size() == 8);
    if (rows_ && !rows_->ended()) return rows_->is_alike(row);
    return row.bytes.size() >= 8 || (row.colon && row.offset.size() == 8);
  }

  void start(const Line& line) {
    finish();
    draft_ = sink_.start("hex rows", line.number);
    header_ = {};
    rows_.reset();
    last_line_ = line.number;
  }

  void read_row(const Row& row, const Line& line) {
    if (!draft_ || (rows_ && (row.is_first() || rows_->ended()))) start(line);
    if (!rows_) rows_.emplace(row);
    rows_->add(row, line.number, *draft_);
    last_line_ = line.number;
  }

  Sink& sink_;
  std::optional<Draft> draft_;
  ListingHeader header_;
  std::optional<RowJoiner> rows_;
  std::size_t last_line_ = 0;
};

bool starts_listing(std::string_view line, std::string_view rest) {
  if (ListingHeader::is_title(line) || line.starts_with("AMQSBCG0 - starts here")) return true;
  const auto row = parse_row(line);
  if (!row || row->bytes.empty()) return false;
  const auto next = parse_row(take_filled_line(rest));
  if (row->is_first()) {
    if (row->offset.size() < 4) return row->bytes.size() >= 4 && row->group_digits == 8;
    // Plain hex in groups can start with zeros too. rfhutil's rows have four words after the offset.
    return row->colon || row->group_digits != row->offset.size() ||
           (row->group_digits == 8 && (row->bytes.size() == 16 || !next));
  }
  // A paste that lacks its first rows.
  if (!next || row->bytes.size() < 8) return false;
  return std::ranges::any_of(std::array{16, 10, 8}, [&](int radix) {
    const auto offset = parse_digits(row->offset, radix);
    return offset && parse_digits(next->offset, radix) == *offset + row->bytes.size() &&
           (row->colon || row->group_digits != row->offset.size() || row->bytes.size() == 16);
  });
}

std::optional<std::size_t> find_listing(std::string_view head) {
  // The header, if there is one, lies above the line that tells.
  return find_line(head, starts_listing) ? std::optional<std::size_t>(0) : std::nullopt;
}

}  // namespace

const Layout listing_layout{find_listing, read_lines<ListingReader>};

}  // namespace psgate::codec::dump
