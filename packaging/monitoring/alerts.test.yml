# promtool test rules alerts.test.yml
# In each test, the server `bad` has the trouble, and the server `good` only comes close.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: BrainyardDown
    interval: 1m
    input_series:
      - {series: 'up{job="brainyard",instance="bad"}', values: 0x40}
      - {series: 'up{job="brainyard",instance="good"}', values: 1x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardDown
        exp_alerts:
          - exp_labels: {job: brainyard, instance: bad, severity: critical}
            exp_annotations:
              summary: "Prometheus cannot scrape bad."
              description: "Check the process, and the scrape's token and TLS settings."
  - name: BrainyardWorldLost
    interval: 1m
    input_series:
      - {series: 'brainyard_worlds_lost_total{instance="bad"}', values: 0x20 1x20}
      - {series: 'brainyard_worlds_lost_total{instance="good"}', values: 1x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardWorldLost
        exp_alerts:
          - exp_labels: {instance: bad, severity: critical}
            exp_annotations:
              summary: "bad dropped a world in mid-tick."
              description: "Memory probably ran out. Lower --max-agents, or add memory."
  - name: BrainyardSlowTicks
    interval: 1m
    input_series:
      - {series: 'brainyard_tick_seconds_bucket{instance="bad",le="0.1"}', values: 0+950x40}
      - {series: 'brainyard_tick_seconds_bucket{instance="bad",le="0.25"}', values: 0+1000x40}
      - {series: 'brainyard_tick_seconds_bucket{instance="bad",le="+Inf"}', values: 0+1000x40}
      - {series: 'brainyard_tick_seconds_bucket{instance="good",le="0.1"}', values: 0+995x40}
      - {series: 'brainyard_tick_seconds_bucket{instance="good",le="0.25"}', values: 0+1000x40}
      - {series: 'brainyard_tick_seconds_bucket{instance="good",le="+Inf"}', values: 0+1000x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardSlowTicks
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: "One tick in a hundred on bad takes over 100 ms."
              description: "`brainyard ctl worlds` and `brainyard ctl profile` show where the time goes."
  - name: BrainyardMissedTicks
    interval: 1m
    input_series:
      - {series: 'brainyard_missed_ticks_total{instance="bad"}', values: 0+12x40}
      - {series: 'brainyard_ticks_total{instance="bad"}', values: 0+600x40}
      - {series: 'brainyard_missed_ticks_total{instance="good"}', values: 0+3x40}
      - {series: 'brainyard_ticks_total{instance="good"}', values: 0+600x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardMissedTicks
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: "Free-running worlds on bad cannot keep their pace."
              description: "Lower their hz, add processors, or move worlds to another server."
  - name: BrainyardBacklog
    interval: 1m
    input_series:
      - {series: 'brainyard_queued_tasks{instance="bad"}', values: 3x40}
      - {series: 'brainyard_queued_tasks{instance="good"}', values: 9x27 0 9x11}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardBacklog
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: "Work is always waiting for a worker on bad."
              description: "Add processors and --threads, or move worlds to another server."
  - name: BrainyardNearAgentLimit
    interval: 1m
    input_series:
      - {series: 'brainyard_agents{instance="bad",state="awake"}', values: 50x40}
      - {series: 'brainyard_agents{instance="bad",state="asleep"}', values: 41x40}
      - {series: 'brainyard_agents_limit{instance="bad"}', values: 100x40}
      - {series: 'brainyard_agents{instance="good",state="awake"}', values: 50x40}
      - {series: 'brainyard_agents{instance="good",state="asleep"}', values: 40x40}
      - {series: 'brainyard_agents_limit{instance="good"}', values: 100x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardNearAgentLimit
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: "bad has over 90% of --max-agents."
              description: "Raise the limit, or open new worlds elsewhere."
  - name: BrainyardNearWorldLimit
    interval: 1m
    input_series:
      - {series: 'brainyard_worlds{instance="bad"}', values: 91x40}
      - {series: 'brainyard_worlds_limit{instance="bad"}', values: 100x40}
      - {series: 'brainyard_worlds{instance="good"}', values: 90x40}
      - {series: 'brainyard_worlds_limit{instance="good"}', values: 100x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardNearWorldLimit
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: "bad has over 90% of --max-worlds."
              description: "Raise the limit, or have games close the worlds that they have finished with."
  - name: BrainyardRefusingAtLimit
    interval: 1m
    input_series:
      - {series: 'brainyard_refused_requests_total{instance="bad",code="limit"}', values: 0+1x40}
      - {series: 'brainyard_refused_requests_total{instance="bad",code="bad_tick"}', values: 0+1x40}
      - {series: 'brainyard_refused_requests_total{instance="good",code="limit"}', values: 5x40}
      - {series: 'brainyard_refused_requests_total{instance="good",code="bad_tick"}', values: 0+1x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardRefusingAtLimit
        exp_alerts:
          - exp_labels: {instance: bad, code: limit, severity: warning}
            exp_annotations:
              summary: "bad refuses requests with limit."
              description: "The refusal that the game gets names the limit."
  - name: BrainyardRefusingConnections
    interval: 1m
    input_series:
      - {series: 'brainyard_connections_refused_total{instance="bad",port="game"}', values: 0x40}
      - {series: 'brainyard_accept_errors_total{instance="bad",port="game"}', values: 0+1x40}
      - {series: 'brainyard_connections_refused_total{instance="good",port="game"}', values: 2x40}
      - {series: 'brainyard_accept_errors_total{instance="good",port="game"}', values: 0x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardRefusingConnections
        exp_alerts:
          - exp_labels: {instance: bad, port: game, severity: warning}
            exp_annotations:
              summary: "bad turns connections away from its game port."
              description: "Raise that port's limit on connections, or the limit on file descriptors."
  - name: BrainyardPushRefused
    interval: 1m
    input_series:
      - {series: 'brainyard_reload_errors{instance="bad"}', values: 2x40}
      - {series: 'brainyard_reload_errors{instance="good"}', values: 0x28 2x12}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardPushRefused
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: "The files on bad are not the ones running."
              description: "`brainyard ctl status` gives the cause. The last good version carries on."
  - name: BrainyardRolledBack
    interval: 1m
    input_series:
      - {series: 'brainyard_rollbacks_total{instance="bad",cause="faults"}', values: 0x20 1x20}
      - {series: 'brainyard_rollbacks_total{instance="bad",cause="request"}', values: 0x40}
      - {series: 'brainyard_rollbacks_total{instance="good",cause="faults"}', values: 0x40}
      - {series: 'brainyard_rollbacks_total{instance="good",cause="request"}', values: 0x20 1x20}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardRolledBack
        exp_alerts:
          - exp_labels: {instance: bad, cause: faults, severity: warning}
            exp_annotations:
              summary: "bad rolled a faulty version back."
              description: "Its log has the faults. Check that the rest of the fleet went back too."
  - name: BrainyardFaults
    interval: 1m
    input_series:
      - {series: 'brainyard_faults_total{instance="bad"}', values: 0+200x40}
      - {series: 'brainyard_agent_runs_total{instance="bad"}', values: 0+100000x40}
      - {series: 'brainyard_faults_total{instance="good"}', values: 0+50x40}
      - {series: 'brainyard_agent_runs_total{instance="good"}', values: 0+100000x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardFaults
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: "Over one agent run in a thousand faults on bad."
              description: "The log names the tree and node. If it began with a push, run `brainyard ctl rollback`."
  - name: BrainyardVersionsDiffer
    interval: 1m
    input_series:
      - {series: 'brainyard_version_info{job="bad",instance="a",role="live",version="1"}', values: 1x40}
      - {series: 'brainyard_version_info{job="bad",instance="b",role="live",version="2"}', values: 1x40}
      - {series: 'brainyard_version_info{job="good",instance="c",role="live",version="1"}', values: 1x40}
      - {series: 'brainyard_version_info{job="good",instance="d",role="live",version="1"}', values: 1x40}
      - {series: 'brainyard_version_info{job="good",instance="d",role="canary",version="2"}', values: 1x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardVersionsDiffer
        exp_alerts:
          - exp_labels: {job: bad, severity: warning}
            exp_annotations:
              summary: "The servers of bad run different versions."
              description: "Bring them together with `brainyard ctl reload --expect HASH`."
  - name: BrainyardEventsDropped
    interval: 1m
    input_series:
      - {series: 'brainyard_events_dropped_total{instance="bad"}', values: 0+5x40}
      - {series: 'brainyard_events_dropped_total{instance="good"}', values: 0x25 100x15}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardEventsDropped
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: "Agents' event queues keep overflowing on bad."
              description: "Look for events that no node consumes, or raise --max-agent-events."
  - name: BrainyardStateUnwritable
    interval: 1m
    input_series:
      - {series: 'brainyard_state_write_errors_total{instance="bad"}', values: 0x20 1x20}
      - {series: 'brainyard_state_write_errors_total{instance="good"}', values: 3x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardStateUnwritable
        exp_alerts:
          - exp_labels: {instance: bad, severity: critical}
            exp_annotations:
              summary: "bad cannot store its versions."
              description: "Check the disk, or Redis. Until then, a restart may come up on the wrong version."
  - name: BrainyardCheckpointsFailing
    interval: 1m
    input_series:
      - {series: 'brainyard_checkpoint_errors_total{instance="bad"}', values: 0x20 1x20}
      - {series: 'brainyard_checkpoint_errors_total{instance="good"}', values: 3x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardCheckpointsFailing
        exp_alerts:
          - exp_labels: {instance: bad, severity: critical}
            exp_annotations:
              summary: "bad cannot store its worlds."
              description: "Check the disk, or Redis. Worlds tick on, but games may be unable to resume them after a crash."
  - name: BrainyardStoredWorldDamaged
    interval: 1m
    input_series:
      - {series: 'brainyard_damaged_records_total{instance="bad"}', values: 0x20 1x20}
      - {series: 'brainyard_damaged_records_total{instance="good"}', values: 3x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardStoredWorldDamaged
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: "bad could not use a stored world's records."
              description: "The log says whether it fell back or was lost. Check the disk."
  - name: BrainyardRecordingGaps
    interval: 1m
    input_series:
      - {series: 'brainyard_record_missed_ticks_total{instance="bad"}', values: 0x20 3x20}
      - {series: 'brainyard_record_missed_ticks_total{instance="good"}', values: 0x10 3x30}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardRecordingGaps
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: "bad left ticks out of its recordings."
              description: "The log names the world and the cause. Check the disk, raise --max-record-bytes, or record fewer worlds."
  - name: BrainyardCredentialUnusable
    interval: 1m
    input_series:
      - {series: 'brainyard_credential_errors{instance="bad"}', values: 1x40}
      - {series: 'brainyard_credential_errors{instance="good"}', values: 0x28 1x12}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardCredentialUnusable
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: "bad cannot use a token or certificate file."
              description: "The log names it. Its earlier content is still in force, but a restart would fail."
  - name: BrainyardCertificateExpiring
    interval: 1m
    input_series:
      - {series: 'brainyard_tls_expiry_timestamp_seconds{instance="bad"}', values: 1123200x40}
      - {series: 'brainyard_tls_expiry_timestamp_seconds{instance="good"}', values: 1296000x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardCertificateExpiring
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: "The certificate of bad has under 14 days left."
              description: "Replace its files. No restart is needed."
  - name: BrainyardNoLease
    interval: 1m
    input_series:
      - {series: 'brainyard_lease_missing{instance="bad"}', values: 1x40}
      - {series: 'brainyard_lease_missing{instance="good"}', values: 0x29 1x10}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardNoLease
        exp_alerts:
          - exp_labels: {instance: bad, severity: critical}
            exp_annotations:
              summary: "bad has no lease from Redis, and serves no world."
              description: "The log gives the cause. Check Redis, and the network to it."
  - name: BrainyardLeaseLost
    interval: 1m
    input_series:
      - {series: 'brainyard_leases_lost_total{instance="bad"}', values: 0x20 1x20}
      - {series: 'brainyard_leases_lost_total{instance="good"}', values: 2x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardLeaseLost
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: "bad lost its lease, and its games had to reconnect."
              description: "The log says whether Redis was slow or lost data. If it was slow, raise --lease."
  - name: BrainyardStateLost
    interval: 1m
    input_series:
      - {series: 'brainyard_refused_requests_total{instance="bad",code="state_lost"}', values: 0x20 1x20}
      - {series: 'brainyard_refused_requests_total{instance="good",code="moved"}', values: 0x20 1x20}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardStateLost
        exp_alerts:
          - exp_labels: {instance: bad, code: state_lost, severity: warning}
            exp_annotations:
              summary: "bad told a game that its world is lost."
              description: "Unless the world had expired or been closed, the store has lost data."
  - name: BrainyardNoServers
    interval: 1m
    input_series:
      - {series: 'up{job="brainyard",instance="removed"}', values: 1x20 stale}
    alert_rule_test:
      - {eval_time: 20m, alertname: BrainyardNoServers, exp_alerts: []}
      - eval_time: 30m
        alertname: BrainyardNoServers
        exp_alerts:
          - exp_labels: {job: brainyard, severity: critical}
            exp_annotations:
              summary: "Prometheus finds no brainyard server to scrape."
              description: "Check that the pods exist, and the job's service discovery."
  - name: BrainyardRestarted
    interval: 1m
    input_series:
      - {series: 'brainyard_uptime_seconds{instance="bad"}', values: 0+60x20 5+60x20}
      - {series: 'brainyard_uptime_seconds{instance="good"}', values: _x25 5+60x15}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardRestarted
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: "bad has restarted."
              description: "Unless somebody restarted it, it crashed or was killed for its memory. See its log, and the kernel's."
  - name: BrainyardOutOfMemory
    interval: 1m
    input_series:
      - series: 'kube_pod_container_status_last_terminated_reason{pod="bad",container="brainyard",reason="OOMKilled"}'
        values: _x21 1x20
      - {series: 'kube_pod_container_status_restarts_total{pod="bad",container="brainyard"}', values: 0x20 1x20}
      - series: 'kube_pod_container_status_last_terminated_reason{pod="new",container="brainyard",reason="OOMKilled"}'
        values: _x25 1x15
      - {series: 'kube_pod_container_status_restarts_total{pod="new",container="brainyard"}', values: _x25 1x15}
      - series: 'kube_pod_container_status_last_terminated_reason{pod="good",container="brainyard",reason="OOMKilled"}'
        values: 1x40
      - {series: 'kube_pod_container_status_restarts_total{pod="good",container="brainyard"}', values: 1x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardOutOfMemory
        exp_alerts:
          - exp_labels: {pod: bad, container: brainyard, reason: OOMKilled, severity: critical}
            exp_annotations:
              summary: "bad was killed for its memory."
              description: "Raise the pod's memory limit, or lower --max-agents."
          - exp_labels: {pod: new, container: brainyard, reason: OOMKilled, severity: critical}
            exp_annotations:
              summary: "new was killed for its memory."
              description: "Raise the pod's memory limit, or lower --max-agents."
  # Each has counted one by its first scrape. `gone` is scraped only once, and `good` has been running for days.
  - name: New and removed servers
    interval: 1m
    input_series:
      - {series: 'brainyard_uptime_seconds{instance="new"}', values: _x25 5+60x15}
      - {series: 'brainyard_worlds_lost_total{instance="new"}', values: _x25 1x15}
      - {series: 'brainyard_uptime_seconds{instance="gone"}', values: _x20 5 stale}
      - {series: 'brainyard_worlds_lost_total{instance="gone"}', values: _x20 1 stale}
      - {series: 'brainyard_uptime_seconds{instance="good"}', values: _x25 900000+60x15}
      - {series: 'brainyard_worlds_lost_total{instance="good"}', values: _x25 1x15}
    alert_rule_test:
      - eval_time: 30m
        alertname: BrainyardWorldLost
        exp_alerts:
          - exp_labels: {instance: new, severity: critical}
            exp_annotations:
              summary: "new dropped a world in mid-tick."
              description: "Memory probably ran out. Lower --max-agents, or add memory."
          - exp_labels: {instance: gone, severity: critical}
            exp_annotations:
              summary: "gone dropped a world in mid-tick."
              description: "Memory probably ran out. Lower --max-agents, or add memory."
      - {eval_time: 45m, alertname: BrainyardWorldLost, exp_alerts: []}
