#include "codec/rfh_view.hpp"

namespace psgate::codec {
namespace {

// Accepts a part of what Reader does. The bytes must hold the header's fixed fields.
class RfhViewer : public PlainReader {
 public:
  RfhViewer(ByteView bytes, Coding coding)
      : PlainReader(bytes, coding), size_(bytes.size()), coding_(coding), page_(ccsid::traits_of(coding.ccsid)) {}

  [[nodiscard]] bool ok() const { return ok_; }

  void eye_catcher(std::string_view id) {
    const ByteView found = take(id.size());
    ok_ = page_.extends_ascii ? found == id : page_.ebcdic && is_in_page(id, found, coding_);
  }
  void version(std::int32_t& value, std::int32_t lowest, std::int32_t highest) {
    value = word();
    ok_ = ok_ && value >= lowest && value <= highest;
  }
  void struc_length(std::size_t fixed_size) {
    const auto length = static_cast<std::size_t>(word());
    ok_ = ok_ && length >= fixed_size && length <= size_;
    tail_size_ = length - fixed_size;
  }
  void text(std::string_view /*field*/, std::string& value, std::size_t width) {
    const ByteView bytes = without_trailing_blanks_and_nuls(take(width), page_.blank());
    if (page_.extends_ascii) {
      ok_ = ok_ && is_printable_ascii(bytes);
      value.clear();
      value.append(bytes);
    } else {
      ok_ = ok_ && decode(bytes, coding_, value);
    }
  }
  void tail(std::string_view /*field*/, ByteView& value) {
    if (ok_) value = take(tail_size_);
  }

 private:
  static bool is_in_page(std::string_view text, ByteView bytes, Coding coding) {
    return ccsid::convert_exactly(text, ccsid::utf8, coding.page()) == bytes;
  }
  static bool decode(ByteView bytes, Coding coding, std::string& text) {
    auto decoded = ccsid::convert_exactly(bytes, coding.page(), ccsid::utf8);
    if (decoded) text = std::move(*decoded);
    return decoded && bytes.find('\0') == ByteView::npos;
  }

  std::size_t size_, tail_size_ = 0;
  Coding coding_;
  ccsid::Traits page_;
  bool ok_ = false;
};

// Flattened, the list of fields becomes a row of loads from fixed offsets.
template <class Structure>
[[gnu::flatten]] bool view_as(ByteView bytes, Coding coding, RfhView& view) {
  if (bytes.size() < Structure::fixed_size) return false;
  RfhViewer viewer(bytes, coding);
  Structure::fields(view, viewer);
  view.following = viewer.rest();
  return viewer.ok();
}

}  // namespace

bool view_rfh(ByteView bytes, Coding coding, RfhView& view) { return view_as<Rfh>(bytes, coding, view); }
bool view_rfh2(ByteView bytes, Coding coding, RfhView& view) { return view_as<Rfh2>(bytes, coding, view); }

}  // namespace psgate::codec
