version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - nolintlint
    - revive
    - unconvert
    - usetesting
  settings:
    depguard:
      rules:
        the-kernel-and-mechanisms-stand-alone:
          files: ["**/sim/*.go", "**/strategies/*.go", "!**/example_test.go"]
          deny:
            - pkg: example.com/cachelab
              desc: sim and strategies import nothing from the project
        simulated-code-is-deterministic:
          files: ["**/strategies/*.go", "**/fakeredis/*.go", "**/fakedb/*.go", "**/internal/world/*.go", "!$test"]
          deny:
            - pkg: math/rand
              desc: draw from a named stream
            - pkg: sync
              desc: one process runs at a time
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
