// Lists what one document shows, in a single pass.
function addText(node, index, around, into) {
  if (!around.showsText) return;
  if (into.run) Object.assign(into.run, { name: into.run.name + node.data, last: node });
  else if (/\S/.test(node.data)) {
    const key = `${keyOf(around.node)}t${index}`,
      { clip, keepsSpaces } = around;
    into.push(
      (into.run = {
        key,
        role: "text",
        name: node.data,
        node: around.node,
        first: node,
        last: node,
        clip,
        keepsSpaces,
      }),
    );
  }
}

function addChildren(node, around, into, page) {
  if (node.shadowRoot) enter(node.shadowRoot, page);
  const closed = node.localName === "details" && !node.open;
  let index = 0;
  for (const child of closed ? node.querySelectorAll(":scope > summary") : childrenOf(node)) {
    if (child.nodeType === Node.TEXT_NODE) addText(child, index++, around, into);
    else if (child.nodeType === Node.ELEMENT_NODE) {
      if (into.run && isColumn(child, node)) into.run = null;
      addElement(child, around, into, page);
    }
  }
}

function addElement(node, outside, into, page) {
  const tag = node.localName;
  if (UNREAD.has(tag) || node.inert) return;
  const style = getComputedStyle(node),
    display = style.display;
  if (display === "none") return;
  // What is hidden from screen readers is decoration or a backdrop, unless it is itself there to be clicked.
  if (node.ariaHidden === "true" && !CONTROLS.has(roleOf(node, tag)) && !takesClicks(node, style, outside)) return;
  const shows = style.visibility === "visible",
    breaks = tag === "br" || !/^(inline|contents)$/.test(display);
  const control = tag === "label" ? node.control : null,
    overflow = style.overflow;
  const around = {
    node,
    cursor: style.cursor,
    clip: /fixed|absolute/.test(style.position) ? page.view : outside.clip,
    keepsSpaces: style.whiteSpaceCollapse === "preserve",
    inLabel: outside.inLabel || (control?.checkVisibility() && !control.ariaLabel),
  };
  around.showsText = shows && !around.inLabel;
  const clip = around.clip,
    clips = overflow !== "visible" && breaks && node !== document.body;
  if (clips) around.clip = overlap(clip, node.getBoundingClientRect());
  const scrolls =
    clips &&
    /auto|scroll/.test(overflow) &&
    (node.scrollHeight > node.clientHeight + 1 || node.scrollWidth > node.clientWidth + 1);
  // A styled checkbox or upload button hides its input and shows only the label.
  const subject =
    (isToggle(control) || control?.type === "file") && !control.checkVisibility({ visibilityProperty: true })
      ? control
      : node;
  const role = roleOf(subject, subject.localName);
  const clickable = !CONTROLS.has(role) && !FIELDS.has(role) && !outside.inLabel && takesClicks(node, style, outside);
  if (!shows || !(role || clickable || scrolls || pinned.has(node))) {
    if (breaks) into.run = null;
    const start = into.length;
    addChildren(node, around, into, page);
    if (!breaks) return;
    into.run = null;
    if (isCard(node, into, start)) into.push({ ...itemOf(node, "listitem", clip, page), children: into.splice(start) });
    return;
  }
  const item = itemOf(subject, role || "generic", clip, page);
  item.shown = node;
  if (clickable) item.states.push("clickable");
  if (scrolls) item.states.push("scrollable");
  if (tag === "select")
    item.children = [...node.options].filter((option) => !option.hidden).map((option) => optionOf(option, item, page));
  else if (role !== "textbox" && !/^(iframe|frame|canvas|textarea)$/.test(tag))
    addChildren(node, { ...around, inLabel: false, showsText: true }, item.children, page);
  if (!role && isCard(node, item.children, 0)) item.role = "listitem";
  nameByContent(item, clickable);
  if (item.role === "generic" && !item.children.length) item.states.push(...colourOf(node, style));
  into.run = null;
  if (!role && !scrolls && !pinned.has(node) && onlyWraps(item)) into.push(...item.children);
  else if (item.name || item.children.length || item.states.length || !ROLES.needContent.includes(role))
    into.push(item);
}

const isLike = (node, other) => other?.localName === node.localName && other.classList[0] === node.classList[0];
const isOneOfSeveral = (node) => isLike(node, node.previousElementSibling) || isLike(node, node.nextElementSibling);

