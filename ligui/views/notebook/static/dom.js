// Children are added as nodes or as text, never parsed, so that outside text stays text.
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes.map((name) => `lg-${name}`));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export function button(label, onclick, ...kinds) {
  return h(["button", "button", ...kinds].join("."), { type: "button", onclick }, label);
}

export function field(label, attributes = {}) {
  return h("input.field", { "aria-label": label, placeholder: label, autocomplete: "off", ...attributes });
}

export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function seal() {
  return h("span.seal", { "aria-hidden": "true" }, "厉");
}

export function every(milliseconds, signal, action) {
  const timer = setInterval(action, milliseconds);
  signal.addEventListener("abort", () => clearInterval(timer));
}

export function duration(seconds) {
  const whole = Math.floor(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}
