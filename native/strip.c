/* The strip at the top of the screen that shows what waits for approval. */
#include "internal.h"

enum { SHOW_PICTURE = WM_APP, EXCLUDE_FROM_CAPTURE = 0x11 };

typedef struct { BITMAPINFOHEADER format; BYTE pixels[]; } picture;
typedef struct { HWND window; HANDLE made; } opening;

static void paint(HWND window, const picture *shown) {
    PAINTSTRUCT painting;
    HDC context = BeginPaint(window, &painting);
    if (shown) {
        int width = shown->format.biWidth, height = -shown->format.biHeight;
        SetDIBitsToDevice(context, 0, 0, width, height, 0, 0, 0, height, shown->pixels,
                          (const BITMAPINFO *)&shown->format, DIB_RGB_COLORS);
    }
    EndPaint(window, &painting);
}

static void show(HWND window, picture *next) {
    free((picture *)SetWindowLongPtrW(window, GWLP_USERDATA, (LONG_PTR)next));
    if (!next) {
        ShowWindow(window, SW_HIDE);
        return;
    }
    int width = next->format.biWidth, left = (GetSystemMetrics(SM_CXSCREEN) - width) / 2;
    SetWindowPos(window, HWND_TOPMOST, left, 0, width, -next->format.biHeight, SWP_NOACTIVATE | SWP_SHOWWINDOW);
    RedrawWindow(window, NULL, NULL, RDW_INVALIDATE | RDW_UPDATENOW);
}

static LRESULT CALLBACK on_message(HWND window, UINT message, WPARAM first, LPARAM second) {
    switch (message) {
    case SHOW_PICTURE: show(window, (picture *)second); return 0;
    case WM_PAINT: paint(window, (const picture *)GetWindowLongPtrW(window, GWLP_USERDATA)); return 0;
    case WM_NCHITTEST: return HTTRANSPARENT;
    case WM_DESTROY: show(window, NULL); PostQuitMessage(0); return 0;
    default: return DefWindowProcW(window, message, first, second);
    }
}

static DWORD WINAPI serve_strip(void *argument) {
    opening *opened = argument;
    WNDCLASSW kind = {.lpfnWndProc = on_message, .hInstance = GetModuleHandleW(NULL), .lpszClassName = L"ligui-strip"};
    DWORD aloof = WS_EX_TOPMOST | WS_EX_NOACTIVATE | WS_EX_TOOLWINDOW | WS_EX_LAYERED | WS_EX_TRANSPARENT;
    ligui_use_physical_pixels();
    RegisterClassW(&kind);
    HWND window = CreateWindowExW(aloof, kind.lpszClassName, L"", WS_POPUP, 0, 0, 1, 1, NULL, NULL, kind.hInstance, NULL);
    SetLayeredWindowAttributes(window, 0, 255, LWA_ALPHA);
    SetWindowDisplayAffinity(window, EXCLUDE_FROM_CAPTURE);
    opened->window = window;
    SetEvent(opened->made);
    for (MSG message; window && GetMessageW(&message, NULL, 0, 0) > 0;) DispatchMessageW(&message);
    return 0;
}

HWND ligui_strip_open(void) {
    opening opened = {NULL, CreateEventW(NULL, FALSE, FALSE, NULL)};
    HANDLE thread = CreateThread(NULL, 0, serve_strip, &opened, 0, NULL);
    if (thread) {
        WaitForSingleObject(opened.made, INFINITE);
        CloseHandle(thread);
    }
    CloseHandle(opened.made);
    return opened.window;
}

/* No pixels hide it. */
void ligui_strip_show(HWND strip, const void *bgrx, int width, int height) {
    size_t size = (size_t)width * height * 4;
    picture *next = bgrx && strip ? malloc(sizeof *next + size) : NULL;
    if (next) {
        next->format = (BITMAPINFOHEADER){.biSize = sizeof next->format, .biWidth = width, .biHeight = -height,
                                          .biPlanes = 1, .biBitCount = 32};
        memcpy(next->pixels, bgrx, size);
    }
    SendMessageW(strip, SHOW_PICTURE, 0, (LPARAM)next);
}

void ligui_strip_close(HWND strip) { SendMessageW(strip, WM_CLOSE, 0, 0); }
