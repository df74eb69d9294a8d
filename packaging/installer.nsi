; Built by build-installer, which defines BUNDLE, REMOVALS, VERSION, KILOBYTES, COMPRESSOR and OUTPUT.
Target amd64-unicode
SetCompressor /SOLID ${COMPRESSOR}
!if ${COMPRESSOR} == lzma
  SetCompressorDictSize 64 ; NumPy and SciPy each hold a near copy of OpenBLAS.
!endif
RequestExecutionLevel user
ManifestDPIAware true

!include LogicLib.nsh
!include MUI2.nsh
!include WinMessages.nsh
!include WinVer.nsh

!define NAME "SHM Desktop"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\${NAME}"
!define FILE_TYPE "SHMDesktop.Reference"
!define WINDOW "$INSTDIR\bin\shm-desktop.exe"
!define ICON "$INSTDIR\shm-desktop.ico"
!define EXIT_RUNNING 5

Name "${NAME} ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation
BrandingText " "

!define MUI_ICON "${BUNDLE}/shm-desktop.ico"
!define MUI_UNICON "${BUNDLE}/shm-desktop.ico"
!define MUI_PAGE_HEADER_TEXT "Licences"
!define MUI_PAGE_HEADER_SUBTEXT "What you must do if you pass this program on."
!define MUI_LICENSEPAGE_TEXT_TOP " "
!define MUI_LICENSEPAGE_TEXT_BOTTOM "The program is installed for you alone. It needs no network and no administrator."
!define MUI_LICENSEPAGE_BUTTON "&Next >"
!insertmacro MUI_PAGE_LICENSE "NOTICE.txt"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_FINISHPAGE_TEXT "${NAME} is in the Start menu, and the command shm works in any new terminal.$\r$\n$\r$\nNI hardware also needs the NI-DAQmx driver, from NI."
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your campaigns, rigs and settings are kept."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows lets nobody write to a program that is running. That finds the window, the command line
; and users' own scripts alike, and none of them is ever closed for the user: it may be recording.
!macro RefuseWhileRunning FOLDER
  ${Do}
    StrCpy $1 ""
    !insertmacro NoteIfRunning "${FOLDER}\runtime\python.exe"
    !insertmacro NoteIfRunning "${FOLDER}\runtime\pythonw.exe"
    ${IfThen} $1 == "" ${|} ${Break} ${|}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "${NAME} is running, and may be recording. Let it finish, close it, and then press Retry." /SD IDCANCEL IDRETRY`
      SetErrorLevel ${EXIT_RUNNING}
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro NoteIfRunning PROGRAM
  ${If} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${If} ${Errors}
      StrCpy $1 running
    ${Else}
      FileClose $0
    ${EndIf}
  ${EndIf}
!macroend

!macro ChangePath ACTION
  ExecWait '"$INSTDIR\runtime\pythonw.exe" -I "$INSTDIR\runtime\user_path.py" ${ACTION} "$INSTDIR\bin"'
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

!macro AnnounceFileTypes
  System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
    MessageBox MB_ICONSTOP "${NAME} needs Windows 10 or later." /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

Section
  ReadRegStr $2 HKCU "${UNINSTALL_KEY}" InstallLocation
  !insertmacro RefuseWhileRunning $INSTDIR
  ${If} $2 != ""
  ${AndIf} ${FileExists} "$2\uninstall.exe"
    !insertmacro RefuseWhileRunning $2
    DetailPrint "Removing the earlier version"
    ExecWait '"$2\uninstall.exe" /S _?=$2'
    Delete "$2\uninstall.exe"
    RMDir $2
  ${EndIf}

  ; First, so that even an installation that is cut short can be removed.
  SetOutPath $INSTDIR
  ClearErrors
  WriteUninstaller "$INSTDIR\uninstall.exe"
  ${If} ${Errors}
    MessageBox MB_ICONSTOP "$INSTDIR cannot be written to. Choose a folder of your own." /SD IDOK
    Abort
  ${EndIf}
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "${NAME}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${ICON}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1

  DetailPrint "Copying files"
  SetDetailsPrint none
  AllowSkipFiles off
  File /r "${BUNDLE}/*"
  SetDetailsPrint both

  SetOutPath $DOCUMENTS ; Where the program starts, and so where its file dialogs open.
  CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "${WINDOW}" "" "${ICON}"
  WriteRegStr HKCU "Software\Classes\.shmref" "" ${FILE_TYPE}
  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}" "" "${NAME} reference file"
  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\DefaultIcon" "" "${ICON}"
  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\shell\open\command" "" '"${WINDOW}" "%1"'
  !insertmacro AnnounceFileTypes
  !insertmacro ChangePath add
SectionEnd

Section Uninstall
  !insertmacro RefuseWhileRunning $INSTDIR
  !insertmacro ChangePath remove
  Delete "$SMPROGRAMS\${NAME}.lnk"
  ReadRegStr $0 HKCU "Software\Classes\.shmref" ""
  ${If} $0 == ${FILE_TYPE}
    DeleteRegKey HKCU "Software\Classes\.shmref"
  ${EndIf}
  DeleteRegKey HKCU "Software\Classes\${FILE_TYPE}"
  !insertmacro AnnounceFileTypes

  DetailPrint "Removing files"
  SetDetailsPrint none
  !include "${REMOVALS}"
  SetDetailsPrint both
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
