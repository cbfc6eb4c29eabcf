@echo off
rem The mcpdeck command of the packaged app, which runs the app's own binary as Node.
setlocal
set "ELECTRON_RUN_AS_NODE=1"
"%~dp0..\..\mcpdeck.exe" "%~dp0..\app.asar\dist\cli.cjs" %*
