// A slider over the steps that have a picture. While the view is live, its last stop is the present.
import { button, h, write } from "./dom.js";

export function timeline(pick) {
  const steps = new Map();
  const slider = h("input.slider", { type: "range", min: 0, step: 1, "aria-label": "Timeline" });
  const label = h("span.moment");
  const back = button("Back to live", () => pick(null), "plain");
  const node = h(".timeline", {}, slider, label, back);
  slider.addEventListener("input", () => pick([...steps.keys()][slider.value] ?? null, true));

  return {
    node,
    last: () => [...steps.keys()].at(-1) ?? null,
    add(entries, reset) {
      if (reset) steps.clear();
      for (const entry of entries) if (entry.picture) steps.set(entry.id, entry);
    },
    update(live, picked) {
      const step = steps.get(picked);
      const end = steps.size - (live ? 0 : 1);
      node.hidden = steps.size === 0;
      slider.max = end;
      slider.value = step ? [...steps.keys()].indexOf(picked) : end;
      slider.style.setProperty("--reached", `${end ? (100 * slider.value) / end : 100}%`);
      slider.setAttribute("aria-valuetext", step ? `Step ${step.number}: ${step.summary}` : "Now");
      write(label, step ? `Step ${step.number}` : "Now");
      back.hidden = !(live && step);
    },
  };
}
