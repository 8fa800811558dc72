psgate_library(psgate_store
  SOURCES
    disk.cpp
    folder_lock.cpp
    incomplete.cpp
    location.cpp
    postgres.cpp
    postgres_group.cpp
    postgres_lane.cpp
    postgres_store.cpp
    sqlite.cpp
    sqlite_format.cpp
    sqlite_salvage.cpp
    sqlite_store.cpp
    sqlite_tables.cpp
    store_thread.cpp
  PUBLIC Threads::Threads
  PRIVATE Boost::headers PkgConfig::pq SQLite::SQLite3 ZLIB::ZLIB fmt::fmt)
