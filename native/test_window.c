/* The window that `ligui doctor --self-test` works on. It prints what happens to it, one JSON object a line. */
#include "internal.h"

#include "json.h"

enum { TEXT_FIELD = 1001, PRESS_BUTTON };

static void report_text(HWND field) {
    int room = GetWindowTextLengthW(field) + 1;
    wchar_t *text = calloc(room, sizeof *text);
    if (!text) return;
    GetWindowTextW(field, text, room);
    print_field("{\"text\":", text);
    puts("}");
    free(text);
}

static void report_button(HWND window) {
    RECT box;
    if (GetWindowRect(GetDlgItem(window, PRESS_BUTTON), &box))
        printf("{\"button\":[%ld,%ld]}\n", (box.left + box.right) / 2, (box.top + box.bottom) / 2);
    fflush(stdout);
}

static LRESULT CALLBACK on_message(HWND window, UINT message, WPARAM first, LPARAM second) {
    if (message == WM_COMMAND && first == MAKEWPARAM(TEXT_FIELD, EN_CHANGE)) report_text((HWND)second);
    if (message == WM_COMMAND && first == MAKEWPARAM(PRESS_BUTTON, BN_CLICKED)) puts("{\"clicked\":true}");
    if (message == WM_MOVE) report_button(window);
    if (message == WM_SETFOCUS) SetFocus(GetDlgItem(window, TEXT_FIELD));
    if (message == WM_DESTROY) PostQuitMessage(0);
    return DefWindowProcW(window, message, first, second);
}

static void add(HWND window, const wchar_t *kind, const wchar_t *text, DWORD style, int top, int height, INT_PTR id) {
    HWND control = CreateWindowW(kind, text, WS_CHILD | WS_VISIBLE | style, 16, top, 400, height, window, (HMENU)id, NULL, NULL);
    SendMessageW(control, WM_SETFONT, (WPARAM)GetStockObject(DEFAULT_GUI_FONT), TRUE);
}

int run_test_window(const wchar_t *title) {
    WNDCLASSW kind = {.lpfnWndProc = on_message, .hCursor = LoadCursorW(NULL, IDC_ARROW),
                      .hbrBackground = GetSysColorBrush(COLOR_BTNFACE), .lpszClassName = L"ligui-self-test"};
    RegisterClassW(&kind);
    HWND window = CreateWindowW(kind.lpszClassName, title, WS_OVERLAPPEDWINDOW, 200, 200, 448, 220, NULL, NULL, NULL, NULL);
    add(window, L"Static", L"Sample", 0, 12, 20, 0);
    add(window, L"Edit", L"", WS_BORDER | ES_MULTILINE | ES_AUTOVSCROLL, 36, 80, TEXT_FIELD);
    add(window, L"Button", L"Press", 0, 128, 32, PRESS_BUTTON);
    ShowWindow(window, SW_SHOW);
    report_button(window);
    for (MSG message; GetMessageW(&message, NULL, 0, 0) > 0; fflush(stdout)) {
        int is_shift = message.wParam == VK_SHIFT && (message.message == WM_KEYDOWN || message.message == WM_KEYUP);
        if (is_shift) printf("{\"shift\":%s}\n", truth(message.message == WM_KEYDOWN));
        TranslateMessage(&message);
        DispatchMessageW(&message);
    }
    return 0;
}
