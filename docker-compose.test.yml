# A kernel and its workers. See docs/scaling.md.
#
#   docker compose -f docker-compose.test.yml up --build --detach --scale worker=3
#   docker compose -f docker-compose.test.yml exec kernel tabrail open http://site
name: tabrail-test

x-tabrail: &tabrail
  build:
    context: .
    dockerfile: tests/scale/Dockerfile
  # Services and browsers outlive their parents, so something must reap them.
  init: true
  stop_grace_period: 20s

services:
  kernel:
    <<: *tabrail
    command: ["sh", "-c", "umask 077 && tabraild credential > /join/credential && exec tabraild kernel"]
    configs:
      - { source: kernel, target: /tabrail/config.jsonc }
    volumes:
      - join:/join
      # The workers' credential derives from a secret in the home.
      - home:/tabrail
    healthcheck:
      test: ["CMD", "tabrail", "status", "--daemon", "--quiet"]
      interval: 2s
      retries: 15

  # Each takes its container's host name as its own.
  worker:
    <<: *tabrail
    command: ["tabraild", "worker", "--join", "kernel:7422", "--credential", "/join/credential"]
    depends_on:
      kernel: { condition: service_healthy }
    volumes:
      - join:/join:ro
    shm_size: 1gb
    restart: unless-stopped
    deploy:
      replicas: 2

  site:
    image: busybox:1.37
    command: ["httpd", "-f", "-h", "/www"]
    init: true
    volumes:
      - ./docs/demo/signup.html:/www/index.html:ro

configs:
  kernel:
    content: '{ "workers": { "listen": "0.0.0.0:7422", "only": true } }'

volumes:
  home:
  join:
