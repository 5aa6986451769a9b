apiVersion: 1
providers:
  - name: brainyard
    type: file
    options:
      path: /etc/grafana/dashboards
