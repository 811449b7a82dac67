# The server. It starts from the components' image, so that it serves with exactly what the serving gate tried.
#   docker build -f infra/docker/triton.Dockerfile -t mavex-triton:0.1.0 .
ARG BASE=mavex-python:0.1.0
FROM ${BASE}

USER 10001:10001
# gRPC, and metrics with the readiness check. Run it with at least 1 GB of shared memory.
EXPOSE 8001 8002
HEALTHCHECK --start-period=20m CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8002/ready')"]
ENTRYPOINT ["mavex", "serve", "--host=0.0.0.0", "--tls-certificate=/tls/tls.crt", "--tls-key=/tls/tls.key", "--tls-client-ca=/tls/ca.crt"]
