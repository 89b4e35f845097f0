name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  windows:
    runs-on: windows-2022
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Build
        run: |
          choco install nsis --no-progress --yes
          python -m pip install --no-deps -r packaging/requirements.txt
          python -m PyInstaller --noconfirm build.spec
          PATH="$PATH:/c/Program Files (x86)/NSIS" PYTHON=python packaging/windows/pack.sh dist/hfsdr
      - name: Install, self-test and uninstall
        shell: pwsh
        run: |
          $folder = "$env:LOCALAPPDATA\Programs\HFSDR"
          Start-Process (Get-Item dist\*-setup.exe).FullName /S -Wait
          & "$folder\hfsdr.exe" self-test
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
          Start-Process "$folder\uninstall.exe" /S -Wait
          if (Test-Path "$folder\hfsdr.exe") { throw "The uninstaller left the program." }
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: dist/hfsdr-*

  linux:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Build
        run: |
          sudo apt-get update
          sudo apt-get install --yes dpkg-dev xvfb libcups2 \
            $(python -c "from app.display import *; print(*(DRAWING_LIBRARIES | X11_LIBRARIES).values())")
          packaging/build-deb.sh
      - name: Install and self-test
        run: |
          sudo apt-get install --yes ./dist/*.deb
          xvfb-run -a hfsdr self-test
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: dist/hfsdr_*
