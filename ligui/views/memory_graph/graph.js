// Draws what Python sends, and sends back the person's changes. Memories only ever become text nodes.
const HEIGHT = 400;
const LEAST_WIDTH = 560;
const MOST_NODES = 36;
const MOST_LABELLED_LINKS = 8;
const SVG_TAGS = new Set(["svg", "g", "circle", "line", "path", "text", "title"]);

function make(tag, attributes = {}, ...children) {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

const button = (text, onclick, attributes = {}) => make("button", { type: "button", onclick, ...attributes }, text);
const shortened = (text, most) => ([...text].length > most ? [...text].slice(0, most - 1).join("") + "…" : text);
const radiusOf = (node) => 6 + Math.min(8, 2 * Math.sqrt(node.facts ?? 0));

// Erasing cannot be undone, so it takes a second press.
function eraser(text, label, erase) {
  const reset = ({ target }) => Object.assign(target, { textContent: text, className: "" });
  const press = ({ target }) =>
    target.className ? erase() : Object.assign(target, { textContent: "Erase for good?", className: "armed" });
  return button(text, press, { onblur: reset, "aria-label": label });
}

// Entities at the far end of a relation are drawn hollow.
function connected(picture) {
  const nodes = new Map(picture.nodes.map((node) => [node.name, { ...node }]));
  const links = [];
  for (const { from, to, relationType } of picture.relations) {
    for (const name of [from, to]) if (!nodes.has(name) && nodes.size < MOST_NODES) nodes.set(name, { name });
    const [start, end] = [nodes.get(from), nodes.get(to)];
    if (start && end && start !== end) links.push({ start, end, relationType });
  }
  return { nodes: [...nodes.values()], links };
}

function drawLink({ start, end, relationType }, near, labelled) {
  const angle = (Math.atan2(end.y - start.y, end.x - start.x) * 180) / Math.PI;
  const tip = `translate(${end.x} ${end.y}) rotate(${angle}) translate(${-radiusOf(end) - 2})`;
  const middle = { x: 0.55 * start.x + 0.45 * end.x, y: 0.55 * start.y + 0.45 * end.y };
  return make(
    "g",
    { class: near ? "link near" : "link" },
    make("line", { x1: start.x, y1: start.y, x2: end.x, y2: end.y }),
    make("path", { d: "M0 0L-8 3.5V-3.5Z", transform: tip }),
    labelled && make("text", middle, shortened(relationType, 20)),
  );
}

function drawGraph(picture, width, selected, select) {
  const { nodes, links } = connected(picture);
  layOut(nodes, links, width, HEIGHT);
  const labelOf = (name) => (nodes.length > CROWD ? shortened(name.replace(/^\w+:(?=.)/, ""), 14) : shortened(name, 24));
  const drawNode = (node) =>
    make(
      "g",
      {
        class: `node ${node.facts === undefined ? "hollow" : ""}`,
        transform: `translate(${node.x} ${node.y})`,
        role: "button",
        tabindex: 0,
        "aria-label": node.name,
        "aria-pressed": node.name === selected,
        onclick: () => select(node.name),
        onkeydown: (event) => {
          if (event.key !== "Enter" && event.key !== " ") return;
          event.preventDefault();
          event.stopPropagation();
          select(node.name);
        },
      },
      make("title", {}, node.name),
      make("circle", { r: radiusOf(node) }),
      make("text", { y: radiusOf(node) + 14 }, labelOf(node.name)),
    );
  const near = links.filter(({ start, end }) => start.name === selected || end.name === selected);
  const labelled = [links, near].find((some) => some.length <= MOST_LABELLED_LINKS) ?? [];
  const drawnLinks = links.map((link) => drawLink(link, near.includes(link), labelled.includes(link)));
  return make("svg", { viewBox: `0 0 ${width} ${HEIGHT}` }, ...drawnLinks, ...nodes.map(drawNode));
}

function factEditor(entity, old, change) {
  const field = make("textarea", { rows: old ? 3 : 1, "aria-label": old ? "Corrected fact" : "New fact" }, old);
  field.placeholder = "Add a fact";
  const save = () => field.value.trim() && change({ entity, old, new: field.value.trim() });
  return make("li", {}, field, button(old ? "Save" : "Add", save));
}

function drawDetails(name, { entities: [entity], relations }, change) {
  const factRow = (fact) => {
    const edit = () => {
      const editor = factEditor(name, fact, change);
      row.replaceWith(editor);
      editor.firstChild.focus();
    };
    const row = make(
      "li",
      {},
      make("span", {}, fact),
      button("Edit", edit, { "aria-label": `Edit ${fact}` }),
      eraser("×", `Delete ${fact}`, () => change({ entity: name, old: fact, new: "" })),
    );
    return row;
  };
  const relationRow = (relation) => {
    const text = `${relation.from} → ${relation.relationType} → ${relation.to}`;
    return make("li", {}, make("span", {}, text), eraser("×", `Delete ${text}`, () => change({ unlink: relation })));
  };
  const heading = make("div", {}, make("strong", {}, name), make("small", {}, entity?.entityType ?? "only named in relations"));
  return [
    make("header", {}, heading, eraser("Delete", `Delete ${name}`, () => change({ forget: name }))),
    entity && make("ul", {}, ...entity.observations.map(factRow), factEditor(name, "", change)),
    relations.length > 0 && make("ul", { class: "relations" }, ...relations.map(relationRow)),
  ].filter(Boolean);
}

function countOf({ nodes, total }, query) {
  const all = `${total.toLocaleString("en")} ${total === 1 ? "entity" : "entities"}`;
  return nodes.length < total ? `The ${query ? "best" : "newest"} ${nodes.length} of ${all}` : all;
}

function followTheme(root) {
  const apply = () => {
    const { jpThemeLight, vscodeThemeKind } = document.body.dataset;
    if (jpThemeLight) root.dataset.theme = jpThemeLight === "true" ? "light" : "dark";
    else if (vscodeThemeKind) root.dataset.theme = vscodeThemeKind.includes("light") ? "light" : "dark";
  };
  const observer = new MutationObserver(apply);
  observer.observe(document.body, { attributes: true });
  apply();
  return observer;
}

function render({ model, el }) {
  let [selected, awaited, typing] = [null, null, 0];
  const ask = (change) => {
    awaited = Math.random().toString(36);
    model.send({ id: awaited, query: search.value, selected, change });
  };
  const select = (name) => {
    selected = name;
    ask();
  };
  const search = make("input", { type: "search", placeholder: "Search memory", "aria-label": "Search memory" });
  search.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(ask, 150);
  };
  const count = make("small", { role: "status" }, "Waiting for the kernel…");
  const problem = make("p", { class: "problem", role: "alert" });
  const [canvas, details] = [make("div", { class: "canvas" }), make("aside")];
  const bar = make("header", {}, search, count, button("Refresh", () => ask()));
  const root = make("div", { class: "ligui-memory", "data-lm-suppress-shortcuts": true }, bar, problem);
  root.append(make("div", { class: "panes" }, canvas, details));
  el.append(root);

  const show = (answer) => {
    if (answer.id !== awaited) return;
    problem.textContent = answer.error ?? answer.warning ?? "";
    if (answer.error) return;
    const hint = (text) => make("p", { class: "hint" }, text);
    const hadFocus = canvas.matches(":focus-within");
    count.textContent = countOf(answer, search.value);
    canvas.replaceChildren(
      answer.nodes.length
        ? drawGraph(answer, Math.max(canvas.clientWidth, LEAST_WIDTH), selected, select)
        : hint(search.value ? "Nothing matches." : "Nothing is remembered yet. Tell an agent: “Remember that…”"),
    );
    if (hadFocus) canvas.querySelector("[aria-pressed=true]")?.focus();
    const isThere = answer.opened && answer.opened.entities.length + answer.opened.relations.length > 0;
    details.replaceChildren(
      ...(isThere ? drawDetails(selected, answer.opened, ask) : [hint("Choose an entity to read or correct it.")]),
    );
  };
  model.on("msg:custom", show);
  const themeObserver = followTheme(root);
  ask();
  return () => {
    model.off("msg:custom", show);
    themeObserver.disconnect();
    clearTimeout(typing);
  };
}

export default { render };
