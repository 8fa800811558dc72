# cmake -DOUTPUT=files.cpp "-DFILES=a;b" -P embed.cmake: writes the definition for files.hpp.
set(entries "")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "    {\"${name}\", \"${escaped}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"gateway/http/files.hpp\"
const std::map<std::string_view, std::string_view>& psgate::gateway::http::embedded_files() {
  static const std::map<std::string_view, std::string_view> files{\n${entries}  };
  return files;
}
")
