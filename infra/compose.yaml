# The services and a server on one host. docs/cluster.md lists the variables to put into .env; none has a default.
name: mavex

x-mavex: &mavex
  MAVEX_STORE: s3://mavex/store
  MAVEX_MLFLOW: http://mlflow:5000
  MAVEX_REDIS: redis://redis:6379/0
  MAVEX_REDIS_PASSWORD: ${MAVEX_REDIS_PASSWORD:?}
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_REGION: us-east-1
  AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?}
  AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?}
  AWS_EC2_METADATA_DISABLED: "true"

x-login: &login
  <<: *mavex
  MLFLOW_TRACKING_USERNAME: admin
  MLFLOW_TRACKING_PASSWORD: ${MLFLOW_TRACKING_PASSWORD:?}

x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges:true]

services:
  s3:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    command: [server, -s3, -dir=/data, -ip=127.0.0.1, -ip.bind=127.0.0.1, -s3.ip.bind=0.0.0.0, -s3.port.iceberg=0, -volume.max=0, -master.volumeSizeLimitMB=1024]
    environment:
      AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?}
      AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?}
    volumes: [s3:/data]

  bucket:
    image: mavex-python:0.1.0
    build: {context: .., dockerfile: infra/docker/components.Dockerfile, args: {TORCH_INDEX: "${TORCH_INDEX:?}"}}
    command: [python, -c, "from mavex.storage.s3 import connect; s3 = connect(); s3.bucket_exists('mavex') or s3.make_bucket('mavex')"]
    environment: *mavex
    depends_on: [s3]
    restart: on-failure

  postgres:
    <<: *service
    image: postgres:17.4-bookworm
    environment:
      POSTGRES_USER: mlflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: {test: [CMD, pg_isready, --host=127.0.0.1], interval: 5s}

  redis:
    <<: *service
    image: redis:7.4.2-bookworm
    user: redis
    # Its rows are a cache of the knowledge index, so the oldest may go.
    command: [sh, -c, 'printf "requirepass %s\n" "$$PASSWORD" | exec redis-server --save "" --maxmemory 3gb --maxmemory-policy allkeys-lru -']
    environment:
      PASSWORD: ${MAVEX_REDIS_PASSWORD:?}

  mlflow:
    <<: *service
    image: mavex-python:0.1.0
    command:
      - mlflow
      - server
      - --app-name=basic-auth
      - --host=0.0.0.0
      - --workers=2
      - --backend-store-uri=postgresql+psycopg2://mlflow@postgres/mlflow
      - --artifacts-destination=s3://mavex/mlflow
      - --allowed-hosts=mlflow:5000,localhost:*,127.0.0.1:*
    environment:
      <<: *mavex
      PGPASSWORD: ${POSTGRES_PASSWORD:?}
      MLFLOW_AUTH_ADMIN_PASSWORD: ${MLFLOW_TRACKING_PASSWORD:?}
      MLFLOW_FLASK_SERVER_SECRET_KEY: ${MLFLOW_FLASK_SERVER_SECRET_KEY:?}
      MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"
    ports: ["127.0.0.1:5000:5000"]
    depends_on:
      postgres: {condition: service_healthy}
      bucket: {condition: service_completed_successfully}

  reconciler:
    <<: *service
    image: mavex-python:0.1.0
    command: [mavex, models, reconcile, --every=10]
    environment: *login
    depends_on: [mlflow]

  # Restarts until there is a champion.
  triton:
    <<: *service
    image: mavex-triton:0.1.0
    build:
      context: ..
      dockerfile: infra/docker/triton.Dockerfile
      additional_contexts: {"mavex-python:0.1.0": "service:bucket"}
    environment: *mavex
    shm_size: 1gb
    stop_grace_period: 30s
    ports: ["127.0.0.1:8001:8001", "127.0.0.1:8002:8002"]
    volumes: ["${MAVEX_TLS_FOLDER:?}:/tls:ro", "triton:/scratch"]
    depends_on: [s3, redis]

  # docker compose run --rm --volume DIR:/data:ro mavex run --data /data
  mavex:
    image: mavex-python:0.1.0
    profiles: [command]
    entrypoint: [mavex]
    environment: *login
    shm_size: 1gb
    volumes: [mavex:/scratch]
    depends_on: [mlflow, redis]

volumes: {s3: {}, postgres: {}, triton: {}, mavex: {}}
