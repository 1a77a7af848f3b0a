import { diffCard } from "./diff.js";
import { h } from "./dom.js";

const NEAR_END = 40;
const OUTCOMES = {
  failed: "failed",
  rejected: "rejected",
  denied: "denied by the policy",
  timeout: "approval timed out",
  needs_approval: "needs approval",
  halted: "halted",
  skipped: "skipped",
};

function prose(html) {
  const node = h(".prose");
  node.innerHTML = html; // Made by the kernel from Markdown, with raw HTML and pictures turned off.
  for (const link of node.querySelectorAll("a")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
  }
  return node;
}

function reply({ html, thinking, streaming }) {
  return [
    thinking && h("details.thinking", {}, h("summary", {}, "Thinking"), h(".thought", {}, thinking)),
    html && prose(html),
    streaming && !html && h(".pulse", { role: "img", "aria-label": "The model is working" }, h("i"), h("i"), h("i")),
  ];
}

function step(entry, pick) {
  const tag = OUTCOMES[entry.outcome] ?? (entry.byHand && "you");
  const facts = [
    entry.place,
    entry.approvedBy && `approved by ${entry.approvedBy}`,
    entry.outcome !== "running" && `${entry.seconds.toFixed(2)} s`,
  ];
  const details = h(
    "details.step",
    { "data-outcome": entry.outcome },
    h(
      "summary",
      { onclick: () => entry.picture && pick(details.open ? null : entry.id) },
      h("span.number", {}, String(entry.number)),
      h("span.deed", {}, entry.summary),
      tag && h("span.tag", {}, tag),
    ),
    h(".facts", {}, facts.filter(Boolean).join(" · ")),
    entry.text && h("pre.output", { tabindex: 0 }, entry.text),
  );
  return [details, entry.diff && diffCard(entry.diff)];
}

const KINDS = {
  reply,
  step,
  steer: ({ text }) => [h(".said", {}, text)],
  notice: ({ text }) => [h(".notice", {}, text)],
};

export function transcript(pick) {
  const node = h(".transcript", { role: "log", "aria-label": "What the run has done", tabindex: 0 });
  const drawn = new Map();
  let follows = true;
  const follow = () => follows && node.scrollTo({ top: node.scrollHeight });
  node.addEventListener("scroll", () => {
    follows = node.scrollHeight - node.scrollTop - node.clientHeight < NEAR_END;
  });
  new ResizeObserver(follow).observe(node);

  function put(entry) {
    if (!drawn.has(entry.id)) drawn.set(entry.id, node.appendChild(h(".entry")));
    const holder = drawn.get(entry.id);
    const wasOpen = holder.querySelector("details")?.open;
    holder.replaceChildren(...KINDS[entry.kind](entry, pick).filter(Boolean));
    if (wasOpen) holder.querySelector("details")?.setAttribute("open", "");
  }

  return {
    node,
    update(entries, reset) {
      if (reset) {
        drawn.clear();
        node.replaceChildren();
      }
      entries.forEach(put);
      if (entries.length > 0) follow();
    },
    point(id, reveal) {
      for (const [key, holder] of drawn) holder.classList.toggle("lg-picked", key === id);
      if (reveal && id) node.scrollTo({ top: drawn.get(id).offsetTop - node.clientHeight / 3 });
    },
  };
}
