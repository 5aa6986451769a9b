global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: brainyard
    authorization:
      credentials_file: /run/secrets/metrics.token
    static_configs:
      - targets: ["brainyard:7401"]
