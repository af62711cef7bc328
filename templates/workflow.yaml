# Checks a pull request. It contacts no mesh and needs no secret.
name: meshops

on: pull_request

permissions:
  contents: read

env:
  # Unless package.json lists meshops: a git URL with a tag or commit, such as git+https://example.com/meshops.git#v1
  MESHOPS_PACKAGE: ""

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # plan --base reads earlier commits
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Install meshops
        run: |
          if [ -n "$MESHOPS_PACKAGE" ]; then
            prefix="$RUNNER_TEMP/meshops"
            npm install --prefix "$prefix" -- "$MESHOPS_PACKAGE"
          else
            prefix="$PWD"
            if [ -f package-lock.json ]; then npm ci; fi
          fi
          if [ ! -x "$prefix/node_modules/.bin/meshops" ]; then
            echo "::error::Pin meshops in package.json and its lock file, or set MESHOPS_PACKAGE in this workflow"
            exit 1
          fi
          echo "$prefix/node_modules/.bin" >> "$GITHUB_PATH"
      - name: Validate
        run: meshops validate -f manifests -o github
      # A pull request is checked out as a merge, whose first parent is the branch that it goes into.
      - name: Plan
        run: meshops plan -f manifests --base HEAD^1 -o markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Test
        if: hashFiles('manifests/tests/**') != ''
        run: meshops test -f manifests
