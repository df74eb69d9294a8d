# Makes Wine 8 enough like Windows 10 to run the program. None of this goes into the installer.
. "$(dirname "${BASH_SOURCE[0]}")/tools.sh"
WINE=/usr/lib/wine/wine64 WINESERVER=/usr/lib/wine/wineserver64
export WINEDEBUG=-all
export LC_ALL=C.UTF-8 # So that any file name can be stored. Programs still see code page 1252.
# Off: add-ons that ask to be downloaded, the crash dialog, which waits for ever, and WMI, in which
# Python's `platform` aborts. Wine's own C runtime lacks functions that NumPy needs.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe,wbemprox=;ucrtbase,mscms=n,b'
unset QT_QPA_PLATFORM SHM_DESKTOP_HOME

# Python under Wine cannot start with its output in a Linux file, so it gets a pipe.
in_wine() { # SECONDS PROGRAM ARGUMENT...
    timeout -k 10 "$1" $WINE "${@:2}" </dev/null 2>&1 | cat
}

install_wine() {
    debian_packages wine wine64 fonts-wine fonts-wqy-microhei gcc-mingw-w64-x86-64-win32 xvfb
}

# A new Windows PC with a screen of its own, which ends with the calling script.
start_wine() { # PREFIX RUNTIME
    install_wine
    export WINEPREFIX=$1
    rm -rf "$1"
    local display
    exec {display}< <(exec Xvfb -displayfd 1 -screen 0 1600x1000x24 -nolisten tcp 2>/dev/null)
    screen_pid=$!
    trap '$WINESERVER -k || true; kill $screen_pid || true' EXIT
    read -r -t 120 -u "$display" DISPLAY
    export DISPLAY=:$DISPLAY

    timeout 300 $WINE wineboot --init </dev/null >/dev/null 2>&1
    timeout 120 $WINE winecfg -v win10 </dev/null >/dev/null 2>&1
    $WINESERVER -w
    add_shims "$1/drive_c/windows/system32" "$2/Lib/site-packages/PySide6"
    # Wine's services start now, or they would inherit the first program's pipe and hold it open.
    $WINESERVER -p
    timeout 120 $WINE wineboot </dev/null >/dev/null 2>&1
}

add_shims() { # SYSTEM32 PYSIDE
    local compile=(x86_64-w64-mingw32-gcc -shared -s) libraries=$work/shims
    conda_packages "$libraries" --platform win-64 --no-deps icu=78.3 ucrt=10.0.26100.0
    rm -f "$1"/{ucrtbase,mscms,bcryptprimitives}.dll
    cp "$libraries/ucrtbase.dll" "$libraries"/Library/bin/icu{uc,dt}78.dll "$1"

    # Modules written in Rust get their random numbers from ProcessPrng.
    "${compile[@]}" -o "$1/bcryptprimitives.dll" -x c - -ladvapi32 <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL ProcessPrng(void *data, SIZE_T size) { return RtlGenRandom(data, size); }
C
    # Qt calls Windows' ICU. conda-forge's has the same functions, with its version in their names.
    { echo EXPORTS; imports "$2/Qt6Core.dll" icuuc.dll | sed 's/.*/& = icuuc78.&_78/'; } >"$libraries/icuuc.def"
    "${compile[@]}" -o "$1/icuuc.dll" "$libraries/icuuc.def"

    # Qt asks for the screen's colour profile, at which Wine aborts. Here the screen has none.
    imports "$2/plugins/platforms/qwindows.dll" mscms.dll |
        sed 's/.*/__declspec(dllexport) long long &(void) { return 0; }/' |
        "${compile[@]}" -o "$1/mscms.dll" -x c -
}

imports() { # The functions that FILE takes from LIBRARY.
    x86_64-w64-mingw32-objdump -p "$1" |
        awk -v library="$2" '/DLL Name:/ { on = tolower($3) == library; next }
                             !NF { on = 0 } on && $1 != "vma:" { print $3 }'
}
