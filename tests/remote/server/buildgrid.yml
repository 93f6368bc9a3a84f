server:
  - !channel {address: "127.0.0.1:PORT", insecure-mode: true}
connections:
  - !sql-connection &sql {connection-string: "postgresql+psycopg2://root@/root?host=/run/postgresql"}
storages:
  - !disk-storage &storage {path: /work/storage}
caches:
  - !lru-action-cache &cache {storage: *storage, max-cached-refs: 10000}
schedulers:
  - !sql-scheduler &scheduler {sql: *sql, action-cache: *cache, storage: *storage}
instances:
  - name: ""
    services:
      - !action-cache {cache: *cache}
      - !execution {scheduler: *scheduler}
      - !cas {storage: *storage}
      - !bytestream {storage: *storage}
thread-pool-size: 200
