; Inno Setup's recipe, which build.py runs. It installs for one person, so needs no administrator.
[Setup]
AppId=Fieldhand
AppName=Fieldhand
AppVersion={#Version}
DefaultDirName={autopf}\Fieldhand
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
SetupIconFile=..\build\icons\fieldhand.ico
UninstallDisplayIcon={app}\fieldhand-window.exe
SolidCompression=yes

[InstallDelete]
; An older version's libraries must not be loaded beside these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "..\dist\Fieldhand\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Fieldhand"; Filename: "{app}\fieldhand-window.exe"

[Run]
Filename: "{app}\fieldhand-window.exe"; Description: "Open Fieldhand"; Flags: postinstall nowait skipifsilent
