# Neo4j with GDS, for those who prefer Docker to reel-db's managed server. See docs/operations.md.
services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    stop_grace_period: 2m
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - data:/data
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to 8 or more characters, with no slash}
      NEO4J_PLUGINS: '["graph-data-science"]'
      NEO4J_server_memory_heap_max__size: ${REEL_DB_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${REEL_DB_PAGE_CACHE:-1g}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      # Even with telemetry off, Browser calls outside hosts unless its page's policy forbids it.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; base-uri 'none'; object-src 'none';
        frame-ancestors 'none'; connect-src 'self' ws://localhost:7687 ws://127.0.0.1:7687
    healthcheck:
      # A query, since the ports open before the database can answer one. It needs no plugin: GDS is optional.
      test: ["CMD-SHELL", 'NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#*/}" cypher-shell "RETURN 1"']
      interval: 30s
      timeout: 20s
      retries: 3
      start_period: 2m

volumes:
  data:
