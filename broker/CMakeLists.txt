add_library(psgate_broker
  broker.cpp
  committer.cpp
  ids.cpp
  ledger.cpp
  objects/attribute_tables.cpp
  objects/attributes.cpp
  objects/catalog.cpp
  objects/system_objects.cpp
  pubsub/pattern_index.cpp
  pubsub/publishing.cpp
  pubsub/retained.cpp
  pubsub/subscriptions.cpp
  pubsub/topics.cpp
  queues/entry_list.cpp
  queues/getter.cpp
  queues/handle.cpp
  queues/queue.cpp
  queues/routing.cpp
  queues/triggers.cpp
  scheduler.cpp
  selector/evaluation.cpp
  selector/lexer.cpp
  selector/parser.cpp
  session.cpp
  unit_of_work.cpp)
psgate_target(psgate_broker)
target_link_libraries(psgate_broker PUBLIC fmt::fmt tl::expected PRIVATE Boost::headers)

add_library(psgate_store store/folder_lock.cpp store/sqlite.cpp store/sqlite_store.cpp store/store_thread.cpp)
psgate_target(psgate_store)
target_link_libraries(psgate_store PUBLIC Threads::Threads PRIVATE SQLite::SQLite3 fmt::fmt)