// A row with a button may set its facts side by side as spans. Each is a text by which the row can be known.
const isColumn = (child, row) =>
  child.localName === "span" &&
  child.previousElementSibling?.localName === "span" &&
  (child.previousSibling !== child.previousElementSibling ||
    child.offsetLeft > child.previousSibling.offsetLeft + child.previousSibling.offsetWidth + 2) &&
  /^(div|li)$/.test(row.localName) &&
  isOneOfSeveral(row) &&
  ![...row.childNodes].some((part) => part.nodeType === Node.TEXT_NODE && /\S/.test(part.data)) &&
  row.querySelector("button,input,a[href]") !== null;

const acts = (item) => CONTROLS.has(item.role) || item.states?.includes("clickable");
const onlyWraps = ({ name, children }) =>
  !name && children.length > 0 && children.every((child) => CONTROLS.has(child.role) || FIELDS.has(child.role));

// One of several like blocks, each with words and buttons: a list's item in all but its markup.
function isCard(node, items, start) {
  const count = items.length - start,
    isStyled = node.classList[0] || node.style?.position === "absolute";
  if (count < 2 || count > 20 || !isStyled || !isOneOfSeveral(node)) return false;
  const parts = items.slice(start);
  return (
    parts.some(acts) &&
    parts.some((part) => part.first || part.role === "heading") &&
    parts.every((part) => !part.children?.length)
  );
}

function itemOf(node, role, clip, page) {
  const tag = node.localName,
    states = statesOf(node, tag, role, page.active);
  const name = labelOf(node, tag, page.labels),
    value = valueOf(node, role);
  return { key: keyOf(node), node, shown: node, role, clip, states, name, value, children: [] };
}

function optionOf(option, select, page) {
  const shown = select.role === "listbox" ? option : select.node;
  return { ...itemOf(option, "option", select.clip, page), name: tidy(option.label), shown };
}

function nameByContent(item, clickable) {
  const { node, role, children } = item;
  const isWords = (child) =>
    (child.role === "text" || child.role === "img" || child.role === "heading") &&
    !child.states?.length &&
    !child.children?.length;
  const onlyText = children.every((child) => child.role === "text" && !child.states);
  if (CONTROLS.has(role) || role === "heading") {
    const named = children.filter((child) => isWords(child) || role === "heading" || children.length === 1);
    item.name ||= tidy(named.map((child) => child.name).join(" "));
    item.children = children.filter((child) => !isWords(child));
  } else if (onlyText && !item.name && (CAPTIONED.has(role) || (role === "generic" && children.length === 1))) {
    item.name = tidy(children.map((child) => child.name).join(" "));
    item.children = [];
    if (role === "generic" && item.name && !item.states.includes("scrollable")) item.role = "text";
  }
  item.name ||= tidy(node.getAttribute("placeholder") || node.getAttribute("title"));
  const needsName = CONTROLS.has(role) ? node.localName !== "input" : clickable && role === "generic";
  if (!item.name && ((needsName && !item.children.length) || node.localName === "canvas")) item.name = hintOf(node);
}

function enter(root, page) {
  observe(root);
  for (const label of root.querySelectorAll("label"))
    if (label.control) page.labels.set(label.control, [...(page.labels.get(label.control) ?? []), label]);
}

const overlap = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});
const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
const scratch = new Range();

function extentOf(item) {
  if (!item.first) return item.shown;
  scratch.selectNodeContents(item.first);
  if (item.last.getRootNode() === item.first.getRootNode()) scratch.setEnd(item.last, item.last.length);
  return scratch;
}

function contentBox(frame) {
  const box = frame.getBoundingClientRect(),
    style = getComputedStyle(frame),
    scale = box.width / frame.offsetWidth || 1;
  const left = box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale;
  const top = box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale;
  return { left, top, right: box.right, bottom: box.bottom, scale };
}

function flatten(items, depth, rows) {
  for (const item of items) {
    const box = item.role === "iframe" ? contentBox(item.node) : extentOf(item).getBoundingClientRect();
    const seen = overlap(item.clip, box),
      visible = seen.right >= seen.left && seen.bottom >= seen.top && box.top < item.clip.bottom;
    const name = !item.first ? item.name : item.keepsSpaces ? item.name.trim() : tidy(item.name);
    const edges = [box.left, box.top, box.right, box.bottom].map(Math.round);
    listed.set(item.key, item);
    rows.push([item.key, depth, item.role, name, item.value ?? null, item.states ?? [], visible, ...edges]);
    if (item.children) flatten(item.children, depth + 1, rows);
  }
  return rows;
}

function read() {
  const page = { view: viewport(), active: focused(), labels: new Map() },
    items = [];
  const root = [...document.querySelectorAll("dialog:modal")].pop() ?? document.body ?? document.documentElement;
  enter(document, page);
  if (root) addElement(root, { clip: page.view }, items, page);
  listed = new Map();
  return { document: DOCUMENT, title: title(), url: location.href, rows: flatten(items, 0, []) };
}
