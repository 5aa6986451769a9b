# Three servers that share a Redis, behind HAProxy. docs/deploying.md explains it.
#   docker/make-secrets && docker compose -f docker/compose.cluster.yaml up --build
name: brainyard-cluster

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits:
    nofile: 65536

x-server: &server
  <<: *confined
  build:
    context: ..
    dockerfile: docker/Dockerfile
  stop_grace_period: 30s
  depends_on:
    redis: {condition: service_healthy}
  environment:
    BRAINYARD_STATE: redis://redis
    BRAINYARD_REDIS_PASSWORD_FILE: /run/secrets/redis.password
    # Games cannot choose their server, so a world without a game is left to whichever they reach.
    BRAINYARD_LINGER: "0"
    BRAINYARD_TREES: /brains/trees
    BRAINYARD_SCRIPTS: /brains/scripts
    BRAINYARD_TOKEN_FILE: /run/secrets/game.token
    BRAINYARD_ADMIN_TOKEN_FILE: /run/secrets/admin.token
    BRAINYARD_ADMIN_READ_TOKEN_FILE: /run/secrets/metrics.token
  secrets: [game.token, admin.token, metrics.token, redis.password]
  volumes:
    - ${TREES:-../trees}:/brains/trees:ro
    - ${SCRIPTS:-../scripts}:/brains/scripts:ro

services:
  ai-1:
    <<: *server
    ports: ["127.0.0.1:7411:7401"]
  ai-2:
    <<: *server
    ports: ["127.0.0.1:7412:7401"]
  ai-3:
    <<: *server
    ports: ["127.0.0.1:7413:7401"]

  haproxy:
    <<: *confined
    image: haproxy:2.8
    depends_on: [ai-1, ai-2, ai-3]
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    ports: ["127.0.0.1:7400:7400"]

  redis:
    <<: *confined
    image: redis:7.2
    user: redis
    # Twice the maxmemory of redis.conf.
    mem_limit: 2g
    entrypoint: [bash, -c]
    command:
      - exec redis-server /etc/redis.conf - <<<"requirepass $$(cat /run/secrets/redis.password)"
    secrets: [redis.password]
    tmpfs: [/tmp]
    volumes:
      - ./kubernetes/redis.conf:/etc/redis.conf:ro
      - redis:/data
    healthcheck:
      test: REDISCLI_AUTH=$$(cat /run/secrets/redis.password) redis-cli ping | grep -q PONG
      interval: 2s
      retries: 30

secrets:
  game.token: {file: secrets/game.token}
  admin.token: {file: secrets/admin.token}
  metrics.token: {file: secrets/metrics.token}
  redis.password: {file: secrets/redis.password}

volumes:
  redis:
