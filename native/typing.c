/* Text, as Unicode events or as the keys that make it in the window's own layout. */
#include "internal.h"

#include <imm.h>

enum { SHIFTED = 1, CONTROLLED = 2, ALTED = 4, LEAVE_DEAD_KEYS_ALONE = 4 };
enum { GET_IME_OPEN = 5, SET_IME_OPEN = 6 };
enum { IME_MS = 500, ANSWER_MS = 5000, ANSWER_SLICE_MS = 100, DRIVER_LAG_MS = 10 };

static const ligui_key SHIFT = {0x2A, VK_LSHIFT}, CONTROL = {0x1D, VK_LCONTROL}, ALT = {0x38, VK_LMENU};
static const ligui_key ENTER = {0x1C, VK_RETURN}, TAB = {0x0F, VK_TAB};

static HKL front_layout(void) {
    HWND control = ligui_focused_control(GetForegroundWindow());
    return GetKeyboardLayout(GetWindowThreadProcessId(control, NULL));
}

static int spell(UINT virtual_key, int modifiers, HKL layout, ligui_key keys[4]) {
    int count = 0;
    UINT scan = MapVirtualKeyExW(virtual_key, MAPVK_VK_TO_VSC, layout);
    if (modifiers & CONTROLLED) keys[count++] = CONTROL;
    if (modifiers & ALTED) keys[count++] = ALT;
    if (modifiers & SHIFTED) keys[count++] = SHIFT;
    keys[count++] = (ligui_key){(unsigned short)scan, (unsigned short)virtual_key};
    return scan ? count : 0;
}

int ligui_keys_for(wchar_t character, ligui_key keys[4]) {
    HKL layout = front_layout();
    SHORT found = VkKeyScanExW(character, layout);
    if (found != -1) return spell(LOBYTE(found), HIBYTE(found), layout, keys);
    /* A Russian or Greek layout has no "s", yet Ctrl+S is still that virtual key. */
    return character >= L'a' && character <= L'z' ? spell(character - L'a' + 'A', 0, layout, keys) : 0;
}

static int produces(wchar_t character, UINT virtual_key, int modifiers, HKL layout) {
    BYTE state[256] = {0};
    wchar_t made[4];
    state[VK_SHIFT] = modifiers & SHIFTED ? 0x80 : 0;
    state[VK_CONTROL] = modifiers & CONTROLLED ? 0x80 : 0;
    state[VK_MENU] = modifiers & ALTED ? 0x80 : 0;
    state[VK_CAPITAL] = GetKeyState(VK_CAPITAL) & 1;
    UINT scan = MapVirtualKeyExW(virtual_key, MAPVK_VK_TO_VSC, layout);
    return ToUnicodeEx(virtual_key, scan, state, made, COUNT(made), LEAVE_DEAD_KEYS_ALONE, layout) == 1 &&
           made[0] == character;
}

/* Unlike ligui_keys_for, this allows for Caps Lock, and finds nothing for a dead key. */
static int keys_that_type(wchar_t character, ligui_key keys[4]) {
    HKL layout = front_layout();
    SHORT found = VkKeyScanExW(character, layout);
    for (int flip = 0; found != -1 && flip <= SHIFTED; flip++)
        if (produces(character, LOBYTE(found), HIBYTE(found) ^ flip, layout))
            return spell(LOBYTE(found), HIBYTE(found) ^ flip, layout, keys);
    return 0;
}

static ligui_result tap(ligui_input *input, const ligui_key *keys, int count) {
    ligui_result result = LIGUI_OK;
    int pressed = 0;
    while (pressed < count && !(result = send_key(input, keys[pressed], 1))) pressed++;
    while (pressed--) send_key(input, keys[pressed], 0);
    /* The driver queues strokes, and its queue is short. */
    if (input->driver) Sleep(1);
    return result;
}

static DWORD_PTR control_ime(HWND ime, WPARAM command, LPARAM value) {
    DWORD_PTR answer = 0;
    SendMessageTimeoutW(ime, WM_IME_CONTROL, command, value, SMTO_ABORTIFHUNG, IME_MS, &answer);
    return answer;
}

