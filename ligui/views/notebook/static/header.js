import { button, h, seal, write } from "./dom.js";

const ENDINGS = {
  done: ["Done", "good"],
  failed: ["Failed", "bad"],
  stopped: ["Stopped", "quiet"],
  needs_approval: ["Needs approval", "waiting"],
  needs_input: ["Needs an answer", "waiting"],
  stuck: ["Stuck", "bad"],
  unverified: ["Unverified", "waiting"],
  max_steps: ["Step limit", "bad"],
  max_cost: ["Cost limit", "bad"],
  max_time: ["Time limit", "bad"],
};

function standing(state) {
  if (state.mode === "watch") {
    if (!state.live) return ["Ended", "quiet"];
    return state.recording ? ["Recording", "busy"] : ["Live", "good"];
  }
  if (state.status !== "running") return ENDINGS[state.status] ?? [state.status, "quiet"];
  if (!state.live) return ["Unfinished", "quiet"];
  if (state.paused) return ["Paused", "waiting"];
  return state.request ? ["Waiting for you", "waiting"] : ["Running", "busy"];
}

export function header(send) {
  const running = (state) => state.mode === "run" && state.live;
  const offers = [
    ["Take over", "take_over", (state) => running(state) && !state.paused && state.canTakeOver],
    ["Pause", "pause", (state) => running(state) && !state.paused],
    ["Resume", "resume", (state) => running(state) && state.paused, "primary"],
    ["Stop", "stop", running, "danger"],
    ["Finish recording", "finish", (state) => state.mode === "watch" && state.recording, "primary"],
    ["Close", "close", (state) => state.mode === "past" || (state.mode === "watch" && state.live)],
  ].map(([label, command, offered, ...kinds]) => ({ offered, node: button(label, () => send(command), ...kinds) }));
  const task = h(".task");
  const status = h("span.status", { role: "status" });
  const buttons = offers.map((offer) => offer.node);

  return {
    node: h("header.header", {}, h(".heading", {}, seal(), task), status, h(".buttons", {}, buttons)),
    update(state) {
      const [label, tone] = standing(state);
      write(task, state.task);
      task.title = state.task;
      write(status, label);
      status.dataset.tone = tone;
      for (const { node, offered } of offers) node.hidden = !offered(state);
    },
  };
}
