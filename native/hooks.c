/* Hears the person's own keyboard and mouse. Windows drops a slow hook, so no Python runs on this thread. */
#include "internal.h"

enum { ECHO_MS = 500, JITTER_PIXELS = 6, MADE_UP_BY_WINDOWS = 0x200 };

struct ligui_watch {
    HANDLE thread, news;
    DWORD thread_id;
    volatile LONG pending;
    int hooked, adrift;
    POINT resting;
    BYTE down[256];
    DWORD swallowed;
    ligui_signal on_release;
};

static _Thread_local ligui_watch *current;

static SRWLOCK echo_lock = SRWLOCK_INIT;
static struct { int kind, first, second; ULONGLONG until; } echoes[256];
static unsigned echo_count;

void expect_echo(int kind, int first, int second) {
    AcquireSRWLockExclusive(&echo_lock);
    int slot = echo_count++ % COUNT(echoes);
    echoes[slot].kind = kind, echoes[slot].first = first, echoes[slot].second = second;
    echoes[slot].until = GetTickCount64() + ECHO_MS;
    ReleaseSRWLockExclusive(&echo_lock);
}

/* A stroke excuses one event, for a moment. A point excuses any, since a hand would pass through others too. */
static int is_echo(int kind, int first, int second) {
    int found = 0;
    ULONGLONG now = GetTickCount64();
    AcquireSRWLockExclusive(&echo_lock);
    for (int i = 0; i < COUNT(echoes) && !found; i++) {
        found = echoes[i].kind == kind && echoes[i].first == first && echoes[i].second == second &&
                (kind == ECHO_POINT || echoes[i].until > now);
        if (found && kind != ECHO_POINT) echoes[i].kind = 0;
    }
    ReleaseSRWLockExclusive(&echo_lock);
    return found;
}

static void raise_signal(ligui_watch *watch, ligui_signal signal) {
    InterlockedOr(&watch->pending, 1 << signal);
    SetEvent(watch->news);
}

/* The hook misses a release on the lock screen, so Windows' own view must agree. */
static int is_down(int left_key) {
    return (current->down[left_key] && GetAsyncKeyState(left_key) < 0) ||
           (current->down[left_key + 1] && GetAsyncKeyState(left_key + 1) < 0);
}

static ligui_signal hotkey_of(DWORD key) {
    if (!is_down(VK_LCONTROL) || !is_down(VK_LMENU) || !is_down(VK_LSHIFT)) return LIGUI_ENDED;
    return key == VK_BACK ? LIGUI_STOP : key == 'Y' ? LIGUI_APPROVE : key == 'N' ? LIGUI_REJECT : LIGUI_ENDED;
}

/* Says whether to keep the key from the app. Another program's injected keys can stop a run, and nothing else. */
static int hear_key(DWORD key, int down, int injected) {
    int is_modifier = key >= VK_LSHIFT && key <= VK_RMENU, swallow = key == current->swallowed;
    if (is_modifier) {
        current->down[key] = (BYTE)down;
    } else if (swallow) {
        if (!down) current->swallowed = 0;
    } else if (down) {
        ligui_signal hotkey = hotkey_of(key);
        if (injected && hotkey != LIGUI_STOP) return 0;
        if (hotkey) current->swallowed = key, swallow = 1;
        if (hotkey == LIGUI_APPROVE || hotkey == LIGUI_REJECT) current->on_release = hotkey;
        else raise_signal(current, hotkey ? hotkey : LIGUI_TYPED);
    }
    /* An approved click must not go out while the person still holds Ctrl, Alt and Shift. */
    if (current->on_release && !current->swallowed && !is_down(VK_LCONTROL) && !is_down(VK_LMENU) && !is_down(VK_LSHIFT)) {
        raise_signal(current, current->on_release);
        current->on_release = LIGUI_ENDED;
    }
    return swallow;
}

