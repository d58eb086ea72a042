@echo off
rem Makes a double click on a .libredb file open the keyplan.exe in this folder.
rem It changes the registry for this user alone, and needs no administrator.
set "classes=HKCU\Software\Classes"
reg add "%classes%\.libredb" /ve /d Keyplan.LibreDB /f >nul || exit /b 1
reg add "%classes%\Keyplan.LibreDB" /ve /d "LibreDB database" /f >nul || exit /b 1
reg add "%classes%\Keyplan.LibreDB\DefaultIcon" /ve /d "\"%~dp0keyplan.exe\",0" /f >nul || exit /b 1
reg add "%classes%\Keyplan.LibreDB\shell\open\command" /ve /d "\"%~dp0keyplan.exe\" \"%%1\"" /f >nul || exit /b 1
echo .libredb files now open with Keyplan.
