# Prometheus rules for the file that walprobe-watch.service keeps current.
groups:
  - name: walprobe
    rules:
      - alert: WalDiskStalled
        expr: time() - walprobe_watch_last_stall_timestamp_seconds < 900
        labels:
          severity: warning
        annotations:
          summary: "Commits stalled on {{ $labels.path }}; `journalctl -u walprobe-watch` has the cause"
      - alert: WalDiskBlocked
        expr: walprobe_watch_blocked_seconds > 5
        labels:
          severity: critical
        annotations:
          summary: "A commit on {{ $labels.path }} has been blocked for {{ $value }} s"
      - alert: WalDiskNotWatched
        expr: time() - walprobe_watch_updated_timestamp_seconds > 300
        labels:
          severity: warning
        annotations:
          summary: "The watch of {{ $labels.path }} has stopped, or cannot write its file"
