groups:
  - name: recado
    rules:
      - alert: RecadoDown
        expr: up{job="recado"} == 0
        for: 2m
        annotations:
          summary: Recado or its database does not answer.
      - alert: RecadoTickStopped
        expr: recado_tick_age_seconds > 180
        for: 2m
        annotations:
          summary: Nothing calls POST /v1/admin/tick, so retries and cut-off turns wait for traffic.
      - alert: RecadoBacklog
        expr: recado_backlog_age_seconds > 60
        for: 2m
        annotations:
          summary: "The oldest of the {{ $labels.queue }} has waited over a minute."
      - alert: RecadoTurnsFailing
        expr: >-
          rate(recado_errors_total{type="run.failed"}[10m])
          > ignoring (type) 0.05 * rate(recado_turn_duration_seconds_count[10m])
        for: 10m
        annotations:
          summary: Over one turn in twenty fails. The run.failed events say why.
