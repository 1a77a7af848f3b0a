// The picture: live, or held still on a proposed action or a past step, with the target marked.
import { button, h, write } from "./dom.js";
import { acknowledge, decode, paint } from "./frame.js";
import { gesturePad } from "./gestures.js";

const capital = (word) => word[0].toUpperCase() + word.slice(1);
const clamp = (share) => Math.min(Math.max(share, 0), 0.9999);

function placeMark(node, { bitmap, mark }) {
  node.hidden = !mark;
  if (!mark) return;
  const [left, top, right, bottom] = mark.map((edge, i) => 100 * clamp(edge / (i % 2 ? bitmap.height : bitmap.width)));
  node.style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
}

function handsBar() {
  const secret = h("input", { type: "checkbox" });
  const hint = h("span.hint", { "aria-live": "polite" });
  const node = h(".hands", {}, hint, h("label", {}, secret, "Type a secret"));
  return {
    node,
    isSecret: () => secret.checked,
    update({ problem, unsent }) {
      const ending = unsent.startsWith("•") ? "  (Enter, Tab or a click sends it)" : "";
      write(hint, problem || (unsent ? unsent + ending : "Click and type on the picture. Shift+Esc leaves it."));
      hint.dataset.kind = problem ? "problem" : unsent ? "typing" : "";
    },
  };
}

export function screen(send, toggleSize) {
  const canvas = h("canvas", { role: "img", "aria-label": "Screen" });
  const mark = h(".mark", { hidden: true });
  const caption = h("span.caption");
  const tabs = h(".tabs");
  const hands = handsBar();
  const pad = gesturePad(toScreen, (gesture) => send("gesture", { gesture, secret: hands.isSecret() }));
  const picture = h(".picture", {}, canvas, mark, pad);
  const size = button("Enlarge", () => write(size, toggleSize() ? "Shrink" : "Enlarge"), "plain", "size");
  const node = h(".screen", { hidden: true }, h(".bar", {}, caption, tabs, size), h(".well", {}, picture), hands.node);
  let live = null;
  let still = null;
  let wanted = null;
  let surfaces = "";

  function toScreen({ clientX, clientY }) {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const inPicture = [clamp((clientX - left) / width) * canvas.width, clamp((clientY - top) / height) * canvas.height];
    return inPicture.map((position, axis) => live.origin[axis] + Math.floor(position * live.scale));
  }

  function draw() {
    const shot = wanted ? still : live;
    if (!shot || (wanted && shot.key !== wanted)) return;
    node.hidden = false;
    paint(canvas, shot);
    picture.style.setProperty("--shape", shot.bitmap.width / shot.bitmap.height);
    placeMark(mark, shot);
  }

  function showTabs(state) {
    if (surfaces === String([state.surface, state.surfaces])) return;
    surfaces = String([state.surface, state.surfaces]);
    const made = (state.surfaces.length > 1 ? state.surfaces : []).map((name) => {
      const tab = button(capital(name), () => send("surface", { name }), "plain");
      tab.setAttribute("aria-pressed", name === state.surface);
      return tab;
    });
    tabs.replaceChildren(...made);
  }

  return {
    node,
    async frame(message, bytes) {
      const fresh = await decode(message, bytes);
      live?.bitmap.close();
      live = fresh;
      if (!wanted) draw();
      acknowledge(send, message);
    },
    async picture(message, bytes) {
      const fresh = await decode(message, bytes);
      if (fresh.key !== wanted) return fresh.bitmap.close();
      still?.bitmap.close();
      still = fresh;
      draw();
    },
    update(state, picked) {
      const proposed = state.request?.picture && !state.handsOn ? state.request.id : null;
      const key = picked ?? proposed;
      if (key !== wanted) {
        wanted = key;
        mark.hidden = true;
        if (key) send("picture", { key });
        else draw();
      }
      const showing = picked ? "Earlier" : proposed ? "Proposed action" : `Live ${state.surface ?? ""}`;
      write(caption, state.live ? showing : "Recorded");
      caption.dataset.live = state.live && !key;
      pad.hidden = hands.node.hidden = !(state.handsOn && state.canTakeOver && !key);
      hands.update(state);
      showTabs(state);
    },
  };
}
