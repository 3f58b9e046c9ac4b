# Tests on real Windows, macOS and Linux. A published release also gets a binary for each.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  release:
    types: [published]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      # Each image has rustup, a C++ compiler, Python and a JDK.
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: { node-version: 26 }
      - run: rustup default 1.100
      - run: cargo test --workspace --locked --no-fail-fast
      - run: cargo run -p harness -- verify

  binary:
    if: github.event_name == 'release'
    needs: test
    permissions:
      contents: write
    strategy:
      matrix:
        include:
          # Linked statically where that is possible, so that it needs no particular C library.
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu, flags: -Ctarget-feature=+crt-static, suffix: "" }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, flags: -Ctarget-feature=+crt-static, suffix: .exe }
          - { os: macos-latest, target: aarch64-apple-darwin, flags: "", suffix: "" }
          - { os: macos-latest, target: x86_64-apple-darwin, flags: "", suffix: "" }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      SUFFIX: ${{ matrix.suffix }}
      TAG: ${{ github.event.release.tag_name }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup default 1.100
      - run: rustup target add "$TARGET"
      - run: cargo build -p harness --release --locked --target "$TARGET"
        env:
          RUSTFLAGS: ${{ matrix.flags }}
      - run: |
          cp "target/$TARGET/release/harness$SUFFIX" .
          tar -czf "harness-$TARGET.tar.gz" "harness$SUFFIX" README.md LICENSE-MIT LICENSE-APACHE
          gh release upload "$TAG" "harness-$TARGET.tar.gz"
        env:
          GH_TOKEN: ${{ github.token }}
