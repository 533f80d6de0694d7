GOLANGCI_LINT_VERSION := 2.16.0
GOLANGCI_LINT := bin/golangci-lint-v$(GOLANGCI_LINT_VERSION)

.PHONY: build test race lint bench bench-all pgo fidelity docs notebooks results dist

# Linked to glibc, each thread reserves 64 MB more address space, which counts against `ulimit -v`.
build:
	CGO_ENABLED=0 go build -o bin/cachelab ./cmd/cachelab

# With the profile, every library would be compiled a second time for the sake of cmd/cachelab. `make lint` vets.
test:
	go test -pgo=off -vet=off ./...

# The packages in which goroutines meet.
race:
	go test -race -vet=off -short ./sim ./lab ./cli ./internal/pace ./internal/liveredis

lint: $(GOLANGCI_LINT)
	GOFLAGS="$(GOFLAGS) -pgo=off" $(GOLANGCI_LINT) run
	go vet -pgo=off ./...

# Built here, since the linter refuses code for a newer Go than the one that compiled it.
$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION)
	mv bin/golangci-lint $@

# The ratios of docs/performance.md, in about eight minutes.
bench:
	go test -run '^$$' -bench 'AgainstCallbacks' -benchtime 9x ./internal/baseline
	go test -run '^$$' -bench Width -benchtime 3x -timeout 30m ./internal/baseline
	go test -run '^$$' -bench . -benchtime 5x ./cli

# The rest of that page too, in about half an hour.
bench-all: bench
	go test -run '^$$' -bench . -cpu 1 -benchtime 300ms ./sim ./workloads/traces
	go test -run '^$$' -bench 'Reference|Strategy|Cost' -cpu 1 -benchtime 7x -timeout 30m ./lab
	go test -run '^$$' -bench Builtin -benchtime 1x ./lab
	go test -run '^$$' -bench Saved -benchtime 3x ./lab
	go test -run '^$$' -bench 'Advise|FindCapacity' -benchtime 1x ./lab
	go test -run '^$$' -bench 'Explore|Explain' -benchtime 1x ./lab
	go test -run '^$$' -bench Report -benchtime 9x ./lab
	go test -run '^$$' -bench Redraw -benchtime 21x ./internal/playground
	go test -run '^$$' -bench Speed -benchtime 5x ./internal/fidelity

# The profile that the compiler optimises the program by. Refresh it when the simulator's hot path changes.
pgo:
	CGO_ENABLED=0 go test -trimpath -run '^$$' -bench 'Reference$$|Builtin/^(tour|case-product-page)$$' -cpu 1 -benchtime 8s \
		-o bin/lab.test -cpuprofile bin/lab.prof ./lab
	go tool pprof -proto -output cmd/cachelab/default.pgo bin/lab.test bin/lab.prof

# The simulator against a real redis-server. It takes about 20 minutes, and rewrites docs/fidelity.md.
fidelity:
	go test -run '^$$' -bench Fidelity -benchtime 1x -timeout 1h ./internal/fidelity -update

docs:
	go test ./internal/catalog -update
	go test ./lab -run 'Guarantees|IncidentsRaces' -update-races

# The lessons' output and charts.
notebooks:
	go test ./notebooks -run Lessons -update

# The tour's summary and charts, which the README shows.
results: build
	rm -rf results/reference/tour
	bin/cachelab run tour --out results/reference/tour
	cd results/reference/tour && rm -f timeline.csv summary.csv report.html *.hlog .cachelab-files.json
	go test ./notebooks -run Readme -update

dist:
	go run ./internal/dist
