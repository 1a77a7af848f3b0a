/* Keys, buttons, moves and the wheel, through the driver or SendInput, and the record of what is held. */
#include "internal.h"

enum { STROKE_WHEEL = 0x400, STROKE_SIDE_WHEEL = 0x800, STROKE_ABSOLUTE = 1, STROKE_ALL_MONITORS = 2 };
enum { ARRIVAL_MS = 60 };

static const struct { DWORD down, up, data; } BUTTONS[] = {
    [LIGUI_LEFT] = {MOUSEEVENTF_LEFTDOWN, MOUSEEVENTF_LEFTUP, 0},
    [LIGUI_RIGHT] = {MOUSEEVENTF_RIGHTDOWN, MOUSEEVENTF_RIGHTUP, 0},
    [LIGUI_MIDDLE] = {MOUSEEVENTF_MIDDLEDOWN, MOUSEEVENTF_MIDDLEUP, 0},
    [LIGUI_BACK] = {MOUSEEVENTF_XDOWN, MOUSEEVENTF_XUP, XBUTTON1},
    [LIGUI_FORWARD] = {MOUSEEVENTF_XDOWN, MOUSEEVENTF_XUP, XBUTTON2},
};

const char *ligui_explain(ligui_result result) {
    switch (result) {
    case LIGUI_OK: return "done";
    case LIGUI_REFUSED: return "Windows refused the input; another program may be blocking it";
    case LIGUI_NO_DRIVER: return "the Interception driver took no stroke; its device may be unplugged";
    case LIGUI_ELEVATED: return "the window runs as administrator and ligui does not; start that app without elevation";
    case LIGUI_LOCKED: return "the lock screen, or another secure desktop, is showing; the person must unlock it";
    case LIGUI_UAC_PROMPT: return "a User Account Control prompt is showing; only the person can answer it";
    case LIGUI_NO_FOCUS: return "the window does not have the focus";
    case LIGUI_NO_ANSWER: return "the window does not answer";
    case LIGUI_UNREACHED: return "the pointer did not get there; the point is on no monitor, or an app confines the pointer";
    case LIGUI_TOO_MANY_KEYS: return "64 keys are already held";
    case LIGUI_MODIFIER_DOWN: return "Ctrl, Alt, Shift or Win is down on the real keyboard; let go of it, or tap it if it is stuck";
    case LIGUI_HALTED: return "it was stopped";
    }
    return "unknown failure";
}

ligui_input *ligui_open(ligui_route route) {
    ligui_input *input = calloc(1, sizeof *input);
    if (!input || !share_held(input)) {
        free(input);
        return NULL;
    }
    input->status.why = "SendInput was asked for";
    if (route != LIGUI_SENDINPUT) input->driver = driver_open(&input->status);
    input->held->through_driver = input->driver != NULL;
    return input;
}

const ligui_status *ligui_status_of(ligui_input *input) { return &input->status; }

void ligui_close(ligui_input *input) {
    SetEvent(input->closed);
    CloseHandle(input->closed);
    UnmapViewOfFile(input->held);
    CloseHandle(input->held_memory);
    if (input->driver) driver_close(input->driver);
    free(input);
}

static ligui_result inject(INPUT *events, UINT count) {
    return SendInput(count, events, sizeof(INPUT)) == count ? LIGUI_OK : LIGUI_REFUSED;
}

static ligui_result inject_mouse(DWORD flags, DWORD data, int x, int y) {
    INPUT event = {.type = INPUT_MOUSE, .mi = {x, y, data, flags, 0, OUR_MARK}};
    return inject(&event, 1);
}

static ligui_result stroked(int taken) { return taken ? LIGUI_OK : LIGUI_NO_DRIVER; }

ligui_result send_unicode(const wchar_t *units, int count) {
    INPUT events[4];
    for (int i = 0; i < 2 * count; i++) {
        DWORD flags = KEYEVENTF_UNICODE | (i % 2 ? KEYEVENTF_KEYUP : 0);
        events[i] = (INPUT){.type = INPUT_KEYBOARD, .ki = {0, units[i / 2], flags, 0, OUR_MARK}};
    }
    return inject(events, 2 * count);
}

static ligui_result stroke_key(ligui_input *input, ligui_key key, int down) {
    if (input->driver && key.scan) {
        expect_echo(ECHO_KEY, key.scan & 0xFF, down);
        return stroked(driver_key(input->driver, key, down));
    }
    DWORD flags = (key.scan ? KEYEVENTF_SCANCODE : 0) | (key.scan & EXTENDED ? KEYEVENTF_EXTENDEDKEY : 0);
    INPUT event = {.type = INPUT_KEYBOARD,
                   .ki = {key.virtual_key, key.scan & 0xFF, flags | (down ? 0 : KEYEVENTF_KEYUP), 0, OUR_MARK}};
    return inject(&event, 1);
}

static int held_index(const held_input *held, ligui_key key) {
    for (int i = 0; i < held->key_count; i++)
        if (held->keys[i].scan == key.scan && held->keys[i].virtual_key == key.virtual_key) return i;
    return -1;
}

int ligui_holds(ligui_input *input, ligui_key key) { return held_index(input->held, key) >= 0; }

