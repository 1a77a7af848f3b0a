/* form.exe LOG [provider]: a window of plain controls, or one with its own UI Automation tree.
   It appends what it receives to LOG, one event a line. */
#include <windows.h>

#include <imm.h>
#include <stdio.h>
#include <stdlib.h>

enum { NOTES = 101, PASSWORD, AGREE, SAVE, ROWS, COLOUR, TINY, GET_IME_OPEN = 5, SET_IME_OPEN = 6 };

LRESULT provide(HWND window, WPARAM flags, LPARAM object);

static FILE *events;
static int has_provider, ime_is_open = 1;
static WNDPROC real_ime;

/* Stands in for an input method, which Wine lacks: it only keeps the open state. */
static LRESULT CALLBACK on_ime_message(HWND window, UINT message, WPARAM first, LPARAM second) {
    if (message == WM_IME_CONTROL && first == GET_IME_OPEN) return ime_is_open;
    if (message == WM_IME_CONTROL && first == SET_IME_OPEN) return fprintf(events, "ime %d\n", ime_is_open = (int)second), 0;
    return CallWindowProcW(real_ime, window, message, first, second);
}

static LRESULT CALLBACK on_message(HWND window, UINT message, WPARAM first, LPARAM second) {
    if (message == WM_GETOBJECT && has_provider) return provide(window, first, second);
    if (message == WM_COMMAND && first == SAVE) fprintf(events, "saved\n");
    if (message == WM_COMMAND && first == MAKEWPARAM(COLOUR, CBN_SELCHANGE)) fprintf(events, "colour\n");
    if (message == WM_COMMAND && first == TINY) fprintf(events, "tiny\n");
    if (message == WM_SETFOCUS && !has_provider) SetFocus(GetDlgItem(window, NOTES));
    if (message == WM_DESTROY) PostQuitMessage(0);
    return DefWindowProcW(window, message, first, second);
}

static HWND add(HWND window, const wchar_t *kind, const wchar_t *text, DWORD style, RECT at, INT_PTR id) {
    return CreateWindowW(kind, text, WS_CHILD | WS_VISIBLE | style, at.left, at.top, at.right - at.left,
                         at.bottom - at.top, window, (HMENU)id, NULL, NULL);
}

static void add_controls(HWND window) {
    add(window, L"Static", L"&Notes", 0, (RECT){10, 5, 200, 25}, 0);
    HWND notes = add(window, L"Edit", L"", ES_MULTILINE | ES_AUTOVSCROLL | ES_AUTOHSCROLL, (RECT){10, 28, 330, 170}, NOTES);
    SendMessageW(notes, EM_SETLIMITTEXT, 0, 0);
    add(window, L"Static", L"Password", 0, (RECT){10, 180, 90, 200}, 0);
    add(window, L"Edit", L"swordfish", ES_PASSWORD | WS_BORDER, (RECT){100, 178, 330, 202}, PASSWORD);
    add(window, L"Button", L"同意", BS_AUTOCHECKBOX, (RECT){10, 210, 100, 234}, AGREE);
    add(window, L"Button", L"&Save", 0, (RECT){110, 210, 200, 240}, SAVE);
    add(window, L"Button", L"Undo", WS_DISABLED, (RECT){210, 210, 300, 240}, 0);
    add(window, L"Button", L"", 0, (RECT){312, 218, 324, 230}, TINY);
    HWND rows = add(window, L"ListBox", L"", WS_VSCROLL | WS_BORDER, (RECT){340, 28, 500, 170}, ROWS);
    for (int row = 1; row <= 40; row++) {
        wchar_t name[16];
        _snwprintf(name, 16, L"Row %d", row);
        SendMessageW(rows, LB_ADDSTRING, 0, (LPARAM)name);
    }
    HWND colour = add(window, L"ComboBox", L"", CBS_DROPDOWNLIST, (RECT){340, 210, 500, 400}, COLOUR);
    SendMessageW(colour, CB_ADDSTRING, 0, (LPARAM)L"Red");
    SendMessageW(colour, CB_ADDSTRING, 0, (LPARAM)L"Green");
}

static void record(const MSG *m) {
    int key = (int)m->wParam, scan = HIWORD(m->lParam) & 0x1FF;
    if (m->message == WM_KEYDOWN || m->message == WM_SYSKEYDOWN) fprintf(events, "down %d %d\n", key, scan);
    if (m->message == WM_KEYUP || m->message == WM_SYSKEYUP) fprintf(events, "up %d %d\n", key, scan);
    if (m->message > WM_MOUSEMOVE && m->message <= WM_MOUSELAST)
        fprintf(events, "mouse %u %d %ld %ld\n", m->message, (short)HIWORD(m->wParam), m->pt.x, m->pt.y);
}

int WINAPI wWinMain(HINSTANCE instance, HINSTANCE previous, wchar_t *line, int show) {
    (void)previous, (void)line;
    SetProcessDPIAware();
    events = _wfopen(__wargv[1], L"a");
    setvbuf(events, NULL, _IONBF, 0);
    has_provider = __argc > 2;
    WNDCLASSW kind = {.lpfnWndProc = on_message, .hInstance = instance, .hCursor = LoadCursorW(NULL, IDC_ARROW),
                      .hbrBackground = GetSysColorBrush(COLOR_BTNFACE), .lpszClassName = L"Form"};
    RegisterClassW(&kind);
    HWND window = CreateWindowW(L"Form", L"Order form", WS_OVERLAPPEDWINDOW, 200, 150, 520, 300, NULL, NULL, instance, NULL);
    if (!has_provider) add_controls(window);
    real_ime = (WNDPROC)SetWindowLongPtrW(ImmGetDefaultIMEWnd(window), GWLP_WNDPROC, (LONG_PTR)on_ime_message);
    ShowWindow(window, show);
    for (MSG message; GetMessageW(&message, NULL, 0, 0) > 0;) {
        record(&message);
        TranslateMessage(&message);
        DispatchMessageW(&message);
    }
    return 0;
}
