# Values for the prometheus-adapter Helm chart. Prometheus must give the pods' series `namespace` and `pod` labels.
rules:
  custom:
    - seriesQuery: 'brainyard_workers{namespace!="",pod!=""}'
      resources:
        overrides:
          namespace: {resource: namespace}
          pod: {resource: pod}
      name: {matches: ^brainyard_workers$, as: brainyard_tick_load}
      metricsQuery: sum by (<<.GroupBy>>) (rate(brainyard_tick_seconds_sum{<<.LabelMatchers>>}[2m]) / <<.Series>>{<<.LabelMatchers>>})
