/* Windows and monitors, the focus, and what can stand between input and a window. */
#include "internal.h"

#include <dwmapi.h>
#include <tlhelp32.h>

enum { FOCUS_MS = 3000, FOCUS_TRY_MS = 300, DRAIN_MS = 300, QUICK_MICROSECONDS = 1500, QUICK_ANSWERS = 4 };
enum { RENDER_FULL_CONTENT = 2, UNASSIGNED_KEY = 0xE8, RAISE_ONLY = SWP_NOMOVE | SWP_NOSIZE | SWP_ASYNCWINDOWPOS };

typedef HANDLE(WINAPI *awareness_function)(HANDLE);
typedef HRESULT(WINAPI *dpi_function)(HMONITOR, int, UINT *, UINT *);
typedef struct { void *items; int count, room; } list;

void ligui_use_physical_pixels(void) {
    awareness_function set = FIND(GetModuleHandleW(L"user32"), awareness_function, "SetThreadDpiAwarenessContext");
    if (set && !set((HANDLE)-4)) set((HANDLE)-3); /* Per monitor, version 2, else version 1. */
}

static ligui_box box_of(RECT rect) { return (ligui_box){rect.left, rect.top, rect.right, rect.bottom}; }

ligui_box ligui_bounds(void) {
    int left = GetSystemMetrics(SM_XVIRTUALSCREEN), top = GetSystemMetrics(SM_YVIRTUALSCREEN);
    return (ligui_box){left, top, left + GetSystemMetrics(SM_CXVIRTUALSCREEN), top + GetSystemMetrics(SM_CYVIRTUALSCREEN)};
}

static BOOL CALLBACK add_monitor(HMONITOR handle, HDC context, RECT *rect, LPARAM argument) {
    (void)context;
    list *found = (list *)argument;
    MONITORINFOEXW info = {.cbSize = sizeof info};
    if (found->count == found->room || !GetMonitorInfoW(handle, (MONITORINFO *)&info)) return TRUE;
    UINT dpi = 96;
    dpi_function get_dpi = FIND(LoadLibraryExW(L"shcore", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32), dpi_function, "GetDpiForMonitor");
    if (get_dpi) get_dpi(handle, 0, &dpi, &dpi);
    ligui_monitor *monitor = (ligui_monitor *)found->items + found->count++;
    *monitor = (ligui_monitor){.box = box_of(*rect), .primary = info.dwFlags & MONITORINFOF_PRIMARY, .dpi = dpi};
    lstrcpynW(monitor->name, info.szDevice, COUNT(monitor->name));
    return TRUE;
}

int ligui_monitors(ligui_monitor *monitors, int room) {
    list found = {monitors, 0, room};
    EnumDisplayMonitors(NULL, NULL, add_monitor, (LPARAM)&found);
    return found.count;
}

static HANDLE process_of(HWND window) {
    DWORD pid = 0;
    GetWindowThreadProcessId(window, &pid);
    return OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
}

static void name_app(HWND window, wchar_t app[MAX_PATH]) {
    wchar_t path[1024];
    DWORD size = COUNT(path);
    HANDLE process = process_of(window);
    int known = process && QueryFullProcessImageNameW(process, 0, path, &size) && wcsrchr(path, L'\\');
    lstrcpynW(app, known ? wcsrchr(path, L'\\') + 1 : L"", MAX_PATH);
    if (process) CloseHandle(process);
}

