/* ligui-input.exe: one action for each call, and one JSON object in answer. */
#include "internal.h"

#include <objbase.h>
#include <shellapi.h>
#include <shlwapi.h>

#include "json.h"

enum { FAILED_STATUS = 1, WRONG_CALL = 2, MOST_WINDOWS = 512, MOST_IN_CHORD = 32, TAP_MS = 20, FAR_PIXELS = 1000000 };

typedef struct { const wchar_t *name; ligui_key key; wchar_t character; } key_name;
static const key_name KEY_NAMES[] = {
#include "key_names.inc"
};
static const wchar_t *const BUTTON_NAMES[] = {L"left", L"right", L"middle", L"back", L"forward", NULL};
static const wchar_t *const ROUTE_NAMES[] = {L"auto", L"interception", L"sendinput", NULL};
static const wchar_t *const MODE_NAMES[] = {L"auto", L"unicode", L"scan", NULL};

static ligui_input *input;
static wchar_t own_path[1024];
static ligui_window windows[MOST_WINDOWS];

static _Noreturn void fail(int status, const char *why, const wchar_t *given) {
    if (input) ligui_release(input);
    printf("{\"ok\":false,\"error\":\"%s\"", why);
    if (given) print_field(",\"given\":", given);
    puts("}");
    exit(status);
}

static void must(ligui_result result) {
    if (result) fail(FAILED_STATUS, ligui_explain(result), NULL);
}

static void begin_answer(void) { printf("{\"ok\":true"); }

static void conclude(ligui_result result) {
    must(result);
    begin_answer();
}

static int number(const wchar_t *text, int least, int most) {
    wchar_t *end;
    long value = wcstol(text, &end, 10);
    if (end == text || *end || value < least || value > most) fail(WRONG_CALL, "not a whole number in range", text);
    return value;
}

static int distance(const wchar_t *text) { return number(text, -FAR_PIXELS, FAR_PIXELS); }

/* The first name when none is given. */
static int choice(const wchar_t *given, const wchar_t *const names[], const char *complaint) {
    for (int i = 0; names[i]; i++)
        if (!given || !_wcsicmp(given, names[i])) return i;
    fail(WRONG_CALL, complaint, given);
}

static ligui_button button_named(const wchar_t *name) {
    return choice(name, BUTTON_NAMES, "a button is left, right, middle, back or forward");
}

static int keys_named(const wchar_t *name, ligui_key keys[4]) {
    wchar_t character = name[0] && !name[1] ? towlower(name[0]) : 0;
    for (int i = 0; i < COUNT(KEY_NAMES) && !character; i++) {
        if (_wcsicmp(name, KEY_NAMES[i].name)) continue;
        if (!(character = KEY_NAMES[i].character)) return keys[0] = KEY_NAMES[i].key, 1;
    }
    int count = character ? ligui_keys_for(character, keys) : 0;
    if (!count) fail(WRONG_CALL, "no such key; join keys with +, as in ctrl+s", name);
    return count;
}

static int parse_chord(wchar_t *chord, ligui_key keys[MOST_IN_CHORD]) {
    for (int count = 0; count <= MOST_IN_CHORD - 4;) {
        wchar_t *plus = chord[0] ? wcschr(chord + 1, L'+') : NULL;
        if (plus) *plus = 0;
        count += keys_named(chord, keys + count);
        if (!plus) return count;
        chord = plus + 1;
    }
    fail(WRONG_CALL, "too many keys in one chord", NULL);
}

static void press_chord(wchar_t *chord, int down, int up) {
    ligui_key keys[MOST_IN_CHORD];
    int count = parse_chord(chord, keys);
    for (int i = 0; down && i < count; i++) must(ligui_press(input, keys[i], 1));
    /* Apps that poll the keyboard once a frame miss a shorter press. */
    if (down && up) Sleep(TAP_MS);
    while (up && count--) must(ligui_press(input, keys[count], 0));
    begin_answer();
}

static void print_box(ligui_box box) {
    printf("\"x\":%d,\"y\":%d,\"width\":%d,\"height\":%d", box.left, box.top, box.right - box.left, box.bottom - box.top);
}

static void print_window(const char *before, const ligui_window *window) {
    printf("%s{\"hwnd\":%lu,\"pid\":%u,\"active\":%s,\"minimized\":%s,", before, HandleToULong(window->handle),
           window->pid, truth(window->active), truth(window->minimized));
    print_box(window->box);
    print_field(",\"title\":", window->title);
    print_field(",\"app\":", window->app);
    putchar('}');
}

