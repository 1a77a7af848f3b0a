/* Keys and buttons that are down, but not by us: a person's hand, or what another program has left. */
#include "internal.h"

enum { PATIENCE_MS = 2000 };

static const int MODIFIERS[] = {VK_LSHIFT, VK_RSHIFT, VK_LCONTROL, VK_RCONTROL, VK_LMENU, VK_RMENU, VK_LWIN, VK_RWIN};
static const int BUTTON_KEYS[] = {VK_LBUTTON, VK_RBUTTON, VK_MBUTTON, VK_XBUTTON1, VK_XBUTTON2};

static int is_ours(const held_input *held, int virtual_key) {
    for (int i = 0; i < held->key_count; i++) {
        int ours = held->keys[i].virtual_key;
        /* With AltGr, Windows presses the left Ctrl too. */
        if (ours == virtual_key || (ours == VK_RMENU && virtual_key == VK_LCONTROL)) return 1;
    }
    return 0;
}

static int has_stray_modifier(const held_input *held) {
    for (int i = 0; i < COUNT(MODIFIERS); i++)
        if (GetAsyncKeyState(MODIFIERS[i]) < 0 && !is_ours(held, MODIFIERS[i])) return 1;
    return 0;
}

ligui_result ligui_outwait_stray_modifiers(ligui_input *input, volatile int *halt) {
    ULONGLONG deadline = GetTickCount64() + PATIENCE_MS;
    while (has_stray_modifier(input->held)) {
        if (*halt) return LIGUI_HALTED;
        if (GetTickCount64() > deadline) return LIGUI_MODIFIER_DOWN;
        Sleep(1);
    }
    return LIGUI_OK;
}

ligui_result ligui_release_strays(ligui_input *input) {
    ligui_result result = LIGUI_OK;
    for (unsigned short key = VK_BACK; key < 0xFF && !result; key++)
        if ((key < VK_SHIFT || key > VK_MENU) && GetAsyncKeyState(key) < 0)
            result = ligui_press(input, (ligui_key){(unsigned short)MapVirtualKeyW(key, MAPVK_VK_TO_VSC_EX), key}, 0);
    for (int button = 0; button < COUNT(BUTTON_KEYS) && !result; button++) {
        int physical = button <= LIGUI_RIGHT && GetSystemMetrics(SM_SWAPBUTTON) ? !button : button;
        if (GetAsyncKeyState(BUTTON_KEYS[physical]) < 0) result = ligui_click(input, button, 0);
    }
    return result;
}
