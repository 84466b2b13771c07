name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      # The tests of the perf sampler must not skip.
      options: --cap-add SYS_ADMIN
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git nodejs npm
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false
      - run: git config --global --add safe.directory "$PWD" && .ci/run

  demo:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: scripts/demo

  threads:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test tsan --tests-regex 'Thread|Fork|Poller'

  windows:
    runs-on: windows-2022
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        shared: ["ON", "OFF"]
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: >
          cmake -S . -B build -DCMAKE_TOOLCHAIN_FILE="$env:VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
          -DVCPKG_MANIFEST_FEATURES=tests -DX_VCPKG_APPLOCAL_DEPS_INSTALL=ON
          -DBUILD_SHARED_LIBS=${{ matrix.shared }} -DJOULES_BUILD_EXAMPLES=ON
      - run: cmake --build build --config Release --parallel
      - run: ctest --test-dir build --build-config Release --output-on-failure --no-tests=error
      - run: cmake --install build --config Release --prefix installed
      - run: installed/bin/joules doctor

  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: brew install boost cli11 googletest nlohmann-json protozero
      - run: cmake -S . -B build -DJOULES_BUILD_EXAMPLES=ON
      - run: cmake --build build --parallel 3
      - run: ctest --test-dir build --output-on-failure --no-tests=error
      - run: cmake --install build --prefix installed
      - run: installed/bin/joules doctor