int ligui_describe(HWND handle, ligui_window *window) {
    RECT rect, frame;
    DWORD pid;
    if (!GetWindowRect(handle, &rect) || !GetWindowThreadProcessId(handle, &pid)) return 0;
    /* The plain rectangle includes an invisible border for resizing. */
    if (SUCCEEDED(DwmGetWindowAttribute(handle, DWMWA_EXTENDED_FRAME_BOUNDS, &frame, sizeof frame))) rect = frame;
    *window = (ligui_window){.handle = handle, .pid = pid, .active = handle == GetForegroundWindow(),
                             .minimized = IsIconic(handle), .box = box_of(rect)};
    InternalGetWindowText(handle, window->title, COUNT(window->title));
    GetClassNameW(handle, window->class_name, COUNT(window->class_name));
    /* All Store apps share one frame process; the app itself owns this child. */
    HWND content = FindWindowExW(handle, NULL, L"Windows.UI.Core.CoreWindow", NULL);
    name_app(content ? content : handle, window->app);
    return 1;
}

static BOOL CALLBACK add_window(HWND handle, LPARAM argument) {
    list *found = (list *)argument;
    DWORD cloaked = 0;
    if (!IsWindowVisible(handle) || GetWindowLongW(handle, GWL_EXSTYLE) & WS_EX_NOACTIVATE) return TRUE;
    DwmGetWindowAttribute(handle, DWMWA_CLOAKED, &cloaked, sizeof cloaked);
    ligui_window *window = (ligui_window *)found->items + found->count;
    if (cloaked || handle == GetShellWindow() || !ligui_describe(handle, window)) return TRUE;
    int has_area = window->box.right > window->box.left && window->box.bottom > window->box.top;
    found->count += has_area && (window->title[0] || window->active);
    return found->count < found->room;
}

int ligui_windows(ligui_window *windows, int room) {
    list found = {windows, 0, room};
    EnumWindows(add_window, (LPARAM)&found);
    return found.count;
}

HWND ligui_focused_control(HWND window) {
    GUITHREADINFO info = {.cbSize = sizeof info};
    return GetGUIThreadInfo(GetWindowThreadProcessId(window, NULL), &info) && info.hwndFocus ? info.hwndFocus : window;
}

static int is_running(const wchar_t *program) {
    HANDLE processes = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    PROCESSENTRY32W entry = {.dwSize = sizeof entry};
    BOOL more = Process32FirstW(processes, &entry);
    while (more && _wcsicmp(entry.szExeFile, program)) more = Process32NextW(processes, &entry);
    CloseHandle(processes);
    return more;
}

static int input_goes_to_our_desktop(void) {
    wchar_t ours[128] = L"", theirs[128] = L"";
    HDESK desktop = OpenInputDesktop(0, FALSE, DESKTOP_READOBJECTS);
    if (!desktop) return 0;
    GetUserObjectInformationW(desktop, UOI_NAME, theirs, sizeof theirs, NULL);
    GetUserObjectInformationW(GetThreadDesktop(GetCurrentThreadId()), UOI_NAME, ours, sizeof ours, NULL);
    CloseDesktop(desktop);
    return !_wcsicmp(ours, theirs);
}

/* 0 where it cannot be read. */
static DWORD integrity_of(HANDLE process) {
    union { TOKEN_MANDATORY_LABEL label; BYTE room[128]; } answer;
    DWORD size, level = 0;
    HANDLE token;
    if (!process || !OpenProcessToken(process, TOKEN_QUERY, &token)) return 0;
    if (GetTokenInformation(token, TokenIntegrityLevel, &answer, sizeof answer, &size))
        level = *GetSidSubAuthority(answer.label.Label.Sid, *GetSidSubAuthorityCount(answer.label.Label.Sid) - 1);
    CloseHandle(token);
    return level;
}

ligui_result ligui_obstacle(HWND window) {
    if (!input_goes_to_our_desktop()) return is_running(L"consent.exe") ? LIGUI_UAC_PROMPT : LIGUI_LOCKED;
    if (!window) return LIGUI_OK;
    wchar_t app[MAX_PATH];
    name_app(window, app);
    if (!_wcsicmp(app, L"LockApp.exe")) return LIGUI_LOCKED;
    if (!_wcsicmp(app, L"consent.exe")) return LIGUI_UAC_PROMPT;
    /* SendInput would be dropped in silence. The driver would get through, but the stop hotkey would not. */
    HANDLE process = process_of(window);
    int is_higher = integrity_of(process) > integrity_of(GetCurrentProcess());
    if (process) CloseHandle(process);
    return is_higher ? LIGUI_ELEVATED : LIGUI_OK;
}

