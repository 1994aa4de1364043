# Built from the repository's root: docker build -f docker/Dockerfile -t cogneti .
FROM python:3.13-slim-trixie AS build
RUN pip install --no-cache-dir "uv>=0.9"
ENV UV_PROJECT_ENVIRONMENT=/opt/cogneti UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --no-install-project
COPY . .
RUN uv sync --locked --no-dev --no-editable

FROM python:3.13-slim-trixie
# git and ssh fetch the repositories that facts are checked against. bubblewrap is the sandbox.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap curl git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home cogneti \
    && install -d -o cogneti -g cogneti -m 0700 /data
COPY --from=build /opt/cogneti /opt/cogneti
ENV PATH=/opt/cogneti/bin:$PATH COGNETI_HOME=/data
USER 10001
WORKDIR /home/cogneti
EXPOSE 7411
CMD ["cogneti", "web", "--host", "0.0.0.0"]
