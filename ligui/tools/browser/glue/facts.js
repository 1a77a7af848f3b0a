// What one element is: its role, name, value and states. ROLES holds the tables of roles.py.
const DOCUMENT = crypto.getRandomValues(new Uint32Array(1))[0].toString(36);
const [CONTROLS, CAPTIONED, FIELDS, SILENT, UNREAD] = ["controls", "captioned", "fields", "silent", "unread"].map(
  (kind) => new Set(ROLES[kind]),
);
const PASSING_CLASS = /state|active|hover|focus|selected|^is-|^ng-/;
const keys = new WeakMap(),
  hints = new WeakMap(),
  pinned = new WeakSet();
let keyCount = 0,
  listed = new Map();

const title = () => Reflect.get(Document.prototype, "title", document); // A form named "title" would hide it.
const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
const childrenOf = (node) =>
  node.shadowRoot?.childNodes ?? (node.localName === "slot" ? node.assignedNodes({ flatten: true }) : node.childNodes);
const isToggle = (node) => node?.type === "checkbox" || node?.type === "radio";
const isDisabled = (node) => node.matches(":disabled") || node.closest("[aria-disabled=true]") !== null;

function keyOf(node) {
  if (!keys.has(node)) keys.set(node, `${DOCUMENT}.${++keyCount}`);
  return keys.get(node);
}

function focused() {
  let node = document.activeElement;
  while (node?.shadowRoot?.activeElement) node = node.shadowRoot.activeElement;
  return node;
}

function roleOf(node, tag) {
  const given = node.getAttribute("role")?.trim().split(" ")[0];
  if (given && !SILENT.has(given)) return given;
  if (tag === "input") return node.list ? "combobox" : (ROLES.inputs[node.type] ?? "textbox");
  if (tag === "select") return node.multiple || node.size > 1 ? "listbox" : "combobox";
  if (tag === "a") return node.hasAttribute("href") ? "link" : "";
  if (node.hasAttribute("contenteditable") && node.isContentEditable) return "textbox";
  if (given || (tag === "img" && !node.alt)) return "";
  return Object.hasOwn(ROLES.tags, tag) ? ROLES.tags[tag] : "";
}

function wordsOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches("select,textarea,script,style,[aria-hidden=true]")) return "";
  return node.getAttribute("aria-label") ?? node.getAttribute("alt") ?? [...childrenOf(node)].map(wordsOf).join("");
}

function labelOf(node, tag, labels) {
  const ids = node.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const cited = tidy(
    ids
      .map((id) => node.getRootNode().getElementById(id))
      .map((n) => (n ? wordsOf(n) : ""))
      .join(" "),
  );
  const given = cited || tidy(node.getAttribute("aria-label"));
  if (given) return given;
  if (tag === "input" && ROLES.inputs[node.type] === "button" && node.type !== "file")
    return tidy(node.alt || node.value) || { submit: "Submit", reset: "Reset" }[node.type] || "";
  if (tag === "input" || tag === "select" || tag === "textarea") {
    const before = node.previousElementSibling;
    const loose = before?.localName === "label" && !before.control ? [before] : [];
    return tidy((labels.get(node) ?? loose).map(wordsOf).join(" "));
  }
  const caption = ROLES.captions[tag] && node.querySelector(`:scope > ${ROLES.captions[tag]}`);
  return tidy(caption ? caption.textContent : node.getAttribute("alt"));
}

// An icon with no words is known only by what its author called it. It keeps that name when its look changes.
function hintOf(node) {
  const called = (one) => [...(one?.classList ?? [])].filter((word) => !PASSING_CLASS.test(word)).join(" ");
  if (!hints.has(node))
    hints.set(node, (called(node) || node.getAttribute("id") || called(node.firstElementChild)).slice(0, 60));
  return tidy(node.textContent) || hints.get(node) || node.localName;
}

function colourOf(node, style) {
  const parts = (node instanceof SVGGeometryElement ? style.fill : style.backgroundColor).match(
    /^rgb\((\d+), (\d+), (\d+)\)$/,
  );
  return parts
    ? [
        `color=#${parts
          .slice(1)
          .map((part) => Number(part).toString(16).padStart(2, "0"))
          .join("")}`,
      ]
    : [];
}

function valueOf(node, role) {
  if (node.localName === "select") return [...node.selectedOptions].map((option) => option.label).join(", ");
  if (node.localName === "input" && node.type === "file") return [...node.files].map((file) => file.name).join(", ");
  if (!FIELDS.has(role) || node.type === "password") return null;
  if (node.matches("input,textarea,progress,meter")) return String(node.value);
  return (
    node.getAttribute("aria-valuetext") ??
    node.getAttribute("aria-valuenow") ??
    (role === "textbox" ? writtenIn(node) : null)
  );
}

// An editor keeps each line in a paragraph, and innerText would put a blank line after every one.
function writtenIn(node) {
  const lines = [...node.childNodes];
  if (!lines.length || !lines.every((line) => /^(p|h\d|ul|ol|pre|blockquote)$/.test(line.localName)))
    return node.innerText;
  return lines.map((line) => line.innerText.replace(/\n$/, "")).join("\n");
}

function statesOf(node, tag, role, active) {
  const states = [],
    add = (state, holds) => holds && states.push(state);
  if (node.hasAttributes())
    for (const state of ["checked", "selected", "expanded", "pressed", "invalid"]) {
      const given = node.getAttribute(`aria-${state}`);
      add(given === "mixed" ? given : state, given === "true" || given === "mixed");
    }
  if (tag === "td" || tag === "th") {
    add(`colspan=${node.colSpan}`, node.colSpan > 1);
    add(`rowspan=${node.rowSpan}`, node.rowSpan > 1);
  } else if (CONTROLS.has(role) || FIELDS.has(role)) {
    add("disabled", isDisabled(node));
    add(node.indeterminate ? "mixed" : "checked", isToggle(node) && (node.checked || node.indeterminate));
    add("selected", tag === "option" && node.selected);
    add("expanded", tag === "summary" && node.parentNode.open);
    add("readonly", node.readOnly);
    add("multiline", tag === "textarea" || (role === "textbox" && node.isContentEditable));
    add(node.type, tag === "input" && ROLES.notedTypes.includes(node.type));
    add("filled", node.type === "password" && node.value);
    add("invalid", node.matches(":user-invalid"));
  }
  add("focused", node === active);
  return [...new Set(states)];
}

function takesClicks(node, style, around) {
  if (node === document.body || node === document.documentElement || node.control) return false;
  if (/pointer|grab|move/.test(style.cursor) && style.cursor !== around.cursor) return true;
  if (pressable.get(node)?.size === PRESSES.length) return false; // A framework's root hears every kind.
  const listens = pressable.has(node) || node.onclick || node.onmousedown || node.ondblclick;
  if (!listens && node.getAttribute("draggable") !== "true" && node.getAttribute("tabindex") !== "0") return false;
  const { width, height } = node.getBoundingClientRect();
  return width * height < (innerWidth * innerHeight) / 2; // Frameworks listen at the root for all that is in it.
}
