import { h } from "./dom.js";

const SIGNS = { added: "+", removed: "−" };

function row([kind, before, after, text]) {
  const gutter = [before, after, SIGNS[kind]].map((cell) => h("td.gutter", {}, String(cell ?? "")));
  return h("tr", { "data-kind": kind }, gutter, h("td", {}, text));
}

export function diffCard({ path, rows, more, added, removed }) {
  return h(
    "figure.diff",
    {},
    h(
      "figcaption",
      {},
      h("span.path", {}, path),
      h("span.added", {}, `+${added}`),
      h("span.removed", {}, `−${removed}`),
    ),
    h(".lines", { tabindex: 0, role: "group", "aria-label": "Changes" }, h("table", {}, rows.map(row))),
    more && h(".more", {}, `${more.toLocaleString()} more lines are not shown.`),
  );
}
