#include "codec/salvaged_folder.hpp"

#include <gtest/gtest.h>

#include "codec/rfh.hpp"

namespace psgate::codec::salvaged_folder_test {
namespace {

using namespace std::string_literals;

std::string listed(const Element& group) {
  std::string text;
  for (const Element& child : group.children) {
    text += child.children.empty() ? child.name + "=" + child.value + ";" : child.name + "(" + listed(child) + ")";
  }
  return text;
}

TEST(FolderOfJms, HasAnyJavaIdentifierAndAnyCharacter) {
  const std::pair<std::string, std::string> cases[] = {
      {"<usr><$a>1</$a><span_$dash$_id>$</span_$dash$_id></usr>", "$a=1;span_$dash$_id=$;"},
      {"<usr><€u>1</€u><x\x01y>2</x\x01y></usr>", "€u=1;x\x01y=2;"},
      {"<usr><a>&#xd83d;&#xdc4d;&#55357;&#56397;</a><b>&#xd83d;!</b></usr>", "a=👍👍;b=\uFFFD!;"},
      {"<usr><a>1\0002</a></usr>"s, "a=1\0002;"s}};
  for (const auto& [xml, wanted] : cases) {
    const std::vector<FolderText> written{{xml}};
    const auto read = read_folders(make_rfh2(written, {}).value(), {}, 0).value();
    EXPECT_EQ(parse_folder(read.at(0)).map(listed), wanted);
  }
}

TEST(SalvagedFolder, KeepsTheNeighboursOfWhatCannotBeRead) {
  const std::pair<std::string, std::string> cases[] = {{"<x>a & b</x>", ""},
                                                       {"<x>a < b</x>", ""},
                                                       {"<x>\xFF</x>", ""},
                                                       {"<9x>1</9x>", ""},
                                                       {"<x y>1</x y>", ""},
                                                       {"<x>1</y>", ""},
                                                       {"<x>1", ""},
                                                       {"<b>1", ""},
                                                       {"</x>", ""},
                                                       {"text", ""},
                                                       {"<x dt='i4>1</x>", ""},
                                                       {"<x>see <hidden>this</hidden></x>", ""},
                                                       {"<g><bad>&</bad><good>3</good></g>", "g(good=3;)"}};
  for (const auto& [faulty, left] : cases) {
    SCOPED_TRACE(faulty);
    const SalvagedFolder folder = salvage_folder({"<usr><a>1</a>" + faulty + "<b dt='i4'>2</b><c/></usr>"});
    EXPECT_TRUE(folder.fault);
    EXPECT_EQ(folder.root.name + ":" + listed(folder.root), "usr:a=1;" + left + "b=2;c=;");
  }
  EXPECT_EQ(listed(salvage_folder({"<usr><a>1</a><b>2"}).root), "a=1;");
}

}  // namespace
}  // namespace psgate::codec::salvaged_folder_test