static LRESULT CALLBACK on_key(int code, WPARAM message, LPARAM argument) {
    const KBDLLHOOKSTRUCT *event = (const KBDLLHOOKSTRUCT *)argument;
    if (code == HC_ACTION && (event->vkCode == VK_PACKET || !(event->scanCode & MADE_UP_BY_WINDOWS))) {
        int down = !(event->flags & LLKHF_UP);
        int ours = is_echo(ECHO_KEY, event->scanCode & 0xFF, down) || event->dwExtraInfo == OUR_MARK;
        if (!ours && hear_key(event->vkCode & 0xFF, down, event->flags & LLKHF_INJECTED)) return 1;
    }
    return CallNextHookEx(NULL, code, message, argument);
}

static void hear_mouse(WPARAM message, const MSLLHOOKSTRUCT *event) {
    int is_move = message == WM_MOUSEMOVE;
    int at_our_point = is_move && is_echo(ECHO_POINT, event->pt.x, event->pt.y);
    int ours = at_our_point || is_echo(is_move ? ECHO_NUDGE : ECHO_BUTTON, 0, 0) || event->dwExtraInfo == OUR_MARK ||
               event->flags & LLMHF_INJECTED;
    if (is_move && (ours || current->adrift)) {
        /* Acceleration hides where a relative move ends, so the next event only shows where the pointer rests. */
        current->adrift = ours && !at_our_point;
        current->resting = event->pt;
    }
    if (ours) return;
    int distance = abs(event->pt.x - current->resting.x) + abs(event->pt.y - current->resting.y);
    /* The release that ends a click on Approve is no takeover. */
    int is_release = message == WM_LBUTTONUP || message == WM_RBUTTONUP || message == WM_MBUTTONUP || message == WM_XBUTTONUP;
    if (is_move ? distance > JITTER_PIXELS : !is_release) {
        current->resting = event->pt;
        raise_signal(current, LIGUI_MOVED);
    }
}

static LRESULT CALLBACK on_mouse(int code, WPARAM message, LPARAM argument) {
    if (code == HC_ACTION) hear_mouse(message, (const MSLLHOOKSTRUCT *)argument);
    return CallNextHookEx(NULL, code, message, argument);
}

static DWORD WINAPI listen_to_person(void *watch) {
    MSG message;
    current = watch;
    ligui_use_physical_pixels();
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_HIGHEST);
    GetCursorPos(&current->resting);
    PeekMessageW(&message, NULL, 0, 0, PM_NOREMOVE); /* Makes the queue that WM_QUIT is posted to. */
    HHOOK keys = SetWindowsHookExW(WH_KEYBOARD_LL, on_key, GetModuleHandleW(NULL), 0);
    HHOOK mouse = SetWindowsHookExW(WH_MOUSE_LL, on_mouse, GetModuleHandleW(NULL), 0);
    current->hooked = keys && mouse;
    SetEvent(current->news);
    while (current->hooked && GetMessageW(&message, NULL, 0, 0) > 0) {}
    if (keys) UnhookWindowsHookEx(keys);
    if (mouse) UnhookWindowsHookEx(mouse);
    return 0;
}

static void free_watch(ligui_watch *watch) {
    WaitForSingleObject(watch->thread, INFINITE);
    CloseHandle(watch->thread);
    CloseHandle(watch->news);
    free(watch);
}

ligui_watch *ligui_watch_person(void) {
    ligui_watch *watch = calloc(1, sizeof *watch);
    if (!watch) return NULL;
    watch->news = CreateEventW(NULL, FALSE, FALSE, NULL);
    watch->thread = CreateThread(NULL, 0, listen_to_person, watch, 0, &watch->thread_id);
    if (watch->thread) WaitForSingleObject(watch->news, INFINITE);
    if (watch->hooked) return watch;
    free_watch(watch);
    return NULL;
}

ligui_signal ligui_next_signal(ligui_watch *watch) {
    HANDLE reasons[] = {watch->thread, watch->news};
    do {
        for (ligui_signal signal = LIGUI_STOP; signal <= LIGUI_MOVED; signal++)
            if (InterlockedAnd(&watch->pending, ~(1 << signal)) & (1 << signal)) return signal;
    } while (WaitForMultipleObjects(COUNT(reasons), reasons, FALSE, INFINITE) == WAIT_OBJECT_0 + 1);
    free_watch(watch);
    return LIGUI_ENDED;
}

void ligui_unwatch(ligui_watch *watch) { PostThreadMessageW(watch->thread_id, WM_QUIT, 0, 0); }
