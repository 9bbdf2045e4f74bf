# The same program as the action, for container jobs and other CI systems:
#   docker run --rm -v "$PWD:/repo" speed-gate check results.json
FROM python:3.13-slim-bookworm

# Debian drops old versions from its archive, so a pinned git would soon stop building.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/* \
    # A mounted checkout belongs to another user, and git refuses to read it without this.
    && git config --system --add safe.directory '*'

COPY requirements.txt /tmp/source/
RUN python3 -m venv /opt/speed-gate \
    && /opt/speed-gate/bin/pip install --no-cache-dir --no-deps --require-hashes -r /tmp/source/requirements.txt

COPY pyproject.toml README.md LICENSE /tmp/source/
COPY gate /tmp/source/gate
RUN /opt/speed-gate/bin/pip install --no-cache-dir --no-deps /tmp/source \
    && ln -s /opt/speed-gate/bin/speed-gate /usr/local/bin/speed-gate \
    && rm -rf /tmp/source

WORKDIR /repo
ENTRYPOINT ["/opt/speed-gate/bin/python", "-I", "-m", "gate"]
CMD ["--help"]
