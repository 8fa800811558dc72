# For promtool test rules. Each alert is silent a minute before it is due, and then fires for one series alone.
rule_files: [../../packaging/monitoring/alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="psgate",instance="gw"}', values: 1x9 0x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: PsgateDown}
      - eval_time: 11m
        alertname: PsgateDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: gw, job: psgate}
            exp_annotations:
              summary: gw does not answer.
              description: Check the service and its log. Its metrics need a user who may display the queue manager.
  - interval: 1m
    input_series:
      - {series: 'psgate_queue_depth{instance="gw",queue="Q"}', values: 79x9 80x30}
      - {series: 'psgate_queue_max_depth{instance="gw",queue="Q"}', values: 100x40}
      - {series: 'psgate_queue_depth{instance="gw",queue="SHUT"}', values: 5x40}
      - {series: 'psgate_queue_max_depth{instance="gw",queue="SHUT"}', values: 0x40}
    alert_rule_test:
      - {eval_time: 11m, alertname: PsgateQueueNearlyFull}
      - eval_time: 12m
        alertname: PsgateQueueNearlyFull
        exp_alerts:
          - exp_labels: {severity: warning, instance: gw, queue: Q}
            exp_annotations:
              summary: Q is at least 80% full.
              description: Start more readers, or raise MAXDEPTH. At 100%, puts fail with 2053.
  - interval: 1m
    input_series:
      - {series: 'psgate_queue_depth{instance="gw",queue="Q"}', values: 3x40}
      - {series: 'psgate_queue_depth{instance="gw",queue="SLOW"}', values: 3x40}
      - {series: 'psgate_queue_depth{instance="gw",queue="SYSTEM.ADMIN.QMGR.EVENT"}', values: 3x40}
      - {series: 'psgate_queue_oldest_age_seconds{instance="gw",queue="Q"}', values: 0+60x40}
      - {series: 'psgate_queue_oldest_age_seconds{instance="gw",queue="SLOW"}', values: 0+60x40}
      - {series: 'psgate_queue_oldest_age_seconds{instance="gw",queue="SYSTEM.ADMIN.QMGR.EVENT"}', values: 0+60x40}
      - {series: 'psgate_queue_gets_total{instance="gw",queue="Q"}', values: 7x40}
      - {series: 'psgate_queue_gets_total{instance="gw",queue="SLOW"}', values: 0+1x40}
      - {series: 'psgate_queue_gets_total{instance="gw",queue="SYSTEM.ADMIN.QMGR.EVENT"}', values: 0x40}
    alert_rule_test:
      - {eval_time: 10m, alertname: PsgateQueueNotRead}
      - eval_time: 11m
        alertname: PsgateQueueNotRead
        exp_alerts:
          - exp_labels: {severity: warning, instance: gw, queue: Q}
            exp_annotations:
              summary: Nothing has been got from Q for 10 minutes, while messages wait.
              description: DISPLAY QSTATUS with TYPE(HANDLE) shows who has it open.
  - interval: 1m
    input_series:
      - {series: 'psgate_queue_oldest_age_seconds{instance="gw",queue="SYSTEM.BROKER.DEFAULT.STREAM"}', values: 0x9 61+60x30}
      - {series: 'psgate_queue_oldest_age_seconds{instance="gw",queue="Q"}', values: 900x40}
    alert_rule_test:
      - {eval_time: 10m, alertname: PsgateCommandsWaiting}
      - eval_time: 11m
        alertname: PsgateCommandsWaiting
        exp_alerts:
          - exp_labels: {severity: critical, instance: gw, queue: SYSTEM.BROKER.DEFAULT.STREAM}
            exp_annotations:
              summary: Commands have waited on SYSTEM.BROKER.DEFAULT.STREAM for over a minute.
              description: Look in the log for a command that is being retried, and check PSMODE.
  - interval: 1m
    input_series:
      - {series: 'psgate_dead_letters_total{instance="gw"}', values: 4x9 5x30}
    alert_rule_test:
      - {eval_time: 9m, alertname: PsgateDeadLetters}
      - eval_time: 10m
        alertname: PsgateDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, instance: gw}
            exp_annotations:
              summary: gw has dead-lettered messages.
              description: The log gives the cause of each.
  - interval: 1m
    input_series:
      - {series: 'psgate_damaged_messages_total{instance="gw"}', values: 0x9 1x30}
    alert_rule_test:
      - {eval_time: 9m, alertname: PsgateDamagedMessages}
      - eval_time: 10m
        alertname: PsgateDamagedMessages
        exp_alerts:
          - exp_labels: {severity: critical, instance: gw}
            exp_annotations:
              summary: gw has set damaged messages aside.
              description: Check the disk, and run psgate repair.
  - interval: 1m
    input_series:
      - {series: 'psgate_store_room_bytes{instance="gw"}', values: 268435456x9 268435455x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: PsgateStoreNearlyFull}
      - eval_time: 11m
        alertname: PsgateStoreNearlyFull
        exp_alerts:
          - exp_labels: {severity: critical, instance: gw}
            exp_annotations:
              summary: The store of gw has less than 256 MiB of room.
              description: Empty some queues, free the disk, or raise --max-store-size.
  - interval: 1m
    input_series:
      - {series: 'psgate_commit_seconds_bucket{instance="gw",le="0.25"}', values: 0+100x9 900x30}
      - {series: 'psgate_commit_seconds_bucket{instance="gw",le="1"}', values: 0+100x40}
      - {series: 'psgate_commit_seconds_bucket{instance="gw",le="+Inf"}', values: 0+100x40}
    alert_rule_test:
      - {eval_time: 14m, alertname: PsgateSlowCommits}
      - eval_time: 15m
        alertname: PsgateSlowCommits
        exp_alerts:
          - exp_labels: {severity: warning, instance: gw}
            exp_annotations:
              summary: The store of gw takes over 250 ms for some commits.
              description: Every persistent message waits for the disk or the database. Check that.
  - interval: 1m
    input_series:
      - {series: 'psgate_transaction_oldest_in_doubt_seconds{instance="gw"}', values: 0+60x40}
    alert_rule_test:
      - {eval_time: 5m, alertname: PsgateTransactionInDoubt}
      - eval_time: 6m
        alertname: PsgateTransactionInDoubt
        exp_alerts:
          - exp_labels: {severity: warning, instance: gw}
            exp_annotations:
              summary: An XA transaction on gw has been in doubt for over 5 minutes.
              description: Start its coordinator. DISPLAY TRANS shows what it holds.
  - interval: 1m
    input_series:
      - {series: 'psgate_link_running{instance="gw",link="OLD"}', values: 1x9 0x30}
      - {series: 'psgate_link_backlog{instance="gw",link="OLD"}', values: 2x40}
      - {series: 'psgate_link_running{instance="gw",link="IDLE"}', values: 0x40}
      - {series: 'psgate_link_backlog{instance="gw",link="IDLE"}', values: 0x40}
    alert_rule_test:
      - {eval_time: 14m, alertname: PsgateLinkDown}
      - eval_time: 15m
        alertname: PsgateLinkDown
        exp_alerts:
          - exp_labels: {severity: warning, instance: gw, link: OLD}
            exp_annotations:
              summary: Messages wait for link OLD, which is not running.
              description: DISPLAY LINKSTATUS gives the cause.
  - interval: 1m
    input_series:
      - {series: 'psgate_channel_running{instance="gw",channel="C"}', values: 0x40}
      - {series: 'psgate_channel_backlog{instance="gw",channel="C"}', values: 0x40}
      - {series: 'psgate_channel_retrying{instance="gw",channel="C"}', values: 0x40}
      - {series: 'psgate_channel_in_doubt{instance="gw",channel="C"}', values: 0x9 1x30}
    alert_rule_test:
      - {eval_time: 14m, alertname: PsgateChannelDown}
      - eval_time: 15m
        alertname: PsgateChannelDown
        exp_alerts:
          - exp_labels: {severity: warning, instance: gw, channel: C}
            exp_annotations:
              summary: Channel C has work to do, and is not running.
              description: DISPLAY CHSTATUS gives the cause in LASTERR.
  - interval: 1m
    input_series:
      - {series: 'psgate_nats_joined{instance="gw"}', values: 1x9 0x30}
    alert_rule_test:
      - {eval_time: 11m, alertname: PsgateNatsLost}
      - eval_time: 12m
        alertname: PsgateNatsLost
        exp_alerts:
          - exp_labels: {severity: warning, instance: gw}
            exp_annotations:
              summary: gw cannot reach the other gateways.
              description: Publications wait in the outbox meanwhile. DISPLAY PUBSUB gives the cause.
  - interval: 1m
    input_series:
      - {series: 'psgate_mediation_stuck{instance="gw",mediation="ORDERS"}', values: 0x9 1x30}
      - {series: 'psgate_mediation_messages_total{instance="gw",mediation="ORDERS",result="passed"}', values: 0+5x40}
      - {series: 'psgate_mediation_messages_total{instance="gw",mediation="ORDERS",result="failed"}', values: 0x9 1x30}
    alert_rule_test:
      - {eval_time: 14m, alertname: PsgateMediationStuck}
      - eval_time: 15m
        alertname: PsgateMediationStuck
        exp_alerts:
          - exp_labels: {severity: warning, instance: gw, mediation: ORDERS}
            exp_annotations:
              summary: Mediation ORDERS is blocked, or holds a message.
              description: DISPLAY MEDSTATUS gives the cause.
      - {eval_time: 9m, alertname: PsgateMediationFailures}
      - eval_time: 11m
        alertname: PsgateMediationFailures
        exp_alerts:
          - exp_labels: {severity: warning, instance: gw, mediation: ORDERS, result: failed}
            exp_annotations:
              summary: Mediation ORDERS has set messages aside.
              description: Each is on its exception queue, with the cause.
      - {eval_time: 25m, alertname: PsgateMediationFailures}
  - interval: 1m
    input_series:
      - {series: 'psgate_group_member_active{instance="gw",member="QM1"}', values: 1x40}
      - {series: 'psgate_group_member_active{instance="gw",member="QM2"}', values: 1x9 0x30}
    alert_rule_test:
      - {eval_time: 11m, alertname: PsgateGroupMemberDown}
      - eval_time: 12m
        alertname: PsgateGroupMemberDown
        exp_alerts:
          - exp_labels: {severity: warning, member: QM2}
            exp_annotations:
              summary: Member QM2 of the queue sharing group is not running.
              description: The others serve the shared queues, but its own queues wait for it.
