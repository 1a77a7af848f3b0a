import { button, duration, every, field, h, write } from "./dom.js";

export function usageLine(signal) {
  const clock = h("span");
  const figures = h("span.figures");
  const model = h("span.model");
  const node = h("footer.usage", { "aria-label": "Time and usage" }, clock, figures, model);
  let startedAt = null;
  const tick = () => startedAt === null || write(clock, duration((performance.now() - startedAt) / 1000));
  every(1000, signal, tick);

  return {
    node,
    update(state) {
      node.hidden = !state.id;
      startedAt = state.live && state.recording ? performance.now() - state.seconds * 1000 : null;
      write(clock, duration(state.seconds));
      figures.replaceChildren(...state.figures.map((figure) => h("span", {}, figure)));
      write(model, state.model ?? `run ${state.id}`);
    },
  };
}

export function steerBox(send) {
  const text = field("Steer the model");
  const queued = h("ul.queued", { "aria-label": "Not yet read by the model" });
  const submit = (event) => {
    event.preventDefault();
    if (text.value.trim()) send("steer", { text: text.value });
    text.value = "";
  };
  const node = h(".steer", {}, queued, h("form.row", { onsubmit: submit }, text, button("Send", submit)));

  return {
    node,
    update(state) {
      node.hidden = !(state.live && state.model);
      queued.replaceChildren(...(state.queued ?? []).map((message) => h("li", {}, message)));
    },
  };
}
