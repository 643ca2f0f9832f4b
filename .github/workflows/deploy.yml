# Tests every push and pull request. Deploys main once `make github` has been run: see docs/guide/run-on-aws.md.
name: deploy

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: make test

  deploy:
    needs: test
    if: github.ref == 'refs/heads/main' && vars.AWS_DEPLOY_ROLE != ''
    runs-on: ubuntu-latest
    timeout-minutes: 40
    environment: production # the role trusts this environment of this repository, and nothing else
    concurrency: deploy
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13" # Lambda's, so that the layers get their bytecode
      - run: make layers
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.AWS_DEPLOY_ROLE }}
          aws-region: ${{ vars.AWS_REGION }}
      - run: make deploy STACK="$STACK"
        env:
          STACK: ${{ vars.RELOOK_STACK || 'relook' }}
