/* A UI Automation tree with no child windows behind it, as a toolkit that draws its own controls would publish. */
#define CONST_VTABLE
#include <windows.h>

#include <initguid.h>
#include <uiautomationcore.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

enum { BUTTON = 50000, EDIT = 50004, LIST_ITEM = 50007, LIST = 50008, TEXT = 50020, WINDOW = 50032 };
enum { DISABLED = 1, OFFSCREEN = 2, PASSWORD = 4, FOCUSED = 8, DECORATION = 16 };

typedef struct {
    int parent, type;
    const wchar_t *name;
    RECT box;
    int flags;
    IRawElementProviderSimple simple;
    IRawElementProviderFragment fragment;
    IRawElementProviderFragmentRoot root;
} node;

static node nodes[] = {
    {-1, WINDOW, L"Order form"},
    {0, EDIT, L"客户 😀", {10, 10, 300, 40}, FOCUSED},
    {0, EDIT, L"PIN", {10, 50, 300, 80}, PASSWORD},
    {0, LIST, L"Orders", {10, 90, 300, 170}},
    {3, LIST_ITEM, L"First", {10, 90, 300, 130}},
    {4, BUTTON, L"Delete", {240, 95, 295, 125}},
    {3, LIST_ITEM, L"Second", {10, 130, 300, 170}},
    {6, BUTTON, L"Delete", {240, 135, 295, 165}},
    {3, LIST_ITEM, L"Last", {10, 900, 300, 940}, OFFSCREEN},
    {0, TEXT, L"Ornament", {310, 10, 400, 40}, DECORATION},
    {0, BUTTON, L"Pay", {10, 180, 100, 210}, DISABLED},
};
static const int COUNT = sizeof nodes / sizeof *nodes;
static HWND host;

#define NODE(part) CONTAINING_RECORD(self, node, part)
#define IS_UNKNOWN(part, type)                                                                             \
    static HRESULT WINAPI part##_query(type *self, REFIID id, void **out) { return query(NODE(part), id, out); } \
    static ULONG WINAPI part##_count(type *self) { return 1; }

static FARPROC from_uia(const char *name) { return GetProcAddress(LoadLibraryW(L"uiautomationcore"), name); }

static HRESULT query(node *n, REFIID id, void **out) {
    *out = NULL;
    if (IsEqualIID(id, &IID_IUnknown) || IsEqualIID(id, &IID_IRawElementProviderSimple)) *out = &n->simple;
    if (IsEqualIID(id, &IID_IRawElementProviderFragment)) *out = &n->fragment;
    if (IsEqualIID(id, &IID_IRawElementProviderFragmentRoot) && n == nodes) *out = &n->root;
    return *out ? S_OK : E_NOINTERFACE;
}

IS_UNKNOWN(simple, IRawElementProviderSimple)
IS_UNKNOWN(fragment, IRawElementProviderFragment)
IS_UNKNOWN(root, IRawElementProviderFragmentRoot)

static HRESULT WINAPI options(IRawElementProviderSimple *self, enum ProviderOptions *out) { return *out = ProviderOptions_ServerSideProvider, S_OK; }
static HRESULT WINAPI pattern(IRawElementProviderSimple *self, PATTERNID id, IUnknown **out) { return *out = NULL, S_OK; }

static HRESULT flag(VARIANT *out, int holds) { return out->vt = VT_BOOL, out->boolVal = holds ? VARIANT_TRUE : VARIANT_FALSE, S_OK; }

static HRESULT WINAPI property(IRawElementProviderSimple *self, PROPERTYID id, VARIANT *out) {
    node *n = NODE(simple);
    switch (id) {
    case 30003: return out->vt = VT_I4, out->lVal = n->type, S_OK;
    case 30005: return out->vt = VT_BSTR, out->bstrVal = SysAllocString(n->name), S_OK;
    case 30008: return flag(out, n->flags & FOCUSED);
    case 30010: return flag(out, !(n->flags & DISABLED));
    case 30016: return flag(out, !(n->flags & DECORATION));
    case 30019: return flag(out, n->flags & PASSWORD);
    case 30022: return flag(out, n->flags & OFFSCREEN);
    default: return out->vt = VT_EMPTY, S_OK;
    }
}

