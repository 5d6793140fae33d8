name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      matrix:
        node: [20, 22, 24]
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ matrix.node }}
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: .ci/run

  # .ci/run installs with apt, so these two install for themselves.
  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: brew install redis
      - run: npm ci
      - run: npm test
        env:
          CHROME_PATH: /Applications/Google Chrome.app/Contents/MacOS/Google Chrome

  # Most other tests make links or start a POSIX shell.
  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm ci
      - run: >-
          npx vitest run src/stats src/score src/graders src/models/contract.test.ts
          test/bench/planted.test.ts test/bench/criteria.test.ts test/tutorial.test.ts

  action:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./
        with:
          command: check
          path: skills
      - id: site
        uses: ./
        with:
          command: site
          path: skills
      - run: test -s "$SITE/.well-known/agent-skills/index.json"
        env:
          SITE: ${{ steps.site.outputs.site }}