int ligui_answers(HWND window, unsigned milliseconds) {
    DWORD_PTR answer;
    return SendMessageTimeoutW(window, WM_NULL, 0, 0, SMTO_NORMAL, milliseconds, &answer) != 0;
}

/* Windows cannot say whether another thread's queue is empty, but an idle thread answers at once. */
void ligui_drain(HWND window) {
    LARGE_INTEGER rate, asked, answered;
    QueryPerformanceFrequency(&rate);
    ULONGLONG deadline = GetTickCount64() + DRAIN_MS;
    for (int quick = 0; quick < QUICK_ANSWERS && GetTickCount64() < deadline; SwitchToThread()) {
        QueryPerformanceCounter(&asked);
        if (!ligui_answers(window, DRAIN_MS)) return;
        QueryPerformanceCounter(&answered);
        quick = (answered.QuadPart - asked.QuadPart) * 1000000 / rate.QuadPart < QUICK_MICROSECONDS ? quick + 1 : 0;
    }
}

/* Windows lets the sender of the latest input choose the front window. This key means nothing to any app. */
static void lift_foreground_lock(void) {
    INPUT events[] = {{.type = INPUT_KEYBOARD, .ki = {UNASSIGNED_KEY, 0, 0, 0, OUR_MARK}},
                      {.type = INPUT_KEYBOARD, .ki = {UNASSIGNED_KEY, 0, KEYEVENTF_KEYUP, 0, OUR_MARK}}};
    SendInput(COUNT(events), events, sizeof(INPUT));
}

static int is_in_front(HWND window) { return GetForegroundWindow() == window && !IsIconic(window); }

ligui_result ligui_focus(HWND window) {
    ligui_result obstacle = ligui_obstacle(NULL);
    if (obstacle || is_in_front(window)) return obstacle;
    if (!ligui_answers(window, FOCUS_MS)) return LIGUI_NO_ANSWER;
    for (int attempt = 0; attempt < FOCUS_MS / FOCUS_TRY_MS && IsWindowEnabled(window); attempt++) {
        if (IsIconic(window)) ShowWindowAsync(window, SW_RESTORE);
        if (attempt) lift_foreground_lock();
        if (attempt > 1) SwitchToThisWindow(window, TRUE);
        if (SetForegroundWindow(window)) SetWindowPos(window, HWND_TOP, 0, 0, 0, 0, RAISE_ONLY);
        for (ULONGLONG deadline = GetTickCount64() + FOCUS_TRY_MS; GetTickCount64() < deadline; Sleep(2)) {
            if (!is_in_front(window)) continue;
            ligui_drain(window);
            if (is_in_front(window)) return LIGUI_OK;
        }
    }
    obstacle = ligui_obstacle(window);
    return obstacle ? obstacle : LIGUI_NO_FOCUS;
}

int ligui_print_window(HWND window, int width, int height, void *pixels) {
    BITMAPINFO format = {.bmiHeader = {.biSize = sizeof(BITMAPINFOHEADER), .biWidth = width, .biHeight = -height,
                                       .biPlanes = 1, .biBitCount = 32}};
    void *drawn;
    HBITMAP bitmap = CreateDIBSection(NULL, &format, DIB_RGB_COLORS, &drawn, NULL, 0);
    if (!bitmap) return 0;
    HDC context = CreateCompatibleDC(NULL);
    SelectObject(context, bitmap);
    int printed = PrintWindow(window, context, RENDER_FULL_CONTENT);
    GdiFlush();
    memcpy(pixels, drawn, (size_t)width * height * 4);
    DeleteDC(context);
    DeleteObject(bitmap);
    return printed;
}