static BOOL CALLBACK find_ime(HWND window, LPARAM found) {
    wchar_t kind[8];
    if (GetClassNameW(window, kind, COUNT(kind)) && !wcscmp(kind, L"IME")) *(HWND *)found = window;
    return !*(HWND *)found;
}

/* An open input method would turn letter keys into pinyin or kana. */
static void set_ime_aside(held_input *held, HWND window) {
    HWND control = ligui_focused_control(window), ime = ImmGetDefaultIMEWnd(control);
    if (!ime) EnumThreadWindows(GetWindowThreadProcessId(control, NULL), find_ime, (LPARAM)&ime);
    if (ime && control_ime(ime, GET_IME_OPEN, 0)) {
        held->closed_ime = ime;
        control_ime(ime, SET_IME_OPEN, FALSE);
    }
}

void restore_ime(held_input *held) {
    if (held->closed_ime) control_ime(held->closed_ime, SET_IME_OPEN, TRUE);
    held->closed_ime = NULL;
}

/* Waiting for the window keeps the backlog short, so little is in flight when a stop or a dialog comes. */
static ligui_result ready_for_more(ligui_input *input, HWND window, volatile int *halt) {
    for (int waited = 0; waited < ANSWER_MS; waited += ANSWER_SLICE_MS) {
        int answered = ligui_answers(window, ANSWER_SLICE_MS);
        /* On their way to a hotkey, a person's Ctrl would turn our keys into shortcuts. */
        ligui_result modified = ligui_outwait_stray_modifiers(input, halt);
        if (modified) return modified;
        if (*halt) return LIGUI_HALTED;
        if (GetForegroundWindow() != window) return LIGUI_NO_FOCUS;
        if (answered) return LIGUI_OK;
    }
    return LIGUI_NO_ANSWER;
}

static ligui_result type_character(ligui_input *input, const wchar_t *units, int length, HWND window, int as_keys) {
    ligui_key keys[4];
    if (units[0] == L'\n' || units[0] == L'\r' || units[0] == L'\t') {
        ligui_result result = tap(input, units[0] == L'\t' ? &TAB : &ENTER, 1);
        /* These may open a dialog or move the focus, which the next character must find done. */
        ligui_drain(window);
        return result;
    }
    int count = as_keys && length == 1 ? keys_that_type(units[0], keys) : 0;
    if (count) return tap(input, keys, count);
    /* SendInput would overtake strokes that are still inside the driver. */
    if (input->driver && as_keys) Sleep(DRIVER_LAG_MS);
    return send_unicode(units, length);
}

static int is_ascii(const wchar_t *text, int length) {
    while (length--)
        if (text[length] > 0x7F) return 0;
    return 1;
}

ligui_result ligui_type(ligui_input *input, const wchar_t *text, int length, HWND window, ligui_typing mode,
                        volatile int *halt, int *sent) {
    *sent = 0;
    ligui_result result = ligui_obstacle(window);
    if (result || (result = ready_for_more(input, window, halt))) return result;

    int as_keys = mode == LIGUI_TYPE_SCAN || (mode == LIGUI_TYPE_AUTO && input->driver && is_ascii(text, length));
    if (as_keys) set_ime_aside(input->held, window);
    while (*sent < length && !result) {
        const wchar_t *next = text + *sent;
        int is_pair = *sent + 1 < length && (IS_SURROGATE_PAIR(next[0], next[1]) || !wcsncmp(next, L"\r\n", 2));
        result = type_character(input, next, 1 + is_pair, window, as_keys);
        if (!result && (*sent += 1 + is_pair) < length) result = ready_for_more(input, window, halt);
    }
    if (input->held->closed_ime) {
        /* The request to reopen it would overtake keys that still wait in the window's queue. */
        Sleep(DRIVER_LAG_MS);
        ligui_drain(window);
        restore_ime(input->held);
    }
    return result;
}
