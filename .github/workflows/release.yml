name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: ubuntu-22.04
            program: dist/catalog-explorer/catalog-gui
          - system: windows-latest
            program: dist/catalog-explorer/catalog-gui.exe
          - system: macos-latest
            program: dist/catalog-explorer/Catalog Explorer.app/Contents/MacOS/catalog-gui
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
      - name: Install Qt's system libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          xargs sudo apt-get install -y < packaging/debian-libraries.txt
          sudo apt-get install -y xdotool xvfb
      - name: Install what the checks need
        run: python -m pip install -e ".[test]"
      - name: Build the bundle
        run: python packaging/build_bundle.py
      - name: Try the bundle, and its program that has no console
        if: runner.os != 'Linux'
        run: python packaging/check_install.py "${{ matrix.program }}"
      - name: Try the bundle on a display
        if: runner.os == 'Linux'
        run: xvfb-run -s "-screen 0 1440x900x24" python packaging/check_install.py "${{ matrix.program }}" --screenshot window.png
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist/catalog-explorer-*
      - name: Run the tests
        env:
          PYTHONUTF8: "1" # For the files that the tests write. The program is tried without it.
          DATAHUB_TELEMETRY_ENABLED: "false"
        run: |
          python -m venv .venv-datahub
          "$(find .venv-datahub -maxdepth 2 \( -name pip -o -name pip.exe \) -print -quit)" install acryl-datahub
          npm install --prefix .azurite --no-audit --no-fund --ignore-scripts azurite@3.35.0
          python -m pytest -n auto

  publish:
    if: startsWith(github.ref, 'refs/tags/')
    needs: bundle
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft catalog-explorer-*
        env:
          GH_TOKEN: ${{ github.token }}
