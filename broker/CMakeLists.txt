add_library(psgate_broker
  bodies.cpp
  broker.cpp
  committer.cpp
  ids.cpp
  intake.cpp
  ledger.cpp
  objects/attribute_tables.cpp
  objects/attributes.cpp
  objects/catalog.cpp
  objects/system_objects.cpp
  pubsub/catch_up.cpp
  pubsub/delivery_pool.cpp
  pubsub/fan_out.cpp
  pubsub/obstacles.cpp
  pubsub/outbox.cpp
  pubsub/pattern_index.cpp
  pubsub/retained.cpp
  pubsub/subscription_handle.cpp
  pubsub/subscriptions.cpp
  pubsub/topics.cpp
  queues/enqueue.cpp
  queues/entry_list.cpp
  queues/getter.cpp
  queues/handle.cpp
  queues/marks.cpp
  queues/queue.cpp
  queues/routing.cpp
  queues/search.cpp
  queues/triggers.cpp
  recovery.cpp
  salvage.cpp
  scheduler.cpp
  security/authorities.cpp
  security/profile.cpp
  selector/evaluation.cpp
  selector/lexer.cpp
  selector/like.cpp
  selector/parser.cpp
  session.cpp
  transaction.cpp
  unit_of_work.cpp)
psgate_target(psgate_broker)
target_compile_definitions(psgate_broker PRIVATE PSGATE_INSIDE_BROKER)
target_precompile_headers(psgate_broker PRIVATE broker.hpp)
target_link_libraries(psgate_broker PUBLIC Boost::headers fmt::fmt tl::expected)

add_library(psgate_store
  store/disk.cpp
  store/folder_lock.cpp
  store/incomplete.cpp
  store/location.cpp
  store/postgres.cpp
  store/postgres_store.cpp
  store/sqlite.cpp
  store/sqlite_format.cpp
  store/sqlite_salvage.cpp
  store/sqlite_store.cpp
  store/sqlite_tables.cpp
  store/store_thread.cpp)
psgate_target(psgate_store)
target_link_libraries(psgate_store PUBLIC Threads::Threads
                                   PRIVATE Boost::headers PkgConfig::pq SQLite::SQLite3 ZLIB::ZLIB fmt::fmt)
