// A run, a watched surface or a finished run. It draws the state that the kernel sends.
import { h } from "./dom.js";
import { steerBox, usageLine } from "./footer.js";
import { connect, frame } from "./frame.js";
import { header } from "./header.js";
import { requestSlot } from "./request.js";
import { screen } from "./screen.js";
import { timeline } from "./timeline.js";
import { holdTitle, releaseTitle } from "./title.js";
import { transcript } from "./transcript.js";

const RECORDING_HINT = "What you do on the picture is recorded here, and can become a workflow.";

export function mount(model, host, signal) {
  const root = frame(host, "ligui", signal);
  const send = connect(model, signal, {
    state: update,
    frame: (message, bytes) => display.frame(message, bytes),
    picture: (message, bytes) => display.picture(message, bytes),
  });
  const display = screen(send, () => root.classList.toggle("lg-large"));
  const steps = timeline(pick);
  const log = transcript(pick);
  const parts = [header(send), steerBox(send), requestSlot(send), usageLine(signal)];
  const [top, steer, request, usage] = parts.map((part) => part.node);
  const talk = h(".talk", {}, log.node, steer);
  const body = h(".body", {}, h(".stage", {}, display.node, steps.node), talk);
  let state = null;
  let picked = null;

  function pick(id, reveal = false) {
    picked = id;
    log.point(id, reveal);
    showPicture();
  }

  function showPicture() {
    const shown = picked ?? (state.live ? null : steps.last());
    display.update(state, shown);
    steps.update(state.live, shown);
  }

  function update({ state: next, entries, reset }) {
    const needsTheScreen = next.request?.id !== state?.request?.id || next.handsOn !== state?.handsOn;
    if (!state) root.append(top, body, request, usage);
    state = next;
    // The title comes first: no button that approves is drawn in a window that an agent may operate.
    (state.live && !(state.mode === "watch" && state.canTakeOver) ? holdTitle : releaseTitle)(root, state.mark);
    for (const part of parts) part.update(state);
    // Room is made before the first step, or the picture would move under the person's hand.
    talk.hidden = state.mode === "watch" && !state.canTakeOver && !state.id;
    log.node.dataset.empty = state.mode === "watch" ? RECORDING_HINT : state.live ? "Starting…" : "No steps.";
    log.update(entries, reset);
    steps.add(entries, reset);
    if (reset || needsTheScreen) pick(null);
    else showPicture();
  }

  signal.addEventListener("abort", () => releaseTitle(root, state?.mark));
}
