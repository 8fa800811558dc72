psgate_library(psgate_ccsid
  SOURCES
    convert.cpp
    converter.cpp
    families.cpp
    file_text.cpp
    pc_chinese.cpp
    settings.cpp
    surrogates.cpp
  PUBLIC tl::expected
  PRIVATE ICU::uc fmt::fmt)
