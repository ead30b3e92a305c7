# The image that runs `syncmend serve`: docker build --build-arg VERSION=1.2.3 -t syncmend .
# The image that runs `syncmend rehearse`: docker build --target rehearse -t syncmend-rehearse .
FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags="-s -w -X main.version=$VERSION" -o /syncmend ./cmd/syncmend

# conda-forge's programs need glibc, and keep the path at which they were installed.
FROM mambaorg/micromamba:2.3-debian12-slim AS rehearse
USER root
RUN micromamba create --yes --prefix /opt/tools --channel conda-forge \
    argocd-cli=3.4.3 kubernetes-server=1.34.3 etcd valkey-server kubernetes-helm=3.19.0 kustomize=5.8.1 git \
    && micromamba clean --all --yes
COPY --from=build /syncmend /usr/local/bin/syncmend
USER 65532:65532
ENV PATH=/opt/tools/bin:$PATH HOME=/tmp SSL_CERT_FILE=/opt/tools/ssl/cacert.pem
WORKDIR /repo
ENTRYPOINT ["syncmend"]
CMD ["rehearse"]

# The binary is static. The base is there for git, which fetches remote git sources, and for tini, which reaps
# what a killed job leaves behind.
FROM alpine:3.22
RUN apk add --no-cache ca-certificates git tini \
    && adduser -D -H -u 65532 syncmend \
    && install -d -o syncmend -g syncmend /data
COPY --from=build /syncmend /usr/local/bin/syncmend
USER 65532:65532
ENV SYNCMEND_LISTEN=:8080 SYNCMEND_DATABASE=/data/syncmend.db
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["tini", "--", "syncmend"]
CMD ["serve"]
