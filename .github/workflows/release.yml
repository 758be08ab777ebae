name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  files:
    name: PostgreSQL ${{ matrix.major }} on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    container: postgres:${{ matrix.major }}-bookworm
    timeout-minutes: 30
    strategy:
      matrix:
        major: [14, 15, 16, 17, 18]
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v4
      - run: make setup deb dist PG_CONFIG=/usr/lib/postgresql/${{ matrix.major }}/bin/pg_config
        env:
          # The checkout belongs to another user than the container's.
          GIT_CONFIG_COUNT: 1
          GIT_CONFIG_KEY_0: safe.directory
          GIT_CONFIG_VALUE_0: "*"
      - uses: actions/upload-artifact@v4
        with:
          name: snowid-pg${{ matrix.major }}-${{ runner.arch }}
          path: dist/*
