@echo off
rem Makes a double click on a .libredb or .rdb file open the keyplan.exe in this folder.
rem It changes the registry for this user alone, and needs no administrator.
rem The carets keep the folder's name inside quotes, where an ampersand is only text.
setlocal
set "classes=HKCU\Software\Classes"
reg add "%classes%\Keyplan.LibreDB\shell\open\command" /ve /f /d ^"\"%~dp0keyplan.exe\" \"%%1\"^" >nul
if errorlevel 1 exit /b 1
reg add "%classes%\Keyplan.LibreDB\DefaultIcon" /ve /f /d ^"\"%~dp0keyplan.exe\",0^" >nul
reg add "%classes%\Keyplan.LibreDB" /ve /f /d "LibreDB database" >nul
reg add "%classes%\.libredb" /ve /f /d Keyplan.LibreDB >nul
if errorlevel 1 exit /b 1
reg add "%classes%\Keyplan.Snapshot\shell\open\command" /ve /f /d ^"\"%~dp0keyplan.exe\" \"%%1\"^" >nul
if errorlevel 1 exit /b 1
reg add "%classes%\Keyplan.Snapshot\DefaultIcon" /ve /f /d ^"\"%~dp0keyplan.exe\",0^" >nul
reg add "%classes%\Keyplan.Snapshot" /ve /f /d "Redis snapshot" >nul
reg add "%classes%\.rdb" /ve /f /d Keyplan.Snapshot >nul
if errorlevel 1 exit /b 1
echo .libredb and .rdb files now open with Keyplan.
