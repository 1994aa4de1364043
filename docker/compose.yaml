# docs/deployment.md tells how to use this file.
name: cogneti

x-environment: &environment
  COGNETI_URL: ${COGNETI_URL:-http://127.0.0.1:7411}
  COGNETI_TRUSTED_PROXIES: ${COGNETI_TRUSTED_PROXIES:-}
  COGNETI_HEALTH_FILE: /tmp/healthy
  DATABASE_URL: postgres://cogneti@postgres/cogneti
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?put a password of your own in docker/.env}
  REDIS_URL: redis://redis

x-cogneti: &cogneti
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment: *environment
  volumes:
    - data:/data
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  healthcheck:
    test: ["CMD-SHELL", "find $$COGNETI_HEALTH_FILE -mmin -1 | grep -q ."]
    interval: 15s
    start_period: 60s

services:
  web:
    <<: *cogneti
    command: [cogneti, web, --host, 0.0.0.0, --port, "7411", --processes, "2"]
    ports:
      - 127.0.0.1:7411:7411
    healthcheck:
      test: ["CMD-SHELL", "curl -fsS --noproxy '*' http://127.0.0.1:7411/healthz"]
      interval: 15s
      start_period: 60s

  worker:
    <<: *cogneti
    command: [cogneti, worker, --queue, default, --queue, alerts, --queue, batch]

  sandbox:
    <<: *cogneti
    command: [cogneti, worker, --queue, sandbox]
    volumes: []
    # Docker's own profiles forbid the user namespaces that bubblewrap confines a solution with.
    security_opt: ["no-new-privileges:true", "seccomp=unconfined", "apparmor=unconfined"]

  beat:
    <<: *cogneti
    command: [cogneti, beat]

  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: cogneti
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql
    shm_size: 256mb
    restart: unless-stopped
    healthcheck:
      # Over TCP, as the socket also answers while the image sets the database up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, cogneti]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:8
    # It holds nothing that must last.
    command: [redis-server, --save, "", --appendonly, "no"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
