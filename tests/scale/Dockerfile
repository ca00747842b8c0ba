# The image of docker-compose.test.yml. Its context is the repository.
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -o /out/ ./cmd/...

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates chromium fonts-liberation \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /out/ /usr/local/bin/
# It runs as root, so Chrome runs without its sandbox, which Docker's default profile would not allow.
ENV TABRAIL_HOME=/tabrail
WORKDIR /project
CMD ["tabraild", "kernel"]
