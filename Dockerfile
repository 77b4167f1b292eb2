# PyPI's torch bundles CUDA, so one slim image serves machines with and without a GPU.
ARG BASE_IMAGE=python:3.11-slim-bookworm
# hadolint ignore=DL3006
FROM ${BASE_IMAGE}

# Under `docker run --user` the uid has no name and no home.
ENV PATH=/opt/venv/bin:$PATH USER=rlclaims HOME=/tmp HF_HOME=/runs/docker-cache

# torch.compile builds its kernels with g++, against the headers that come with this Python.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends g++ \
    && rm -rf /var/lib/apt/lists/*

RUN --mount=type=bind,target=/src \
    python3 -m venv /opt/venv \
    && pip install --no-cache-dir --no-deps -r /src/requirements.lock \
    && pip install --no-cache-dir --no-deps --no-build-isolation /src \
    && install -m 755 /src/docker-entrypoint.sh /usr/local/bin/reproduce \
    && install -d -m 777 /runs

USER 1000:1000
WORKDIR /runs
ENTRYPOINT ["reproduce"]
CMD ["cpu"]
