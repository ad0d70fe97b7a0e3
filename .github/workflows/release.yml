name: Installers

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The app runs on the system that it was built on, and on newer ones.
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: sudo "$(command -v python)" -B -c "import run; run.install_system_libraries()"
        working-directory: packaging
      - if: runner.os == 'Windows'
        run: choco install innosetup --no-progress
      - run: python packaging/build.py
      - uses: actions/upload-artifact@v4
        with:
          name: Fieldhand-${{ runner.os }}
          if-no-files-found: error
          path: |
            dist/*.deb
            dist/*.exe
            dist/*.dmg