static void show_status(wchar_t **arguments) {
    (void)arguments;
    const ligui_status *status = ligui_status_of(input);
    begin_answer();
    printf(",\"backend\":\"%s\",\"driverLoaded\":%s,\"why\":\"%s\",\"keyboard\":%d,\"mouse\":%d",
           status->driver_loaded ? "interception" : "sendinput", truth(status->driver_loaded), status->why,
           status->keyboard, status->mouse);
    print_field(",\"dll\":", status->dll);
}

static void show_display(wchar_t **arguments) {
    (void)arguments;
    ligui_monitor monitors[32];
    begin_answer();
    putchar(',');
    print_box(ligui_bounds());
    printf(",\"monitors\":[");
    for (int i = 0, count = ligui_monitors(monitors, COUNT(monitors)); i < count; i++) {
        print_field(i ? ",{\"name\":" : "{\"name\":", monitors[i].name);
        printf(",\"primary\":%s,\"dpi\":%d,", truth(monitors[i].primary), monitors[i].dpi);
        print_box(monitors[i].box);
        putchar('}');
    }
    putchar(']');
}

static void show_cursor(wchar_t **arguments) {
    (void)arguments;
    POINT point;
    conclude(GetCursorPos(&point) ? LIGUI_OK : LIGUI_LOCKED);
    printf(",\"x\":%ld,\"y\":%ld", point.x, point.y);
}

static void show_windows(wchar_t **arguments) {
    (void)arguments;
    begin_answer();
    printf(",\"windows\":[");
    for (int i = 0, count = ligui_windows(windows, MOST_WINDOWS); i < count; i++) print_window(i ? "," : "", windows + i);
    putchar(']');
}

static void show_active(wchar_t **arguments) {
    (void)arguments;
    begin_answer();
    if (ligui_describe(GetForegroundWindow(), windows)) print_window(",\"window\":", windows);
    else printf(",\"window\":null");
}

static void focus(wchar_t **arguments) {
    HWND found = NULL;
    int matches = 0, count = ligui_windows(windows, MOST_WINDOWS);
    /* A handle or a whole title comes before a part of a title. */
    for (int loosely = 0; loosely <= 1 && !matches; loosely++) {
        for (int i = 0; i < count; i++) {
            wchar_t handle[16];
            _ultow(HandleToULong(windows[i].handle), handle, 10);
            int exact = !wcscmp(handle, arguments[0]) || !wcscmp(windows[i].title, arguments[0]);
            if (loosely ? StrStrIW(windows[i].title, arguments[0]) != NULL : exact) found = windows[i].handle, matches++;
        }
    }
    if (!matches) fail(FAILED_STATUS, "no window has that title or handle", arguments[0]);
    if (matches > 1) fail(FAILED_STATUS, "several windows match; give a handle from `windows`", arguments[0]);
    must(ligui_focus(found));
    show_active(NULL);
}

static void launch(wchar_t **arguments) {
    SHELLEXECUTEINFOW request = {.cbSize = sizeof request, .lpFile = arguments[0], .lpParameters = arguments[1],
                                 .fMask = SEE_MASK_NOCLOSEPROCESS | SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
                                 .nShow = SW_SHOWNORMAL};
    CoInitializeEx(NULL, COINIT_APARTMENTTHREADED | COINIT_DISABLE_OLE1DDE);
    if (!ShellExecuteExW(&request)) {
        DWORD error = GetLastError();
        int is_missing = error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND;
        fail(FAILED_STATUS, is_missing ? "Windows cannot find it" : "Windows cannot open it", arguments[0]);
    }
    begin_answer();
    if (request.hProcess) printf(",\"pid\":%lu", GetProcessId(request.hProcess));
}

/* For actions that leave nothing down, even if this program is killed halfway. */
static void guard(void) {
    if (!ligui_guard(input, own_path)) fail(FAILED_STATUS, "the watchdog did not start", own_path);
}

static void tap_keys(wchar_t **arguments) {
    guard();
    press_chord(arguments[0], 1, 1);
}

static void hold_keys(wchar_t **arguments) { press_chord(arguments[0], 1, 0); }
static void lift_keys(wchar_t **arguments) { press_chord(arguments[0], 0, 1); }
static void hold_button(wchar_t **arguments) { conclude(ligui_click(input, button_named(arguments[0]), 1)); }
static void lift_button(wchar_t **arguments) { conclude(ligui_click(input, button_named(arguments[0]), 0)); }
static void move(wchar_t **arguments) { conclude(ligui_move(input, distance(arguments[0]), distance(arguments[1]))); }
static void nudge(wchar_t **arguments) { conclude(ligui_move_by(input, distance(arguments[0]), distance(arguments[1]))); }
static void scroll(wchar_t **arguments) { conclude(ligui_scroll(input, 0, number(arguments[0], -1000, 1000))); }

