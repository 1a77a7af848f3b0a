/* A second process that shares the record of held keys, and lets go of them when the first one ends. */
#include "internal.h"

enum { START_MS = 20000, RETRY_MS = 250, RETRIES = 2400 };

static HANDLE named_event(const wchar_t *name, const wchar_t *purpose) {
    wchar_t whole[96];
    _snwprintf(whole, COUNT(whole), L"%ls-%ls", name, purpose);
    return CreateEventW(NULL, TRUE, FALSE, whole);
}

static held_input *view_of(HANDLE memory) { return memory ? MapViewOfFile(memory, FILE_MAP_WRITE, 0, 0, 0) : NULL; }

int share_held(ligui_input *input) {
    LARGE_INTEGER now;
    QueryPerformanceCounter(&now);
    _snwprintf(input->name, COUNT(input->name), L"Local\\ligui-%lu-%lu", GetCurrentProcessId(), now.LowPart);
    input->held_memory = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, sizeof(held_input), input->name);
    input->held = view_of(input->held_memory);
    input->closed = named_event(input->name, L"closed");
    return input->held != NULL;
}

HANDLE start_detached(const wchar_t *exe, const wchar_t *role, const wchar_t *name, DWORD owner) {
    wchar_t command[160];
    STARTUPINFOW startup = {.cb = sizeof startup, .dwFlags = STARTF_FORCEOFFFEEDBACK};
    PROCESS_INFORMATION started;
    DWORD apart = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    _snwprintf(command, COUNT(command), L"ligui-input %ls %ls %lu", role, name, owner);
    /* A job that is killed takes its members with it, but not every job lets one leave. */
    if (!CreateProcessW(exe, command, NULL, NULL, FALSE, apart | CREATE_BREAKAWAY_FROM_JOB, NULL, NULL, &startup, &started) &&
        !CreateProcessW(exe, command, NULL, NULL, FALSE, apart, NULL, NULL, &startup, &started))
        return NULL;
    CloseHandle(started.hThread);
    return started.hProcess;
}

/* Through a go-between that exits, so that killing our process tree spares the watchdog. */
int ligui_guard(ligui_input *input, const wchar_t *exe) {
    HANDLE ready = named_event(input->name, L"ready");
    HANDLE starter = start_detached(exe, L"start-watchdog", input->name, GetCurrentProcessId());
    int guarded = starter && WaitForSingleObject(ready, START_MS) == WAIT_OBJECT_0;
    if (starter) CloseHandle(starter);
    CloseHandle(ready);
    return guarded;
}

int run_watchdog(const wchar_t *name, DWORD owner) {
    wchar_t elsewhere[MAX_PATH];
    /* Windows cannot delete a folder that a process stands in. */
    if (GetSystemDirectoryW(elsewhere, COUNT(elsewhere))) SetCurrentDirectoryW(elsewhere);
    held_input *held = view_of(OpenFileMappingW(FILE_MAP_WRITE, FALSE, name));
    HANDLE ends[] = {OpenProcess(SYNCHRONIZE, FALSE, owner), named_event(name, L"closed")};
    ligui_input *input = held ? ligui_open(held->through_driver ? LIGUI_AUTO : LIGUI_SENDINPUT) : NULL;
    if (!input || !ends[0]) return 1;
    SetEvent(named_event(name, L"ready"));
    WaitForMultipleObjects(COUNT(ends), ends, FALSE, INFINITE);
    input->held = held;
    /* A release is refused while the screen is locked. */
    for (int tries = 0; tries < RETRIES; tries++, Sleep(RETRY_MS)) {
        ligui_release(input);
        if (!held->key_count && !held->buttons) return 0;
    }
    return 1;
}
