# Three NATS servers and two hubs, as docs/cluster.md describes.
#   docker compose up --detach
#   docker compose exec hub-1 muster open
# For other computers, set MUSTER_HOST to this one's name and MUSTER_BIND to 0.0.0.0.
name: muster

x-part: &part
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  logging:
    driver: local

x-bus: &bus
  <<: *part
  command: [nats-server, --config, server.conf]
  restart: unless-stopped
  depends_on:
    init: { condition: service_completed_successfully }

x-hub: &hub
  <<: *part
  command: [muster, hub, --listen, ':4600', --log, stderr, --no-link]
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on: [bus-1, bus-2, bus-3]
  healthcheck:
    test:
      - CMD
      - node
      - --eval
      - fetch('http://127.0.0.1:4600/readyz').then(({ ok }) => process.exit(Number(!ok)))
    interval: 10s
    timeout: 10s
    start_period: 60s

services:
  # Makes the keys once, and at each start writes the settings again.
  init:
    <<: *part
    command:
      - muster
      - cluster
      - init
      - /cluster
      - --servers=bus-1,bus-2,bus-3
      - --hubs=${MUSTER_HOST:-localhost}:4600,${MUSTER_HOST:-localhost}:4601
    volumes:
      - authority:/cluster/authority
      - bus-1:/cluster/bus-1
      - bus-2:/cluster/bus-2
      - bus-3:/cluster/bus-3
      - hub-1:/cluster/hub-1
      - hub-2:/cluster/hub-2

  bus-1:
    <<: *bus
    working_dir: /cluster/bus-1
    volumes: ['bus-1:/cluster/bus-1']

  bus-2:
    <<: *bus
    working_dir: /cluster/bus-2
    volumes: ['bus-2:/cluster/bus-2']

  bus-3:
    <<: *bus
    working_dir: /cluster/bus-3
    volumes: ['bus-3:/cluster/bus-3']

  hub-1:
    <<: *hub
    environment: { MUSTER_HOME: /cluster/hub-1 }
    volumes: ['hub-1:/cluster/hub-1']
    ports: ['${MUSTER_BIND:-127.0.0.1}:4600:4600']

  hub-2:
    <<: *hub
    environment: { MUSTER_HOME: /cluster/hub-2 }
    volumes: ['hub-2:/cluster/hub-2']
    ports: ['${MUSTER_BIND:-127.0.0.1}:4601:4600']

volumes:
  authority:
  bus-1:
  bus-2:
  bus-3:
  hub-1:
  hub-2:
