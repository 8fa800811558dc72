#include "codec/rfh_view.hpp"

namespace psgate::codec {
namespace {

// Flattened, the list of fields becomes a row of loads from fixed offsets.
template <class Structure>
[[gnu::flatten]] bool view_as(ByteView bytes, Coding coding, RfhView& view) {
  if (bytes.size() < Structure::fixed_size) return false;
  PlainStructureReader viewer(bytes, coding);
  Structure::fields(view, viewer);
  view.following = viewer.rest();
  return viewer.ok();
}

}  // namespace

bool view_rfh(ByteView bytes, Coding coding, RfhView& view) { return view_as<Rfh>(bytes, coding, view); }
bool view_rfh2(ByteView bytes, Coding coding, RfhView& view) { return view_as<Rfh2>(bytes, coding, view); }

}  // namespace psgate::codec
