// The card on which a person approves an action or answers a question.
import { diffCard } from "./diff.js";
import { button, field, h, write } from "./dom.js";

const RETRY_AFTER = 5000;

// A stray key or the second half of a double click must never approve. So a key counts only on a button
// that Tab has just led to, and each request gets new buttons.
function deliberate(label, action, ...kinds) {
  let tabbedTo = false;
  const node = button(label, (event) => (event.detail === 1 || (event.detail === 0 && tabbedTo)) && action(), ...kinds);
  node.addEventListener("keyup", (event) => {
    tabbedTo ||= event.key === "Tab";
  });
  node.addEventListener("blur", () => {
    tabbedTo = false;
  });
  return node;
}

function argumentsEditor(original) {
  const text = h("textarea.field.code", { "aria-label": "Arguments", spellcheck: "false" });
  text.defaultValue = JSON.stringify(original, null, 2);
  text.rows = Math.min(12, text.value.split("\n").length);
  const problem = h(".problem", { role: "alert" });
  return {
    node: h(".editor", { hidden: true }, text, problem),
    isChanged: () => text.value !== text.defaultValue,
    read() {
      try {
        const edited = JSON.parse(text.value);
        if (edited?.constructor === Object) return edited;
        write(problem, "The arguments must be a JSON object.");
      } catch (error) {
        write(problem, `This is not JSON: ${error.message}`);
      }
      return null;
    },
  };
}

function approval(request, reply) {
  const note = field("Note for the model (optional)");
  const editor = argumentsEditor(request.arguments);
  const decide = (verdict, more) => reply("decide", { verdict, note: note.value, ...more });
  const approve = () => {
    const edited = !editor.node.hidden && editor.isChanged() ? editor.read() : undefined;
    if (edited !== null) decide("approve", { arguments: edited });
  };
  const steps = request.upcoming.length + 1;
  const scope = [`Allow for this ${request.scopeKind} `, h("span.scope", {}, request.scope)];
  const wider = [
    steps > 1 && deliberate(`Approve these ${steps} steps`, () => decide("approve_all")),
    request.scope && deliberate(scope, () => decide("allow_scope")),
  ].filter(Boolean);
  if (request.scope) wider.at(-1).title = `Input to ${request.scope} will not ask again until this run ends.`;
  const edit = button(
    "Edit the arguments",
    () => {
      const editing = editor.node.hidden;
      editor.node.hidden = !editing;
      edit.setAttribute("aria-expanded", editing);
      for (const offer of wider) offer.disabled = editing;
    },
    "plain",
  );
  edit.setAttribute("aria-expanded", false);
  const upcoming = request.upcoming.map((summary) => h("li", {}, summary));

  return [
    h(".kicker", {}, h("span.effect", {}, request.effect), request.place && h("span.place", {}, request.place)),
    h(".summary", {}, request.summary),
    request.caution && h(".caution", {}, request.caution),
    request.diff && diffCard(request.diff),
    steps > 1 && h("ol.upcoming", { "aria-label": "The steps that follow" }, upcoming),
    editor.node,
    h(".row", {}, deliberate("Approve", approve, "primary"), wider, edit),
    h(
      ".row",
      {},
      button("Reject", () => decide("reject")),
      note,
    ),
  ];
}

function question(request, reply) {
  const answer = field("Your answer", { type: request.hidden ? "password" : "text" });
  const submit = (event) => {
    event.preventDefault();
    if (answer.value) reply("answer", { text: answer.value });
  };
  const choices = request.choices.map((text) => button(text, () => reply("answer", { text }), "choice"));
  return [
    h(".kicker", {}, h("span.effect", {}, "question")),
    h(".summary", {}, request.text),
    choices.length > 0 && h(".row", {}, choices),
    h("form.row", { onsubmit: submit }, answer, button("Answer", submit, "primary")),
  ];
}

function card(request, send) {
  const reply = (type, content) => {
    send(type, { id: request.id, ...content });
    node.getRootNode().activeElement?.blur();
    node.disabled = true;
    // If the card is still here by then, the connection lost the reply.
    setTimeout(() => node.removeAttribute("disabled"), RETRY_AFTER);
  };
  const [label, parts] = request.kind === "approval" ? ["Proposed action", approval] : ["Question", question];
  const node = h("fieldset.request", { "aria-label": label }, parts(request, reply));
  return node;
}

// Only for someone who is looking at the widget, and never from under their pointer.
function reveal(slot) {
  const { top, bottom } = slot.parentElement.getBoundingClientRect();
  if (top < innerHeight && bottom > 0 && !slot.parentElement.matches(":hover"))
    slot.scrollIntoView({ block: "nearest" });
}

export function requestSlot(send) {
  const node = h(".slot", { "aria-live": "polite" });
  let shown;
  return {
    node,
    update({ request }) {
      if (request?.id === shown) return;
      shown = request?.id;
      node.replaceChildren(...(request ? [card(request, send)] : []));
      if (request) reveal(node);
    },
  };
}
