@echo off
rem The mcpdeck command of the packaged app, which runs the app's own binary as Node.
setlocal
set "ELECTRON_RUN_AS_NODE=1"
rem The binary would take these flags for its own, wherever they stand. The CLI takes the mark out again.
setlocal
set MCPDECK_LINE= %*
set MCPDECK_LINE=%MCPDECK_LINE:--enable-fips=--mcpdeck-escaped-enable-fips%
set MCPDECK_LINE=%MCPDECK_LINE:--force-fips=--mcpdeck-escaped-force-fips%
set MCPDECK_LINE=%MCPDECK_LINE:--openssl-config=--mcpdeck-escaped-openssl-config%
set MCPDECK_LINE=%MCPDECK_LINE:--use-bundled-ca=--mcpdeck-escaped-use-bundled-ca%
set MCPDECK_LINE=%MCPDECK_LINE:--use-openssl-ca=--mcpdeck-escaped-use-openssl-ca%
set MCPDECK_LINE=%MCPDECK_LINE:--env-file=--mcpdeck-escaped-env-file%
endlocal & "%~dp0..\..\mcpdeck.exe" "%~dp0..\app.asar\dist\cli.cjs"%MCPDECK_LINE%
