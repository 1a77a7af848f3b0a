// What every ligui widget sits in: the host's colour scheme, and the line to the kernel.
import { every, h } from "./dom.js";

const HELLO_AGAIN = 2000;

function hostIsDark(host) {
  const jupyter = document.body.dataset.jpThemeLight;
  if (jupyter) return jupyter === "false";
  const [red, green, blue] = getComputedStyle(host).color.match(/[\d.]+/g) ?? [0, 0, 0];
  return 0.3 * red + 0.6 * green + 0.1 * blue > 128;
}

export function frame(host, label, signal) {
  // The notebook must not take keys that are typed here for its own shortcuts.
  const root = h("section", { class: "ligui-widget", "aria-label": label, "data-lm-suppress-shortcuts": "true" });
  root.addEventListener("keydown", (event) => event.stopPropagation());
  const followHost = () => {
    root.dataset.theme = hostIsDark(host) ? "dark" : "light";
  };
  const observer = new MutationObserver(followHost);
  for (const node of [document.documentElement, document.body]) observer.observe(node, { attributes: true });
  signal.addEventListener("abort", () => observer.disconnect());
  host.append(root);
  followHost();
  requestAnimationFrame(followHost);
  return root;
}

// Only `model.send` is heard while a cell runs; a changed trait would wait for the cell to end.
export function connect(model, signal, handlers) {
  const send = (type, content = {}) => model.send({ type, ...content });
  let heard = false;
  const receive = (message, buffers) => {
    heard = true;
    handlers[message.type]?.(message, buffers?.[0]);
  };
  const greet = () => heard || send("hello", { page: String(performance.timeOrigin) });
  model.on("msg:custom", receive);
  signal.addEventListener("abort", () => model.off("msg:custom", receive));
  every(HELLO_AGAIN, signal, greet);
  greet();
  return send;
}

export async function decode(message, bytes) {
  return { ...message, bitmap: await createImageBitmap(new Blob([bytes], { type: message.media })) };
}

export function paint(canvas, { bitmap }) {
  if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  }
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
}

// A tab in the background asks for no more pictures until it is back.
export function acknowledge(send, { feed }) {
  if (document.hidden) document.addEventListener("visibilitychange", () => send("seen", { feed }), { once: true });
  else send("seen", { feed });
}
