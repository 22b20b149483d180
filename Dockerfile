FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ENV CGO_ENABLED=0 GOTOOLCHAIN=auto
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH VERSION
RUN GOARCH=$TARGETARCH go build -trimpath -ldflags "-s -w -X $(go list -m).version=$VERSION" -o /image/bin/dossier ./cmd/dossier
# A new volume takes the owner and mode of the folder that it covers.
RUN install -d -m 700 /volumes/data /volumes/models && \
    install -d -m 1777 /image/tmp && \
    install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt && \
    install -m 644 LICENSE /image/LICENSE

FROM scratch
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /volumes /
USER 65532:65532
# A published port reaches no loopback address. Every call but the health checks still needs a token.
ENV PATH=/bin HOME=/tmp DOSSIER_DATA=/data XDG_CACHE_HOME=/models DOSSIER_LISTEN=0.0.0.0:7411
VOLUME ["/data", "/models"]
EXPOSE 7411
ENTRYPOINT ["dossier"]
CMD ["serve"]
