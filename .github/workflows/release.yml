name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          - {os: ubuntu-22.04, target: x86_64-unknown-linux-musl}
          - {os: ubuntu-22.04-arm, target: aarch64-unknown-linux-musl}
          - {os: macos-latest, target: aarch64-apple-darwin}
          - {os: macos-latest, target: x86_64-apple-darwin}
          - {os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe}
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      BINARY: wavelint${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --target "$TARGET" && rustup default stable
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools && echo CC=musl-gcc >>"$GITHUB_ENV"
      - run: pipx run maturin build --profile dist --locked --target "$TARGET" --out dist
      - run: cargo build --profile dist --locked --target "$TARGET"
      - run: tar -czf "dist/wavelint-$TARGET.tar.gz" LICENSE -C "target/$TARGET/dist" "$BINARY"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
