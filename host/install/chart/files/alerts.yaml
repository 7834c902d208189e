groups:
  - name: usher
    rules:
      - alert: UsherNotReady
        expr: max(usher_ready) == 0 or absent(usher_ready)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No usher pod is ready. New pods are refused, or admitted unchecked if the failurePolicy is Ignore.
      - alert: UsherDenialsRising
        expr: |
          sum(increase(usher_reviews_total{verdict="denied"}[10m]))
            > 10 + 3 * (sum(increase(usher_reviews_total{verdict="denied"}[10m] offset 1h)) or vector(0))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: usher denies more than three times as many requests as an hour ago.
      - alert: UsherPolicyRefused
        expr: max(usher_refused_objects) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A stored Policy or preset is invalid or in conflict. Its status says why.
      - alert: UsherWatchFailing
        expr: max by (resource) (usher_watch_staleness_seconds) > 120
        labels: {severity: warning}
        annotations:
          summary: "usher cannot watch {{ $labels.resource }}, and will turn unready."
      - alert: UsherCertificateExpiring
        expr: min(usher_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: usher's serving certificate expires within a week.
      - alert: UsherExemptionExpiring
        expr: min by (policy) (usher_exemption_expiry_timestamp_seconds - time() > 0) < 14 * 86400
        labels: {severity: info}
        annotations:
          summary: "An exemption of the Policy {{ $labels.policy }} expires within two weeks."
