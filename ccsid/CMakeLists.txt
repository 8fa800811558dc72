psgate_library(psgate_ccsid
  SOURCES
    character_table.cpp
    convert.cpp
    converter.cpp
    families.cpp
    file_text.cpp
    pc_chinese.cpp
    settings.cpp
    shifts.cpp
    surrogates.cpp
    tables.cpp
    transcode.cpp
    utf16.cpp
  PUBLIC tl::expected
  PRIVATE ICU::uc fmt::fmt)
