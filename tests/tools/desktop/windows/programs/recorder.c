/* Stands in for interception.dll: the same exports, with each stroke written to the file that RECORDER_LOG names.
   RECORDER_MODE "absent" plays a missing driver, and "replug" moves the keyboard to another slot after one stroke.
   Strokes then go on through SendInput, so that windows receive them. */
#include <windows.h>

#include <stdio.h>
#include <stdlib.h>

#define EXPORT __declspec(dllexport)

typedef struct { unsigned short code, state; unsigned information; } key_stroke;
typedef struct { unsigned short state, flags; short rolling; int x, y; unsigned information; } mouse_stroke;
_Static_assert(sizeof(key_stroke) == 8 && sizeof(mouse_stroke) == 20, "Interception's layout");

static int keyboard = 3, mouse = 12;

static int in_mode(const char *mode) {
    char chosen[16] = "";
    GetEnvironmentVariableA("RECORDER_MODE", chosen, sizeof chosen);
    return !strcmp(chosen, mode);
}

static FILE *open_log(void) {
    wchar_t path[1024];
    GetEnvironmentVariableW(L"RECORDER_LOG", path, 1024);
    return _wfopen(path, L"a");
}

static void pass_on_key(const key_stroke *stroke) {
    WORD key = MapVirtualKeyW(stroke->code | (stroke->state & 2 ? 0xE000 : 0), MAPVK_VSC_TO_VK_EX);
    DWORD flags = (stroke->state & 1 ? KEYEVENTF_KEYUP : 0) | (stroke->state & 2 ? KEYEVENTF_EXTENDEDKEY : 0);
    INPUT event = {.type = INPUT_KEYBOARD, .ki = {key, stroke->code, flags, 0, 0}};
    SendInput(1, &event, sizeof event);
}

static void pass_on_mouse(const mouse_stroke *stroke) {
    DWORD flags = (stroke->state & 0x3F) << 1 | (stroke->state & 0xC00) << 1;
    if (!stroke->state) flags = MOUSEEVENTF_MOVE | (stroke->flags & 1 ? MOUSEEVENTF_ABSOLUTE | MOUSEEVENTF_VIRTUALDESK : 0);
    INPUT event = {.type = INPUT_MOUSE, .mi = {stroke->x, stroke->y, (DWORD)stroke->rolling, flags, 0, 0}};
    SendInput(1, &event, sizeof event);
}

EXPORT void *interception_create_context(void) { return in_mode("absent") ? NULL : &keyboard; }

EXPORT void interception_destroy_context(void *context) { (void)context; }

EXPORT void interception_set_filter(void *context, void *predicate, unsigned short filter) {
    (void)context, (void)predicate;
    FILE *log = open_log();
    fprintf(log, "filter %d\n", filter);
    fclose(log);
}

EXPORT unsigned interception_get_hardware_id(void *context, int device, void *buffer, unsigned size) {
    (void)context, (void)size;
    wcscpy(buffer, L"HID");
    return device == keyboard || device == mouse ? 8 : 0;
}

EXPORT int interception_send(void *context, int device, const void *stroke, unsigned count) {
    if (context != &keyboard || count != 1 || (device != keyboard && device != mouse)) return 0;
    const key_stroke *key = stroke;
    const mouse_stroke *move = stroke;
    FILE *log = open_log();
    if (device == keyboard) fprintf(log, "key %d %d %d\n", device, key->code, key->state);
    else fprintf(log, "mouse %d %d %d %d %d %d\n", device, move->state, move->flags, move->rolling, move->x, move->y);
    fclose(log);
    if (device == keyboard) pass_on_key(key);
    else pass_on_mouse(move);
    if (in_mode("replug")) keyboard = 5;
    return 1;
}
