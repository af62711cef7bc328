# The chart replaces job="meshops" with the job and namespace of its release.
groups:
  - name: meshops
    rules:
      - alert: MeshopsNoLeader
        expr: absent(meshops_leader{job="meshops"} == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No replica is enforcing, so lost schedules are not restored.
      - alert: MeshopsSourceNotReady
        expr: meshops_source_ready{job="meshops"} == 0 and meshops_leader{job="meshops"} == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The source is unreadable or invalid, so no change is applied.
      - alert: MeshopsMeshUnreachable
        expr: meshops_mesh_reachable{job="meshops"} == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "Mesh {{ $labels.mesh }} cannot be read."
      - alert: MeshopsResourcesNotInSync
        expr: sum by (namespace, job, mesh) (meshops_resources{job="meshops", state=~"failed|blocked|out-of-sync|drifted"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} resources on {{ $labels.mesh }} are not as declared."
      - alert: MeshopsPruneHeld
        expr: meshops_prunes_held{job="meshops"} > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "A removal on {{ $labels.mesh }} waits for approval."
      - alert: MeshopsRolloutHalted
        expr: meshops_rollout_phase{job="meshops", phase="halted"} == 1
        labels: { severity: warning }
        annotations:
          summary: "The newest revision failed in the wave of {{ $labels.mesh }}, and goes no further."
      - alert: MeshopsRunFailed
        expr: meshops_run_failure_info{job="meshops"} == 1
        labels: { severity: warning }
        annotations:
          summary: "The last run of {{ $labels.resource }} on {{ $labels.mesh }} failed."
          description: >-
            It failed{{ with $labels.step }} in step {{ . }}{{ end }}{{ with $labels.table }} at table {{ . }}{{ end }}:
            {{ $labels.cause }}. Run meshops history {{ or $labels.step $labels.resource }} --mesh {{ $labels.mesh }}
          link: "{{ $labels.page }}"
      - alert: MeshopsDataStale
        expr: meshops_resource_stale{job="meshops"} == 1
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.resource }} on {{ $labels.mesh }} has not succeeded for too long, so its data is stale."
          description: "Run meshops history {{ $labels.resource }} --mesh {{ $labels.mesh }}"
          link: "{{ $labels.page }}"
