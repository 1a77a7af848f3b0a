// Turns clicks and keys on the picture into gestures. It listens to its own element only, so nothing that is
// typed elsewhere is ever seen. That element is a text area, because input methods need one.
import { h } from "./dom.js";

const BUTTONS = ["left", "middle", "right"];
const MODIFIERS = { ctrlKey: "ctrl", altKey: "alt", shiftKey: "shift", metaKey: "meta" };
const NO_KEY = new Set(["Control", "Alt", "AltGraph", "Shift", "Meta", "CapsLock", "Dead", "Process", "Unidentified"]);
const ON_MAC = navigator.platform.startsWith("Mac"); // There, Option types characters.
const GATHER = 250;
const DRAG = 5;
const NOTCH = 100;

function chord(event) {
  if (event.isComposing || NO_KEY.has(event.key)) return null;
  const commands = (event.ctrlKey || event.metaKey || (event.altKey && !ON_MAC)) && !event.getModifierState("AltGraph");
  const writes = [...event.key].length === 1;
  const pastes = (event.ctrlKey || event.metaKey) && event.key === "v";
  if (pastes || (writes && !commands)) return null;
  const held = Object.keys(MODIFIERS).filter((name) => event[name]);
  return [...held.map((name) => MODIFIERS[name]), event.key === " " ? "Space" : event.key].join("+");
}

export function gesturePad(toScreen, send) {
  const pad = h("textarea.pad", { "aria-label": "Take over the screen", autocomplete: "off", spellcheck: "false" });
  let pressed = null;
  let gathering = null; // A click that may become a double click, or a scroll that may go on.
  let timer;

  function flush() {
    clearTimeout(timer);
    if (gathering) send(gathering);
    gathering = null;
  }
  function gather(gesture, continues) {
    if (!continues) flush();
    clearTimeout(timer);
    gathering = gesture;
    timer = setTimeout(flush, GATHER);
  }
  function sendNow(gesture) {
    flush();
    send(gesture);
  }
  function sendText(event) {
    if (event.isComposing || !pad.value) return;
    sendNow({ kind: "type", text: pad.value });
    pad.value = "";
  }

  pad.addEventListener("pointerdown", (event) => {
    pad.setPointerCapture(event.pointerId);
    pressed = event;
  });
  pad.addEventListener("pointerup", (event) => {
    if (!pressed) return;
    const [point, end, button] = [toScreen(pressed), toScreen(event), BUTTONS[pressed.button]];
    const dragged = Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > DRAG;
    pressed = null;
    if (!button) return;
    if (dragged) return sendNow({ kind: "drag", point, end, button });
    const near = gathering && Math.hypot(gathering.point[0] - point[0], gathering.point[1] - point[1]) <= DRAG;
    const again = near && gathering.button === button && gathering.count < 3;
    gather({ kind: "click", point, button, count: again ? gathering.count + 1 : 1 }, again);
  });
  pad.addEventListener("wheel", (event) => {
    if (!(pad.matches(":focus") && event.deltaY)) return; // Until it is clicked, the wheel scrolls the notebook.
    event.preventDefault();
    const continues = gathering?.kind === "scroll" && gathering.rolled * event.deltaY > 0;
    const rolled = event.deltaY + (continues ? gathering.rolled : 0);
    const notches = -Math.sign(rolled) * Math.max(1, Math.round(Math.abs(rolled) / NOTCH));
    gather({ kind: "scroll", point: toScreen(event), notches, rolled }, continues);
  });
  pad.addEventListener("keydown", (event) => {
    const text = chord(event);
    if (!text) return;
    event.preventDefault();
    if (text === "shift+Escape") pad.blur();
    else sendNow({ kind: "key", text });
  });
  pad.addEventListener("input", sendText);
  pad.addEventListener("compositionend", sendText);
  pad.addEventListener("blur", flush);
  pad.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    event.stopPropagation();
  });
  return pad;
}
