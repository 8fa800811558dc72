add_subdirectory(store)

psgate_library(psgate_scheduler SOURCES scheduler.cpp OWNS scheduler.cpp scheduler.hpp)

psgate_library(psgate_broker
  SOURCES
    administration.cpp
    body_cache.cpp
    broker.cpp
    clean_stop.cpp
    committer.cpp
    ids.cpp
    intake.cpp
    objects/attribute_tables.cpp
    objects/attributes.cpp
    objects/catalog.cpp
    objects/system_objects.cpp
    pubsub/catch_up.cpp
    pubsub/delivery_pool.cpp
    pubsub/direct_delivery.cpp
    pubsub/fan_out.cpp
    pubsub/obstacles.cpp
    pubsub/outbox.cpp
    pubsub/pattern_index.cpp
    pubsub/publishers.cpp
    pubsub/retained.cpp
    pubsub/roll.cpp
    pubsub/streams.cpp
    pubsub/subscription_handle.cpp
    pubsub/subscriptions.cpp
    pubsub/topics.cpp
    queues/activity.cpp
    queues/consumer.cpp
    queues/delays.cpp
    queues/enqueue.cpp
    queues/entry_list.cpp
    queues/getter.cpp
    queues/handle.cpp
    queues/marks.cpp
    queues/queue.cpp
    queues/routing.cpp
    queues/search.cpp
    queues/segments.cpp
    queues/triggers.cpp
    recovery.cpp
    renaming.cpp
    salvage.cpp
    security/authorities.cpp
    security/profile.cpp
    selector/esql/decimal.cpp
    selector/esql/functions.cpp
    selector/esql/grammar.cpp
    selector/esql/judgement.cpp
    selector/esql/moment.cpp
    selector/esql/navigator.cpp
    selector/esql/paths.cpp
    selector/esql/scalar.cpp
    selector/esql/tokens.cpp
    selector/evaluation.cpp
    selector/lexer.cpp
    selector/like.cpp
    selector/parser.cpp
    selector/subscription_filter.cpp
    session.cpp
    stored_entries.cpp
    transaction.cpp
    unit_of_work.cpp
    xa/branch.cpp
    xa/branch_recovery.cpp
    xa/branches.cpp
    xa/connection.cpp
  USES psgate_error psgate_ccsid psgate_store psgate_scheduler
  PUBLIC Boost::headers
  PRIVATE ICU::uc)
target_compile_definitions(psgate_broker PRIVATE PSGATE_INSIDE_BROKER)
