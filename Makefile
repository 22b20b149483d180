GOLANGCI_LINT ?= golangci-lint

.PHONY: build test race lint bench

build:
	CGO_ENABLED=0 go build -trimpath -o bin/dossier ./cmd/dossier

test:
	go test ./...

race:
	go test -race -timeout 40m ./...

lint:
	$(GOLANGCI_LINT) run ./...

# make bench DATA=folder [ARGS="--only speed --python venv/bin/python"]
bench: build
	@test -n "$(DATA)" || { echo "name the folder of labelled sets: make bench DATA=folder (see docs/benchmarks.md)"; exit 2; }
	go run ./bench "$(DATA)" $(ARGS)
