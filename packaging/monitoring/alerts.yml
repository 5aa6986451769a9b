# Prometheus alert rules for brainyard. The scrape job must be named `brainyard`.
# increase() misses what a server counted before its first scrape, so each rule on a count also looks at the whole
# count of a server that has just started.
groups:
  - name: brainyard-serving
    rules:
      - alert: BrainyardDown
        expr: up{job="brainyard"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Prometheus cannot scrape {{ $labels.instance }}."
          description: "Check the process, and the scrape's token and TLS settings."
      - alert: BrainyardNoServers
        expr: absent(up{job="brainyard"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Prometheus finds no brainyard server to scrape."
          description: "Check that the pods exist, and the job's service discovery."
      - alert: BrainyardRestarted
        expr: resets(brainyard_uptime_seconds[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has restarted."
          description: "Unless somebody restarted it, it crashed or was killed for its memory. See its log, and the kernel's."
      - alert: BrainyardOutOfMemory
        # From kube-state-metrics.
        expr: >
          kube_pod_container_status_last_terminated_reason{container="brainyard",reason="OOMKilled"} == 1
          and on (namespace, pod, container) (
            increase(kube_pod_container_status_restarts_total[15m]) > 0
            or kube_pod_container_status_restarts_total unless kube_pod_container_status_restarts_total offset 15m
          )
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pod }} was killed for its memory."
          description: "Raise the pod's memory limit, or lower --max-agents."
      - alert: BrainyardWorldLost
        expr: >
          increase(brainyard_worlds_lost_total[15m]) > 0
          or last_over_time(brainyard_worlds_lost_total[15m]) > 0
          and on (job, instance) last_over_time(brainyard_uptime_seconds[15m]) < 15 * 60
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} dropped a world in mid-tick."
          description: "Memory probably ran out. Lower --max-agents, or add memory."
      - alert: BrainyardSlowTicks
        expr: histogram_quantile(0.99, rate(brainyard_tick_seconds_bucket[5m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "One tick in a hundred on {{ $labels.instance }} takes over 100 ms."
          description: "`brainyard ctl worlds` and `brainyard ctl profile` show where the time goes."
      - alert: BrainyardMissedTicks
        expr: rate(brainyard_missed_ticks_total[5m]) > 0.01 * rate(brainyard_ticks_total[5m])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Free-running worlds on {{ $labels.instance }} cannot keep their pace."
          description: "Lower their hz, add processors, or move worlds to another server."
      - alert: BrainyardBacklog
        expr: min_over_time(brainyard_queued_tasks[5m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Work is always waiting for a worker on {{ $labels.instance }}."
          description: "Add processors and --threads, or move worlds to another server."
      - alert: BrainyardNearAgentLimit
        expr: sum without (state) (brainyard_agents) > 0.9 * brainyard_agents_limit
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has over 90% of --max-agents."
          description: "Raise the limit, or open new worlds elsewhere."
      - alert: BrainyardNearWorldLimit
        expr: brainyard_worlds > 0.9 * brainyard_worlds_limit
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has over 90% of --max-worlds."
          description: "Raise the limit, or have games close the worlds that they have finished with."
      - alert: BrainyardRefusingAtLimit
        expr: >
          increase(brainyard_refused_requests_total{code=~"limit|too_large"}[5m]) > 0
          or last_over_time(brainyard_refused_requests_total{code=~"limit|too_large"}[5m]) > 0
          and on (job, instance) last_over_time(brainyard_uptime_seconds[5m]) < 5 * 60
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refuses requests with {{ $labels.code }}."
          description: "The refusal that the game gets names the limit."
      - alert: BrainyardRefusingConnections
        expr: >
          increase(brainyard_connections_refused_total[5m]) + increase(brainyard_accept_errors_total[5m]) > 0
          or last_over_time(brainyard_connections_refused_total[5m]) + last_over_time(brainyard_accept_errors_total[5m]) > 0
          and on (job, instance) last_over_time(brainyard_uptime_seconds[5m]) < 5 * 60
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} turns connections away from its {{ $labels.port }} port."
          description: "Raise that port's limit on connections, or the limit on file descriptors."
  - name: brainyard-brains
    rules:
      - alert: BrainyardPushRefused
        expr: brainyard_reload_errors > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The files on {{ $labels.instance }} are not the ones running."
          description: "`brainyard ctl status` gives the cause. The last good version carries on."
      - alert: BrainyardRolledBack
        expr: >
          increase(brainyard_rollbacks_total{cause="faults"}[15m]) > 0
          or last_over_time(brainyard_rollbacks_total{cause="faults"}[15m]) > 0
          and on (job, instance) last_over_time(brainyard_uptime_seconds[15m]) < 15 * 60
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} rolled a faulty version back."
          description: "Its log has the faults. Check that the rest of the fleet went back too."
      - alert: BrainyardFaults
        expr: rate(brainyard_faults_total[5m]) > 0.001 * rate(brainyard_agent_runs_total[5m])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over one agent run in a thousand faults on {{ $labels.instance }}."
          description: "The log names the tree and node. If it began with a push, run `brainyard ctl rollback`."
      - alert: BrainyardVersionsDiffer
        expr: count by (job) (count by (job, version) (brainyard_version_info{role="live"})) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The servers of {{ $labels.job }} run different versions."
          description: "Bring them together with `brainyard ctl reload --expect HASH`."
      - alert: BrainyardEventsDropped
        expr: rate(brainyard_events_dropped_total[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Agents' event queues keep overflowing on {{ $labels.instance }}."
          description: "Look for events that no node consumes, or raise --max-agent-events."
  - name: brainyard-files
    rules:
      - alert: BrainyardStateUnwritable
        expr: >
          increase(brainyard_state_write_errors_total[15m]) > 0
          or last_over_time(brainyard_state_write_errors_total[15m]) > 0
          and on (job, instance) last_over_time(brainyard_uptime_seconds[15m]) < 15 * 60
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot store its versions."
          description: "Check the disk, or Redis. Until then, a restart may come up on the wrong version."
      - alert: BrainyardCheckpointsFailing
        expr: >
          increase(brainyard_checkpoint_errors_total[15m]) > 0
          or last_over_time(brainyard_checkpoint_errors_total[15m]) > 0
          and on (job, instance) last_over_time(brainyard_uptime_seconds[15m]) < 15 * 60
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot store its worlds."
          description: "Check the disk, or Redis. Worlds tick on, but games may be unable to resume them after a crash."
      - alert: BrainyardStoredWorldDamaged
        expr: >
          increase(brainyard_damaged_records_total[15m]) > 0
          or last_over_time(brainyard_damaged_records_total[15m]) > 0
          and on (job, instance) last_over_time(brainyard_uptime_seconds[15m]) < 15 * 60
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not use a stored world's records."
          description: "The log says whether it fell back or was lost. Check the disk."
      - alert: BrainyardRecordingGaps
        expr: >
          increase(brainyard_record_missed_ticks_total[15m]) > 0
          or last_over_time(brainyard_record_missed_ticks_total[15m]) > 0
          and on (job, instance) last_over_time(brainyard_uptime_seconds[15m]) < 15 * 60
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} left ticks out of its recordings."
          description: "The log names the world and the cause. Check the disk, raise --max-record-bytes, or record fewer worlds."
      - alert: BrainyardCredentialUnusable
        expr: brainyard_credential_errors > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot use a token or certificate file."
          description: "The log names it. Its earlier content is still in force, but a restart would fail."
      - alert: BrainyardCertificateExpiring
        expr: brainyard_tls_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} has under 14 days left."
          description: "Replace its files. No restart is needed."
  - name: brainyard-cluster
    rules:
      - alert: BrainyardNoLease
        expr: brainyard_lease_missing > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has no lease from Redis, and serves no world."
          description: "The log gives the cause. Check Redis, and the network to it."
      - alert: BrainyardLeaseLost
        expr: >
          increase(brainyard_leases_lost_total[15m]) > 0
          or last_over_time(brainyard_leases_lost_total[15m]) > 0
          and on (job, instance) last_over_time(brainyard_uptime_seconds[15m]) < 15 * 60
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} lost its lease, and its games had to reconnect."
          description: "The log says whether Redis was slow or lost data. If it was slow, raise --lease."
      - alert: BrainyardStateLost
        expr: >
          increase(brainyard_refused_requests_total{code="state_lost"}[15m]) > 0
          or last_over_time(brainyard_refused_requests_total{code="state_lost"}[15m]) > 0
          and on (job, instance) last_over_time(brainyard_uptime_seconds[15m]) < 15 * 60
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} told a game that its world is lost."
          description: "Unless the world had expired or been closed, the store has lost data."
