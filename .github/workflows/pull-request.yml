# What .ci/run does, but for the suites that need other projects' files or an emulator; see docs/testing.md.
name: Pull request

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        command:
          - npm test
          - npm run lint && npm run typecheck
          - npm run regenerate && git add --intent-to-add . && git diff --exit-code
          - npm run test:package
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci --ignore-scripts
      - run: ${{ matrix.command }}

  cluster:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
      - run: npm ci --ignore-scripts
      # Ubuntu lets only root make the namespaces that keep the cluster off the network.
      - run: sudo --preserve-env env "PATH=$PATH" npm run test:cluster
