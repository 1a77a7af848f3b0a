/* What the library's files share, and Python does not see. */
#pragma once

#define UNICODE 1
#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#include <windows.h>

#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#include "ligui_input.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define FIND(library, type, name) ((type)(void (*)(void))GetProcAddress(library, name))

/* Rides on every event that we send, so that the hooks know it for ours. */
#define OUR_MARK 0x4C494755
#define EXTENDED 0xE000
#define MOST_HELD 64

/* Lies in memory that the watchdog shares. */
typedef struct {
    ligui_key keys[MOST_HELD];
    int key_count;
    unsigned buttons;
    HWND closed_ime;
    int through_driver;
} held_input;

typedef struct driver driver;

struct ligui_input {
    ligui_status status;
    driver *driver;
    held_input *held;
    HANDLE held_memory, closed;
    wchar_t name[64];
};

/* interception.c */
driver *driver_open(ligui_status *status);
int driver_key(driver *self, ligui_key key, int down);
int driver_mouse(driver *self, unsigned short state, unsigned short flags, short rolling, int x, int y);
void driver_close(driver *self);

/* input.c */
ligui_result send_key(ligui_input *input, ligui_key key, int down);
ligui_result send_unicode(const wchar_t *units, int count);

/* typing.c */
void restore_ime(held_input *held);

/* hooks.c: events that may reach the hooks without our mark. */
enum { ECHO_KEY = 1, ECHO_BUTTON, ECHO_NUDGE, ECHO_POINT };
void expect_echo(int kind, int first, int second);

/* watchdog.c */
int share_held(ligui_input *input);
int run_watchdog(const wchar_t *name, DWORD owner);
HANDLE start_detached(const wchar_t *exe, const wchar_t *role, const wchar_t *name, DWORD owner);

/* test_window.c */
int run_test_window(const wchar_t *title);
