version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, revive, unconvert, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [distil]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