/* A key is on record before it goes down and until it is up, so a kill at any moment leaves none unknown. */
ligui_result send_key(ligui_input *input, ligui_key key, int down) {
    held_input *held = input->held;
    int index = held_index(held, key), is_new = down && index < 0;
    if (is_new) {
        if (held->key_count == MOST_HELD) return LIGUI_TOO_MANY_KEYS;
        held->keys[index = held->key_count] = key;
        held->key_count++;
    }
    ligui_result result = stroke_key(input, key, down);
    if (result == LIGUI_OK ? !down && index >= 0 : is_new) {
        memmove(held->keys + index, held->keys + index + 1, (held->key_count - index - 1) * sizeof key);
        held->key_count--;
    }
    return result;
}

ligui_result ligui_press(ligui_input *input, ligui_key key, int down) {
    ligui_result obstacle = down ? ligui_obstacle(GetForegroundWindow()) : LIGUI_OK;
    return obstacle ? obstacle : send_key(input, key, down);
}

static ligui_result obstacle_under_pointer(void) {
    POINT point;
    return ligui_obstacle(GetCursorPos(&point) ? WindowFromPoint(point) : NULL);
}

static ligui_result stroke_button(ligui_input *input, ligui_button button, int down) {
    /* Both routes name physical buttons, and "left" means the one that selects. */
    if (button <= LIGUI_RIGHT && GetSystemMetrics(SM_SWAPBUTTON)) button = button == LIGUI_LEFT ? LIGUI_RIGHT : LIGUI_LEFT;
    if (!input->driver) return inject_mouse(down ? BUTTONS[button].down : BUTTONS[button].up, BUTTONS[button].data, 0, 0);
    expect_echo(ECHO_BUTTON, 0, 0);
    return stroked(driver_mouse(input->driver, 1 << (2 * button + !down), 0, 0, 0, 0));
}

ligui_result ligui_click(ligui_input *input, ligui_button button, int down) {
    ligui_result result = down ? obstacle_under_pointer() : LIGUI_OK;
    if (result) return result;
    if (down) input->held->buttons |= 1u << button;
    result = stroke_button(input, button, down);
    if (!down && result == LIGUI_OK) input->held->buttons &= ~(1u << button);
    return result;
}

/* The middle of the pixel, which Windows rounds back to that pixel at any width. */
static int normalised(int position, int start, int end) {
    return (int)(((long long)(position - start) * 65536 + 32768) / (end - start));
}

static int arrives(int x, int y) {
    for (ULONGLONG deadline = GetTickCount64() + ARRIVAL_MS;; Sleep(1)) {
        POINT point;
        if (GetCursorPos(&point) && point.x == x && point.y == y) return 1;
        if (GetTickCount64() > deadline) return 0;
    }
}

ligui_result ligui_move(ligui_input *input, int x, int y) {
    ligui_result result = ligui_obstacle(NULL);
    if (result) return result;
    if (!MonitorFromPoint((POINT){x, y}, MONITOR_DEFAULTTONULL)) return LIGUI_UNREACHED;
    ligui_box all = ligui_bounds();
    int across = normalised(x, all.left, all.right), down = normalised(y, all.top, all.bottom);
    expect_echo(ECHO_POINT, x, y);
    if (input->driver) {
        result = stroked(driver_mouse(input->driver, 0, STROKE_ABSOLUTE | STROKE_ALL_MONITORS, 0, across, down));
    } else {
        SetCursorPos(x, y); /* While a hook is set, the event alone leaves Wine's real pointer behind. */
        result = inject_mouse(MOUSEEVENTF_MOVE | MOUSEEVENTF_ABSOLUTE | MOUSEEVENTF_VIRTUALDESK, 0, across, down);
    }
    if (result || arrives(x, y)) return result;
    /* Crossing between monitors of different scale can land beside the point. */
    SetCursorPos(x, y);
    if (arrives(x, y)) return LIGUI_OK;
    result = ligui_obstacle(GetForegroundWindow());
    return result ? result : LIGUI_UNREACHED;
}

ligui_result ligui_move_by(ligui_input *input, int dx, int dy) {
    ligui_result obstacle = ligui_obstacle(GetForegroundWindow());
    if (obstacle) return obstacle;
    if (!input->driver) return inject_mouse(MOUSEEVENTF_MOVE, 0, dx, dy);
    expect_echo(ECHO_NUDGE, 0, 0);
    return stroked(driver_mouse(input->driver, 0, 0, 0, dx, dy));
}

static ligui_result turn_wheel(ligui_input *input, int notches, int sideways) {
    ligui_result result = LIGUI_OK;
    short notch = notches > 0 ? WHEEL_DELTA : -WHEEL_DELTA;
    for (int turned = 0; turned < abs(notches) && !result; turned++) {
        if (input->driver) {
            expect_echo(ECHO_BUTTON, 0, 0);
            result = stroked(driver_mouse(input->driver, sideways ? STROKE_SIDE_WHEEL : STROKE_WHEEL, 0, notch, 0, 0));
        } else {
            result = inject_mouse(sideways ? MOUSEEVENTF_HWHEEL : MOUSEEVENTF_WHEEL, (DWORD)notch, 0, 0);
        }
    }
    return result;
}

ligui_result ligui_scroll(ligui_input *input, int right, int up) {
    ligui_result result = obstacle_under_pointer();
    if (!result) result = turn_wheel(input, up, 0);
    return result ? result : turn_wheel(input, right, 1);
}

void ligui_release(ligui_input *input) {
    held_input *held = input->held;
    for (int i = held->key_count - 1; i >= 0; i--) send_key(input, held->keys[i], 0);
    for (ligui_button button = LIGUI_LEFT; button <= LIGUI_FORWARD; button++)
        if (held->buttons & (1u << button)) ligui_click(input, button, 0);
    restore_ime(held);
}
