name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  make:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner || 'ubuntu-24.04' }}
    container: rust:1.95-bookworm
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: Lint, targets: lint }
          - { name: PostgreSQL 14, targets: test-on-14 }
          - { name: PostgreSQL 15, targets: test }
          - { name: PostgreSQL 16, targets: test-on-16 }
          - { name: PostgreSQL 17, targets: test-on-17 }
          - { name: PostgreSQL 18, targets: test-on-18 }
          - { name: ARM, targets: test, runner: ubuntu-24.04-arm }
          - { name: Clients, targets: test-interop test-java }
          - { name: Assertions, targets: test-assertions }
          - { name: Packages, targets: test-package }
    steps:
      - uses: actions/checkout@v4
        with:
          # The tests build earlier releases from the history.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
      - run: make ${{ matrix.targets }}
        env:
          # The checkout belongs to another user than the container's.
          GIT_CONFIG_COUNT: 1
          GIT_CONFIG_KEY_0: safe.directory
          GIT_CONFIG_VALUE_0: "*"
