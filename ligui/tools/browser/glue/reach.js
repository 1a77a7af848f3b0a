// Where a listed item can be pressed, and what a field holds. Real input comes from the browser, not from here.
const SPOTS = [0.5, 0.25, 0.75, 0.06, 0.94];
const GUARD_LASTS = 3000;
let guard = null,
  departure = null;

const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
const lineage = (node) => (node ? [node, ...lineage(parentOf(node))] : []);
const describe = (node) => (node ? `${node.localName} ${tidy(node.innerText).slice(0, 200)}`.trim() : "nothing");

function nodeAt(x, y) {
  let node = document.elementFromPoint(x, y);
  for (let inner; (inner = node?.shadowRoot?.elementFromPoint(x, y)) && inner !== node;) node = inner;
  return node;
}

const reaches = (item, hit) =>
  lineage(hit).some((node) => node === (item.shown ?? item.node) || node.control === item.node) ||
  (item.first !== undefined && lineage(item.node).includes(hit));

// The middle of a row may be its Delete button.
function isOwnSpot(item, hit) {
  const inner = lineage(hit),
    own = inner.indexOf(item.shown ?? item.node);
  const between = inner.slice(0, Math.max(own, 0)).map((node) => listed.get(keys.get(node)));
  return !between.some((other) => other && (acts(other) || FIELDS.has(other.role)));
}

function spotOn(item) {
  let spot = null,
    cover = null;
  const extents = [extentOf(item), ...(item.node.labels ?? [])];
  for (const whole of extents.flatMap((extent) => [...extent.getClientRects()])) {
    const box = overlap(whole, viewport());
    if (box.right <= box.left || box.bottom <= box.top) continue;
    for (const down of SPOTS)
      for (const across of SPOTS) {
        const x = box.left + (box.right - box.left) * across,
          y = box.top + (box.bottom - box.top) * down;
        const hit = nodeAt(x, y);
        if (!reaches(item, hit)) cover ??= hit;
        else if (isOwnSpot(item, hit)) return { x, y };
        else spot ??= { x, y };
      }
  }
  return spot ?? { obstacle: cover ? "covered" : "hidden", cover: describe(cover) };
}

async function reveal(item) {
  (item.shown ?? item.node).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  await drawn();
  await drawn();
}

// Scrolls a list's last or first row to the other end of the view, and remembers where the search began.
async function travel(item, way, search) {
  const node = item.shown ?? item.node;
  if (departure?.search !== search)
    departure = { search, places: lineage(node).map((each) => [each, each.scrollLeft, each.scrollTop]) };
  node.scrollIntoView({ block: way > 0 ? "start" : "end", inline: "nearest", behavior: "instant" });
  await drawn();
}

async function comeBack() {
  for (const [node, left, top] of departure?.places ?? []) node.scrollTo({ left, top, behavior: "instant" });
  await drawn();
  await drawn();
}

async function aim(item, presses) {
  if (presses && isDisabled(item.node)) return { obstacle: "disabled" };
  let spot = spotOn(item);
  if (spot.obstacle) spot = (await reveal(item), spotOn(item));
  guard = presses && !spot.obstacle ? { item, until: now() + GUARD_LASTS, missed: false } : null;
  return spot;
}

// The page may move between aiming and pressing. Such a press must not land on something else.
function stopStrayPress(event) {
  if (!guard || !event.isTrusted) return;
  if (now() > guard.until || (!guard.missed && reaches(guard.item, event.composedPath()[0])))
    return void (guard = null);
  guard.missed = true;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function missed() {
  const { missed = false } = guard ?? {};
  guard = null;
  return missed;
}

async function through(item, inner) {
  for (const last of [false, true]) {
    const { left, top, scale } = contentBox(item.node),
      x = left + inner.x * scale,
      y = top + inner.y * scale;
    const hit = nodeAt(x, y);
    if (hit === item.node) return { x, y };
    if (last) return { obstacle: hit ? "covered" : "hidden", cover: describe(hit) };
    await reveal(item);
  }
}

function receiver(point) {
  const node = point ? nodeAt(...point) : focused();
  if (!node?.matches("iframe,frame")) return { title: title(), key: node && keyOf(node) };
  const { left, top, scale } = contentBox(node);
  return { title: title(), frame: keyOf(node), point: point && [(point[0] - left) / scale, (point[1] - top) / scale] };
}

function field({ node }) {
  const native = node.matches("input,textarea,select,option");
  return {
    kind: node.localName === "input" ? node.type : node.isContentEditable ? "editable" : native ? node.localName : "",
    text: native ? node.value : writtenIn(node),
    checked: isToggle(node) ? node.checked : node.ariaChecked === "true",
    locked: isDisabled(node) ? "disabled" : node.readOnly ? "read-only" : "",
    options: [...(node.localName === "select" ? node.options : [])].map((option) => ({
      label: tidy(option.label),
      value: option.value,
      selected: option.selected,
      disabled: isDisabled(option),
    })),
    multiple: node.multiple === true,
    ...(node.localName === "option" && { select: keyOf(node.closest("select")), index: node.index }),
  };
}

function focus({ node }, selectsAll) {
  node.focus();
  if (selectsAll && node.select) node.select();
  else if (selectsAll && node.isContentEditable) getSelection().selectAllChildren(node);
  return lineage(focused()).includes(node);
}

function announce(node) {
  for (const type of ["input", "change"]) node.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

// Pickers take no typed text. A value that one would change or drop is only tried on a copy.
function assign({ node }, value) {
  const copy = Object.assign(node.cloneNode(), { value });
  if (copy.value.toLowerCase() !== value.toLowerCase()) return false;
  node.focus();
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(node, value);
  announce(node);
  return true;
}

function choose({ node }, indexes) {
  node.focus();
  for (const option of node.options) option.selected = indexes.includes(option.index);
  announce(node);
}

function scrollPage(left, top) {
  const before = [scrollX, scrollY];
  scrollBy({ left, top, behavior: "instant" });
  return scrollX !== before[0] || scrollY !== before[1];
}

const onItem = { aim, through, reveal, travel, comeBack, field, focus, assign, choose };
const onDocument = { read, effects, drawn, missed, receiver, scrollPage };

async function answer(question) {
  watch();
  const [name, ...parameters] = parse(question);
  if (name in onDocument) return encode({ answer: (await onDocument[name](...parameters)) ?? null });
  const item = listed.get(parameters.shift());
  return encode(item?.node.isConnected ? { answer: (await onItem[name](item, ...parameters)) ?? null } : {});
}

const { parse, stringify } = JSON;

// Some old libraries give arrays a toJSON that turns them into strings.
function encode(reply) {
  const { toJSON } = Array.prototype;
  if (toJSON) delete Array.prototype.toJSON;
  const text = stringify(reply);
  if (toJSON) Array.prototype.toJSON = toJSON;
  return text;
}

const pin = (node) => (listed.has(keyOf(node)) || pinned.add(node), keyOf(node));
Object.defineProperty(window, Symbol.for("ligui"), {
  value: { answer, keyOf, pin, node: (key) => listed.get(key)?.node },
});
watch();
