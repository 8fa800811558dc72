add_library(psgate_ccsid convert.cpp converter.cpp file_text.cpp pc_chinese.cpp settings.cpp)
psgate_target(psgate_ccsid)
target_link_libraries(psgate_ccsid PUBLIC tl::expected PRIVATE ICU::uc fmt::fmt)
