# A folder may use only those before it.
foreach(folder runtime client tools messages events security pubsub delay mediation channel network mqi monitoring link nats admin survey migration assessment http server)
  add_subdirectory(${folder})
endforeach()
