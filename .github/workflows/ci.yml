name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component rustfmt,clippy && rustup default 1.95
      - name: Keep the engine's build
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/polygon-invaders/target
            ~/.cargo/registry
          key: engine-1.95-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
          restore-keys: engine-1.95-
      - run: .ci/run
