/* The user's own interception.dll, loaded at run time. No filter is ever set, so real input is never diverted. */
#include "internal.h"

enum { FIRST_KEYBOARD = 1, FIRST_MOUSE = 11, SLOTS = 10 };
enum { KEY_UP = 1, KEY_E0 = 2 };

typedef struct { unsigned short code, state; unsigned information; } key_stroke;
typedef struct { unsigned short state, flags; short rolling; int x, y; unsigned information; } mouse_stroke;

typedef void *(*create_function)(void);
typedef void (*destroy_function)(void *);
typedef int (*send_function)(void *, int, const void *, unsigned);
typedef unsigned (*identify_function)(void *, int, void *, unsigned);

struct driver {
    HMODULE library;
    void *context;
    ligui_status *status;
    destroy_function destroy;
    send_function send;
    identify_function identify;
};

static int is_absolute(const wchar_t *path) {
    return (path[0] == L'\\' && path[1] == L'\\') || (path[0] && path[1] == L':' && wcsspn(path + 2, L"\\/"));
}

/* Slots change when devices are plugged in again, so this runs anew after a failed send. */
static int find_device(driver *self, int first, const wchar_t *variable) {
    wchar_t chosen[8], hardware_id[512];
    DWORD length = GetEnvironmentVariableW(variable, chosen, COUNT(chosen));
    int only = length && length < COUNT(chosen) ? _wtoi(chosen) : 0;
    for (int device = first; device < first + SLOTS; device++)
        if ((!length || device == only) && self->identify(self->context, device, hardware_id, sizeof hardware_id))
            return device;
    return 0;
}

static int find_devices(driver *self) {
    self->status->keyboard = find_device(self, FIRST_KEYBOARD, L"INTERCEPTION_KEYBOARD");
    self->status->mouse = find_device(self, FIRST_MOUSE, L"INTERCEPTION_MOUSE");
    return self->status->keyboard && self->status->mouse;
}

static const char *connect_driver(driver *self) {
    wchar_t path[COUNT(self->status->dll)];
    DWORD length = GetEnvironmentVariableW(L"INTERCEPTION_DLL", path, COUNT(path));
    if (!length) return "INTERCEPTION_DLL is not set";
    if (length >= COUNT(path) || !is_absolute(path)) return "INTERCEPTION_DLL is not an absolute path";
    GetFullPathNameW(path, COUNT(path), self->status->dll, NULL);

    self->library = LoadLibraryExW(self->status->dll, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    if (!self->library) return "the file that INTERCEPTION_DLL names is missing, or is not a 64-bit DLL";
    create_function create = FIND(self->library, create_function, "interception_create_context");
    self->destroy = FIND(self->library, destroy_function, "interception_destroy_context");
    self->send = FIND(self->library, send_function, "interception_send");
    self->identify = FIND(self->library, identify_function, "interception_get_hardware_id");
    if (!create || !self->destroy || !self->send || !self->identify)
        return "the file that INTERCEPTION_DLL names is not Interception's library";

    self->context = create();
    if (!self->context) return "the Interception driver is not installed, or Windows has not restarted since";
    return find_devices(self) ? NULL : "the Interception driver has no keyboard or no mouse in the slots that were tried";
}

driver *driver_open(ligui_status *status) {
    driver *self = calloc(1, sizeof *self);
    status->why = "memory is out";
    if (!self) return NULL;
    self->status = status;
    status->why = connect_driver(self);
    if (status->why) {
        driver_close(self);
        return NULL;
    }
    status->driver_loaded = 1;
    status->why = "the Interception driver answers";
    return self;
}

static int send_stroke(driver *self, const int *device, const void *stroke) {
    if (*device && self->send(self->context, *device, stroke, 1) == 1) return 1;
    find_devices(self);
    return *device && self->send(self->context, *device, stroke, 1) == 1;
}

int driver_key(driver *self, ligui_key key, int down) {
    key_stroke stroke = {key.scan & 0xFF, (down ? 0 : KEY_UP) | (key.scan & EXTENDED ? KEY_E0 : 0), OUR_MARK};
    return send_stroke(self, &self->status->keyboard, &stroke);
}

int driver_mouse(driver *self, unsigned short state, unsigned short flags, short rolling, int x, int y) {
    mouse_stroke stroke = {state, flags, rolling, x, y, OUR_MARK};
    return send_stroke(self, &self->status->mouse, &stroke);
}

void driver_close(driver *self) {
    if (self->context) self->destroy(self->context);
    if (self->library) FreeLibrary(self->library);
    free(self);
}