static HRESULT WINAPI host_of(IRawElementProviderSimple *self, IRawElementProviderSimple **out) {
    HRESULT(WINAPI * from_window)(HWND, IRawElementProviderSimple **) = (void *)from_uia("UiaHostProviderFromHwnd");
    return NODE(simple) == nodes ? from_window(host, out) : (*out = NULL, S_OK);
}

static IRawElementProviderFragment *child_of(int parent, int from, int step) {
    for (int i = from; i > 0 && i < COUNT; i += step)
        if (nodes[i].parent == parent) return &nodes[i].fragment;
    return NULL;
}

static HRESULT WINAPI navigate(IRawElementProviderFragment *self, enum NavigateDirection way, IRawElementProviderFragment **out) {
    int index = NODE(fragment) - nodes, parent = nodes[index].parent;
    IRawElementProviderFragment *ways[] = {index ? &nodes[parent].fragment : NULL, child_of(parent, index + 1, 1),
                                           child_of(parent, index - 1, -1), child_of(index, 1, 1), child_of(index, COUNT - 1, -1)};
    return *out = ways[way], S_OK;
}

static HRESULT WINAPI runtime_id(IRawElementProviderFragment *self, SAFEARRAY **out) {
    *out = NODE(fragment) == nodes ? NULL : SafeArrayCreateVector(VT_I4, 0, 2);
    if (*out) memcpy((*out)->pvData, (int[]){3, NODE(fragment) - nodes}, 2 * sizeof(int));
    return S_OK;
}

static HRESULT WINAPI bounds(IRawElementProviderFragment *self, struct UiaRect *out) {
    RECT box = NODE(fragment)->box;
    MapWindowPoints(host, NULL, (POINT *)&box, 2);
    return *out = (struct UiaRect){box.left, box.top, box.right - box.left, box.bottom - box.top}, S_OK;
}

static HRESULT WINAPI embedded(IRawElementProviderFragment *self, SAFEARRAY **out) { return *out = NULL, S_OK; }
static HRESULT WINAPI set_focus(IRawElementProviderFragment *self) { return S_OK; }
static HRESULT WINAPI root_of(IRawElementProviderFragment *self, IRawElementProviderFragmentRoot **out) { return *out = &nodes->root, S_OK; }
static HRESULT WINAPI at_point(IRawElementProviderFragmentRoot *self, double x, double y, IRawElementProviderFragment **out) { return *out = NULL, S_OK; }
static HRESULT WINAPI focus(IRawElementProviderFragmentRoot *self, IRawElementProviderFragment **out) { return *out = &nodes[1].fragment, S_OK; }

LRESULT provide(HWND window, WPARAM flags, LPARAM object) {
    static const IRawElementProviderSimpleVtbl simple = {simple_query, simple_count, simple_count, options, pattern, property, host_of};
    static const IRawElementProviderFragmentVtbl fragment = {fragment_query, fragment_count, fragment_count, navigate,
                                                             runtime_id, bounds, embedded, set_focus, root_of};
    static const IRawElementProviderFragmentRootVtbl root = {root_query, root_count, root_count, at_point, focus};
    LRESULT(WINAPI * hand_over)(HWND, WPARAM, LPARAM, IRawElementProviderSimple *) = (void *)from_uia("UiaReturnRawElementProvider");
    host = window;
    for (node *n = nodes; n < nodes + COUNT; n++) n->simple.lpVtbl = &simple, n->fragment.lpVtbl = &fragment, n->root.lpVtbl = &root;
    return hand_over(window, flags, object, &nodes->simple);
}
