// A batch: its progress, and a small live picture for each worker.
import { button, h, seal, write } from "./dom.js";
import { acknowledge, connect, decode, frame, paint } from "./frame.js";

function tile(name) {
  const canvas = h("canvas", { role: "img", "aria-label": `Screen of ${name}`, width: 16, height: 10 });
  const caption = h("span");
  return { canvas, caption, node: h("figure.tile", {}, canvas, h("figcaption", {}, h("b", {}, name), caption)) };
}

export function mount(model, host, signal) {
  const send = connect(model, signal, { state: update, frame: draw });
  const title = h(".task");
  const counts = h("span.counts", { role: "status" });
  const stop = button("Stop", () => send("stop"), "danger");
  const [good, bad] = [h("i.good"), h("i.bad")];
  const progress = h(".progress", { role: "progressbar", "aria-label": "Rows finished" }, good, bad);
  const warning = h(".warning");
  const grid = h(".grid");
  const tiles = new Map();
  const top = h("header.header", {}, h(".heading", {}, seal(), title), counts, stop);
  frame(host, "ligui batch", signal).append(top, progress, warning, grid);

  function tileOf(name) {
    if (!tiles.has(name)) grid.append(tiles.set(name, tile(name)).get(name).node);
    return tiles.get(name);
  }

  function update({ state }) {
    const { done, failed, total, note } = state;
    write(title, state.title);
    write(counts, [`${done} of ${total} rows`, failed && `${failed} failed`, note].filter(Boolean).join(" · "));
    write(warning, state.warning);
    stop.hidden = !(state.live && state.canStop);
    Object.assign(progress, { ariaValueNow: done, ariaValueMax: total });
    good.style.width = `${(100 * (done - failed)) / (total || 1)}%`;
    bad.style.width = `${(100 * failed) / (total || 1)}%`;
    for (const [name, caption] of Object.entries(state.workers)) write(tileOf(name).caption, caption);
  }

  async function draw(message, bytes) {
    const shot = await decode(message, bytes);
    paint(tileOf(message.feed).canvas, shot);
    shot.bitmap.close();
    acknowledge(send, message);
  }
}
