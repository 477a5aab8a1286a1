# Copy korium.env.example to .env and fill it in, then: docker compose up --detach && docker compose logs prepare
name: korium

x-korium: &korium
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgresql://korium:${POSTGRES_PASSWORD:?set it in .env}@postgres/korium
    REDIS_URL: redis://redis:6379/0
    KORIUM_SECRET_KEY: ${KORIUM_SECRET_KEY:?set it in .env}
    # A proxy on the host reaches the container from Docker's own networks. Unless its X-Forwarded-For is believed,
    # everyone shares its address, and so one limit on sign-in attempts.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-172.16.0.0/12,192.168.0.0/16}
  volumes: [home:/var/lib/korium, cache:/var/cache/korium]
  depends_on:
    prepare: { condition: service_completed_successfully }

services:
  prepare:
    <<: *korium
    command: [prepare]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }

  web:
    <<: *korium
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 60s

  worker:
    <<: *korium
    command: [worker]
    stop_signal: SIGQUIT

  settings-worker:
    <<: *korium
    command: [settings-worker]

  beat:
    <<: *korium
    command: [beat]

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 2gb
    command: >-
      postgres -c shared_buffers=1GB -c maintenance_work_mem=1GB -c random_page_cost=1.1 -c jit=off
      -c log_error_verbosity=terse -c log_min_error_statement=panic
    environment:
      POSTGRES_USER: korium
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, korium]
      interval: 2s
      retries: 60

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  home:
  cache:
  postgres:
