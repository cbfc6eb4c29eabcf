name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test-and-package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
        node: [24]
        include:
          - { os: ubuntu-24.04, node: 20 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      MCPDECK_CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v5
        with:
          # The install test clones this checkout.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm

      - name: Prepare Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libgtk-3-0t64 libnss3 libasound2t64 libgbm1 fonts-dejavu-core unzip zip xvfb xauth iproute2 procps
          # The tests and Chromium's sandbox use unprivileged user namespaces.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm run build
      # A failure here stops the job, where the scripts would fall back to the test runtime.
      - name: Download official Electron
        run: node node_modules/electron/install.js

      - run: npm run lint && npm run typecheck
        if: runner.os == 'Linux'
      - run: npm test
      - run: npm run test:install

      - name: Make and test the installers, as root for dpkg
        if: matrix.node == 24 && runner.os == 'Linux'
        run: sudo --preserve-env=MCPDECK_CHROMIUM env "PATH=$PATH" npm run test:packaged
      - name: Make and test the installers
        if: runner.os != 'Linux'
        run: npm run test:packaged
      - uses: actions/upload-artifact@v4
        if: matrix.node == 24
        with:
          name: mcpdeck-${{ runner.os }}-${{ runner.arch }}
          path: out/make
          if-no-files-found: error
          compression-level: 0
