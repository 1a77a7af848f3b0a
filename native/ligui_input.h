/* The library's interface. Python hands this file to cffi, so it holds plain declarations only. */

typedef enum {
    LIGUI_OK,
    LIGUI_REFUSED,
    LIGUI_NO_DRIVER,
    LIGUI_ELEVATED,
    LIGUI_LOCKED,
    LIGUI_UAC_PROMPT,
    LIGUI_NO_FOCUS,
    LIGUI_NO_ANSWER,
    LIGUI_UNREACHED,
    LIGUI_TOO_MANY_KEYS,
    LIGUI_MODIFIER_DOWN,
    LIGUI_HALTED
} ligui_result;

typedef enum { LIGUI_AUTO, LIGUI_INTERCEPTION, LIGUI_SENDINPUT } ligui_route;
typedef enum { LIGUI_TYPE_AUTO, LIGUI_TYPE_UNICODE, LIGUI_TYPE_SCAN } ligui_typing;
typedef enum { LIGUI_LEFT, LIGUI_RIGHT, LIGUI_MIDDLE, LIGUI_BACK, LIGUI_FORWARD } ligui_button;
typedef enum { LIGUI_ENDED, LIGUI_STOP, LIGUI_APPROVE, LIGUI_REJECT, LIGUI_TYPED, LIGUI_MOVED } ligui_signal;

typedef struct ligui_input ligui_input;
typedef struct ligui_watch ligui_watch;

/* `scan` is of set 1, with 0xE000 added for an extended key. */
typedef struct { unsigned short scan, virtual_key; } ligui_key;
typedef struct { int left, top, right, bottom; } ligui_box;

typedef struct {
    int driver_loaded, keyboard, mouse;
    const char *why;
    wchar_t dll[1024];
} ligui_status;

typedef struct {
    HWND handle;
    unsigned pid;
    int active, minimized;
    ligui_box box;
    wchar_t title[1024], app[260], class_name[256];
} ligui_window;

typedef struct {
    ligui_box box;
    int primary, dpi;
    wchar_t name[32];
} ligui_monitor;

const char *ligui_explain(ligui_result result);

/* Every thread that passes or reads coordinates calls this first. */
void ligui_use_physical_pixels(void);

/* Falls back to SendInput; the status says why. NULL only when memory is out. */
ligui_input *ligui_open(ligui_route route);
const ligui_status *ligui_status_of(ligui_input *input);
/* Starts `exe` as a watchdog that lets go of what is held if this process dies. 0 on failure. */
int ligui_guard(ligui_input *input, const wchar_t *exe);
void ligui_release(ligui_input *input);
/* Leaves held keys down. */
void ligui_close(ligui_input *input);

/* The keys, modifiers first, that make a character in the front window's layout. Returns 0 to 4. */
int ligui_keys_for(wchar_t character, ligui_key keys[4]);
int ligui_holds(ligui_input *input, ligui_key key);
ligui_result ligui_press(ligui_input *input, ligui_key key, int down);
ligui_result ligui_click(ligui_input *input, ligui_button button, int down);
ligui_result ligui_move(ligui_input *input, int x, int y);
ligui_result ligui_move_by(ligui_input *input, int dx, int dy);
ligui_result ligui_scroll(ligui_input *input, int right, int up);
/* A stray is down, but not by this `input`. The wait lasts two seconds at most, or until `*halt` is set. */
ligui_result ligui_outwait_stray_modifiers(ligui_input *input, volatile int *halt);
ligui_result ligui_release_strays(ligui_input *input);
/* Stops when `window` loses the focus, a stray modifier stays down, or `*halt` is set. `*sent` counts UTF-16 units. */
ligui_result ligui_type(ligui_input *input, const wchar_t *text, int length, HWND window, ligui_typing mode,
                        volatile int *halt, int *sent);

/* Front to back. Both return how many they wrote. */
int ligui_windows(ligui_window *windows, int room);
int ligui_monitors(ligui_monitor *monitors, int room);
int ligui_describe(HWND handle, ligui_window *window);
ligui_box ligui_bounds(void);
HWND ligui_focused_control(HWND window);
/* What keeps input from the window. With NULL, what keeps it from the whole screen. */
ligui_result ligui_obstacle(HWND window);
ligui_result ligui_focus(HWND window);
int ligui_answers(HWND window, unsigned milliseconds);
/* Returns when the window's thread seems to have emptied its queue. */
void ligui_drain(HWND window);
/* Asks the window to draw itself as BGRX pixels of its whole rectangle. */
int ligui_print_window(HWND window, int width, int height, void *pixels);

/* NULL if Windows refuses the hooks. After `ligui_unwatch`, `ligui_next_signal` frees it and says LIGUI_ENDED. */
ligui_watch *ligui_watch_person(void);
ligui_signal ligui_next_signal(ligui_watch *watch);
void ligui_unwatch(ligui_watch *watch);

/* A window above all others that takes neither focus nor clicks. */
HWND ligui_strip_open(void);
void ligui_strip_show(HWND strip, const void *bgrx, int width, int height);
void ligui_strip_close(HWND strip);