static void type(wchar_t **arguments) {
    int halt = 0, sent;
    ligui_typing mode = choice(arguments[1], MODE_NAMES, "a mode is auto, unicode or scan");
    guard();
    ligui_result result = ligui_type(input, arguments[0], lstrlenW(arguments[0]), GetForegroundWindow(), mode, &halt, &sent);
    if (result) {
        printf("{\"ok\":false,\"error\":\"%s\",\"sent\":%d}\n", ligui_explain(result), sent);
        exit(FAILED_STATUS);
    }
    begin_answer();
}

static void click(wchar_t **arguments) {
    ligui_button button = button_named(arguments[2]);
    int count = arguments[2] && arguments[3] ? number(arguments[3], 1, 10) : 1;
    must(ligui_move(input, distance(arguments[0]), distance(arguments[1])));
    guard();
    while (count--) {
        must(ligui_click(input, button, 1));
        Sleep(TAP_MS);
        must(ligui_click(input, button, 0));
    }
    begin_answer();
}

/* An earlier call's record ended with its process, so this goes by what Windows says is down. */
static void release_all(wchar_t **arguments) {
    (void)arguments;
    for (int i = 0; i < COUNT(KEY_NAMES); i++)
        if (!KEY_NAMES[i].character && GetAsyncKeyState(KEY_NAMES[i].key.virtual_key) < 0)
            must(ligui_press(input, KEY_NAMES[i].key, 0));
    must(ligui_release_strays(input));
    begin_answer();
}

static const struct { const wchar_t *name; void (*run)(wchar_t **); int least, most; const char *usage; } ACTIONS[] = {
    {L"status", show_status, 0, 0, "status"},
    {L"display", show_display, 0, 0, "display"},
    {L"cursor", show_cursor, 0, 0, "cursor"},
    {L"windows", show_windows, 0, 0, "windows"},
    {L"active", show_active, 0, 0, "active"},
    {L"focus", focus, 1, 1, "focus TITLE|HWND"},
    {L"launch", launch, 1, 2, "launch TARGET [PARAMETERS]"},
    {L"key", tap_keys, 1, 1, "key CHORD"},
    {L"keydown", hold_keys, 1, 1, "keydown CHORD"},
    {L"keyup", lift_keys, 1, 1, "keyup CHORD"},
    {L"type", type, 1, 2, "type TEXT [auto|unicode|scan]"},
    {L"move", move, 2, 2, "move X Y"},
    {L"rawmove", nudge, 2, 2, "rawmove DX DY"},
    {L"click", click, 2, 4, "click X Y [BUTTON [COUNT]]"},
    {L"down", hold_button, 0, 1, "down [BUTTON]"},
    {L"up", lift_button, 0, 1, "up [BUTTON]"},
    {L"scroll", scroll, 1, 1, "scroll NOTCHES"},
    {L"releaseall", release_all, 0, 0, "releaseall"},
};

static int print_usage(void) {
    printf("{\"ok\":false,\"error\":\"usage: ligui-input [--input auto|interception|sendinput] ACTION\",\"actions\":[");
    for (int i = 0; i < COUNT(ACTIONS); i++) printf("%s\"%s\"", i ? "," : "", ACTIONS[i].usage);
    puts("]}");
    return WRONG_CALL;
}

static int act(int count, wchar_t **words) {
    ligui_route route = LIGUI_AUTO;
    if (count >= 2 && !wcscmp(words[0], L"--input")) {
        route = choice(words[1], ROUTE_NAMES, "--input is auto, interception or sendinput");
        count -= 2, words += 2;
    }
    for (int i = 0; count && i < COUNT(ACTIONS); i++) {
        if (wcscmp(words[0], ACTIONS[i].name) || count - 1 < ACTIONS[i].least || count - 1 > ACTIONS[i].most) continue;
        if (!(input = ligui_open(route))) fail(FAILED_STATUS, "memory is out", NULL);
        if (route == LIGUI_INTERCEPTION && !input->driver) fail(FAILED_STATUS, input->status.why, NULL);
        ACTIONS[i].run(words + 1);
        puts("}");
        return 0;
    }
    return print_usage();
}

int wmain(int count, wchar_t **words) {
    ligui_use_physical_pixels();
    GetModuleFileNameW(NULL, own_path, COUNT(own_path));
    if (count == 4 && !wcscmp(words[1], L"start-watchdog"))
        return !start_detached(own_path, L"watchdog", words[2], wcstoul(words[3], NULL, 10));
    if (count == 4 && !wcscmp(words[1], L"watchdog")) return run_watchdog(words[2], wcstoul(words[3], NULL, 10));
    if (count == 3 && !wcscmp(words[1], L"test-window")) return run_test_window(words[2]);
    return act(count - 1, words + 1);
}
