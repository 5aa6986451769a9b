# brainyard on the checkout's trees and scripts, with Prometheus and Grafana.
#   docker/make-secrets && docker compose -f docker/compose.yaml up --build
name: brainyard

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  brainyard:
    <<: *confined
    build:
      context: ..
      dockerfile: docker/Dockerfile
    read_only: true
    stop_grace_period: 30s
    ulimits:
      nofile: 65536
    environment:
      BRAINYARD_TREES: /brains/trees
      BRAINYARD_SCRIPTS: /brains/scripts
      BRAINYARD_TOKEN_FILE: /run/secrets/game.token
      BRAINYARD_ADMIN_TOKEN_FILE: /run/secrets/admin.token
      BRAINYARD_ADMIN_READ_TOKEN_FILE: /run/secrets/metrics.token
    secrets: [game.token, admin.token, metrics.token]
    volumes:
      - ${TREES:-../trees}:/brains/trees:ro
      - ${SCRIPTS:-../scripts}:/brains/scripts:ro
      - state:/var/lib/brainyard
    ports: ["127.0.0.1:7400:7400", "127.0.0.1:7401:7401"]

  prometheus:
    <<: *confined
    image: prom/prometheus:v2.53.0
    secrets: [metrics.token]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../packaging/monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - metrics:/prometheus
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    <<: *confined
    image: grafana/grafana:11.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana.password
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/brainyard.json
    secrets: [grafana.password]
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/brainyard.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/brainyard.yml:ro
      - ../packaging/monitoring/dashboard.json:/etc/grafana/dashboards/brainyard.json:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]

secrets:
  game.token: {file: secrets/game.token}
  admin.token: {file: secrets/admin.token}
  metrics.token: {file: secrets/metrics.token}
  grafana.password: {file: secrets/grafana.password}

volumes:
  state:
  metrics:
  grafana:
