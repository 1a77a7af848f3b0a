/* The parts of Windows' own interface that Python calls through cffi. 64-bit only. */

typedef struct { int x, y; } POINT;
typedef struct {
    unsigned short kind, reserved[3];
    union { void *pointer; wchar_t *text; short flag; int number; double real; void *whole[2]; };
} VARIANT;
typedef struct { unsigned short dimensions, features; unsigned size, locks; void *items; unsigned count; int first; } SAFEARRAY;

/* user32 */
HWND GetForegroundWindow(void);
HWND GetAncestor(HWND, UINT);
HWND GetWindow(HWND, UINT);
HWND GetTopWindow(HWND);
HWND GetParent(HWND);
HWND WindowFromPoint(POINT);
BOOL GetCursorPos(POINT *);
BOOL GetWindowRect(HWND, ligui_box *);
BOOL ClientToScreen(HWND, POINT *);
BOOL IsWindow(HWND);
BOOL IsWindowVisible(HWND);
BOOL IsWindowEnabled(HWND);
BOOL IsIconic(HWND);
BOOL IsZoomed(HWND);
int GetClassNameW(HWND, wchar_t *, int);
int GetDlgCtrlID(HWND);
DWORD GetWindowLongW(HWND, int);
DWORD GetWindowThreadProcessId(HWND, DWORD *);
BOOL ShowWindowAsync(HWND, int);
BOOL SetWindowPos(HWND, HWND, int, int, int, int, UINT);
BOOL PostMessageW(HWND, UINT, uintptr_t, intptr_t);
intptr_t SendMessageTimeoutW(HWND, UINT, uintptr_t, intptr_t, UINT, UINT, intptr_t *);
HWND CreateWindowExW(DWORD, wchar_t *, wchar_t *, DWORD, int, int, int, int, HWND, void *, void *, void *);
BOOL DestroyWindow(HWND);
BOOL OpenClipboard(HWND);
BOOL CloseClipboard(void);
BOOL EmptyClipboard(void);
HANDLE GetClipboardData(UINT);
HANDLE SetClipboardData(UINT, HANDLE);

/* kernel32 */
HANDLE GlobalAlloc(UINT, size_t);
HANDLE GlobalFree(HANDLE);
size_t GlobalSize(HANDLE);
void *GlobalLock(HANDLE);
BOOL GlobalUnlock(HANDLE);

/* ole32, oleaut32 and oleacc */
int CoIncrementMTAUsage(void **);
int CoCreateInstance(char *, void *, DWORD, char *, void **);
int VariantClear(VARIANT *);
wchar_t *SysAllocString(wchar_t *);
void SysFreeString(wchar_t *);
int AccessibleObjectFromWindow(HWND, int, char *, void **);
