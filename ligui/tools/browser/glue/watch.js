// Notes what a page does after an input. Runs before the page's own scripts, so it keeps the real built-ins.
const now = Date.now;
const { setTimeout: later, clearTimeout: cancel, requestAnimationFrame: nextFrame } = window;
const listen = EventTarget.prototype.addEventListener;
const PRESSES = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "contextmenu"];
const INPUTS = [...PRESSES, "mousemove", "keydown", "keyup", "wheel", "input", "change"];
const CAUSED_WITHIN = 50,
  LONGEST_TIMER = 600,
  RESTLESS_WITHIN = 120; // Milliseconds.
const TINTS = /color|shadow|background|outline|fill|stroke/;

const pressable = new WeakMap(); // For each node, the kinds of press that it listens for.
const timers = new Set();
const changes = new WeakMap(); // For each node, when its present streak of changes began and last went on.
let lastInput = 0,
  lastChange = 0,
  lastDownload = 0,
  watchedRoot;

EventTarget.prototype.addEventListener = new Proxy(listen, {
  apply(add, target, parameters) {
    if (target && PRESSES.includes(parameters[0]))
      pressable.set(target, (pressable.get(target) ?? new Set()).add(parameters[0]));
    return Reflect.apply(add, target, parameters);
  },
});

// A short timer set by an input's handler is part of its effect, as in a search box that waits for a pause.
window.setTimeout = new Proxy(later, {
  apply(set, target, parameters) {
    const timer = Reflect.apply(set, target, parameters),
      delay = parameters[1] ?? 0;
    if (now() - lastInput < CAUSED_WITHIN && delay <= LONGEST_TIMER) {
      timers.add(timer);
      later(() => timers.delete(timer), delay);
    }
    return timer;
  },
});
window.clearTimeout = new Proxy(cancel, {
  apply: (clear, target, parameters) => (timers.delete(parameters[0]), Reflect.apply(clear, target, parameters)),
});

function noteChange({ target }) {
  const time = now(),
    streak = changes.get(target);
  const began = streak && time - streak.last < RESTLESS_WITHIN ? streak.began : time;
  changes.set(target, { began, last: time });
  // What was already moving well before the input, such as a ticker, is not its effect.
  if (began > lastInput - 4 * RESTLESS_WITHIN) lastChange = time;
}
const noteInput = () => (lastInput = now());
const noteDownload = (event) => event.downloadRequest !== null && (lastDownload = now());
const observer = new MutationObserver((records) => records.forEach(noteChange));
const observe = (root) =>
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });

function watch() {
  if (watchedRoot === document.documentElement) return; // document.open() drops every listener.
  watchedRoot = document.documentElement;
  observe(document);
  for (const type of INPUTS) listen.call(window, type, noteInput, { capture: true, passive: true });
  for (const type of ["scroll", "input"]) listen.call(window, type, noteChange, true);
  for (const type of [...PRESSES, "auxclick"]) listen.call(window, type, stopStrayPress, true);
  if (window.navigation) listen.call(window.navigation, "navigate", noteDownload);
}

// A sandboxed document runs no timers, and a hidden frame is never drawn.
const isStill = matchMedia("(scripting: none)").matches;
const pause = (time) => isStill || new Promise((done) => later(done, time));
const drawn = () => Promise.race([new Promise((done) => nextFrame(() => later(done))), pause(100)]);

const moves = (animation) =>
  animation.playState === "running" &&
  animation.effect?.getComputedTiming().endTime < 2 * LONGEST_TIMER &&
  !TINTS.test(animation.transitionProperty ?? "");

// A page that its script builds has loaded some time before it shows anything.
const isUnbuilt = (since) =>
  performance.timeOrigin >= since &&
  document.scripts.length > 0 &&
  !document.querySelector("canvas,img,svg,video,iframe,frame,input,textarea,select,button") &&
  !document.body?.innerText.trim();

async function effects(since, patience) {
  const deadline = now() + patience;
  if (!patience) await pause(0);
  while (!isStill && now() < deadline) {
    const before = lastChange;
    await drawn();
    if (lastChange !== before) await drawn(); // A scripted animation may skip a frame.
    if (lastChange === before && !timers.size && !isUnbuilt(since) && !document.getAnimations().some(moves)) break;
  }
  return { changed: lastChange >= since, download: lastDownload >= since };
}
