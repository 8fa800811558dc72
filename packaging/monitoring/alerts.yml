# Alert rules for Prometheus, on the metrics of psgate serve --http. PsgateDown expects the job to be called psgate.
groups:
  - name: psgate
    rules:
      - alert: PsgateDown
        expr: up{job="psgate"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
          description: Check the service and its log. Its metrics need a user who may display the queue manager.
      - alert: PsgateQueueNearlyFull
        expr: psgate_queue_depth / (psgate_queue_max_depth > 0) >= 0.8
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} is at least 80% full."
          description: Start more readers, or raise MAXDEPTH. At 100%, puts fail with 2053.
      - alert: PsgateQueueNotRead
        expr: >-
          psgate_queue_depth{queue!~"SYSTEM[.].*"} > 0 and psgate_queue_oldest_age_seconds > 600
          and increase(psgate_queue_gets_total[10m]) == 0
        labels: {severity: warning}
        annotations:
          summary: "Nothing has been got from {{ $labels.queue }} for 10 minutes, while messages wait."
          description: DISPLAY QSTATUS with TYPE(HANDLE) shows who has it open.
      - alert: PsgateCommandsWaiting
        expr: psgate_queue_oldest_age_seconds{queue=~"SYSTEM[.]BROKER[.](CONTROL[.]QUEUE|DEFAULT[.]STREAM)"} > 60
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Commands have waited on {{ $labels.queue }} for over a minute."
          description: Look in the log for a command that is being retried, and check PSMODE.
      - alert: PsgateDeadLetters
        expr: increase(psgate_dead_letters_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has dead-lettered messages."
          description: The log gives the cause of each.
      - alert: PsgateDamagedMessages
        expr: psgate_damaged_messages_total > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has set damaged messages aside."
          description: Check the disk, and run psgate repair.
      - alert: PsgateStoreNearlyFull
        expr: psgate_store_room_bytes < 256 * 1024 * 1024
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The store of {{ $labels.instance }} has less than 256 MiB of room."
          description: Empty some queues, free the disk, or raise --max-store-size.
      - alert: PsgateSlowCommits
        expr: histogram_quantile(0.99, rate(psgate_commit_seconds_bucket[5m])) > 0.25
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The store of {{ $labels.instance }} takes over 250 ms for some commits."
          description: Every persistent message waits for the disk or the database. Check that.
      - alert: PsgateTransactionInDoubt
        expr: psgate_transaction_oldest_in_doubt_seconds > 300
        labels: {severity: warning}
        annotations:
          summary: "An XA transaction on {{ $labels.instance }} has been in doubt for over 5 minutes."
          description: Start its coordinator. DISPLAY TRANS shows what it holds.
      - alert: PsgateChannelDown
        expr: psgate_channel_running == 0 and psgate_channel_backlog + psgate_channel_retrying + psgate_channel_in_doubt > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Channel {{ $labels.channel }} has work to do, and is not running."
          description: DISPLAY CHSTATUS gives the cause in LASTERR.
      - alert: PsgateLinkDown
        expr: psgate_link_running == 0 and psgate_link_backlog > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Messages wait for link {{ $labels.link }}, which is not running."
          description: DISPLAY LINKSTATUS gives the cause.
      - alert: PsgateMediationStuck
        expr: psgate_mediation_stuck == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Mediation {{ $labels.mediation }} is blocked, or holds a message."
          description: DISPLAY MEDSTATUS gives the cause.
      - alert: PsgateMediationFailures
        expr: increase(psgate_mediation_messages_total{result="failed"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Mediation {{ $labels.mediation }} has set messages aside."
          description: Each is on its exception queue, with the cause.
      - alert: PsgateGroupMemberDown
        expr: max by (member) (psgate_group_member_active) == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Member {{ $labels.member }} of the queue sharing group is not running."
          description: The others serve the shared queues, but its own queues wait for it.
      - alert: PsgateNatsLost
        expr: psgate_nats_joined == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the other gateways."
          description: Publications wait in the outbox meanwhile. DISPLAY PUBSUB gives the cause.
