// The host half. It only carries dsh's events to Python, which decides everything.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Bridge } from "./bridge.js";

const FOLDER = fileURLToPath(new URL(".", import.meta.url));
// After any other tool of dsh's, the conversation may hold a stranger's words.
const READS_NOTHING = new Set(["skill", "todo_write"]);
// dsh's cookie is SameSite=Strict, so a window that starts from a private file signs in by way of this page.
const ENTRANCE = '<!doctype html><script>location.replace("/?" + location.hash.slice(1))</script>';

export const inject = ["tools", "systemPrompt", "llm", "attachments", "approval", "sandboxPolicy"];

export async function apply(ctx) {
  const manifest = JSON.parse(new TextDecoder().decode(readFileSync(join(FOLDER, "ligui.json"))));
  const bridge = new Bridge(FOLDER, manifest.python);
  const positions = new WeakMap();
  ctx.effect(() => () => bridge.close());

  // Without Python the exported tools still stand, and each says what is missing.
  const { tools, guarded } = await bridge.request("describe").catch((error) => {
    console.error(error.message);
    return manifest;
  });
  const ours = new Set(tools.map((tool) => tool.name));

  async function modelOf({ provider, model }) {
    const info = await ctx.llm.resolveModelInfo(provider, model);
    return { provider, model, sees: Boolean(info.inputModalities?.includes("image")) };
  }

  async function call({ agent, name, arguments: args, callId, signal }) {
    const { session } = agent;
    const params = {
      position: positions.get(session),
      mode: ctx.sandboxPolicy.resolve({ session }).mode,
      model: await modelOf(session.requestHeader()?.config ?? agent.options),
      name,
      arguments: args,
    };
    const ask = async (reason, withdrawn) =>
      ctx.approval.effectivePolicy(session) === "never"
        ? "unavailable"
        : ctx.approval.request({ agent, toolName: name, callId, reason, signal: withdrawn });
    const reply = await bridge.request("call", params, { signal, ask });
    if (reply.stop) agent.cancel({ kind: "user" });
    return reply;
  }

  async function execute(_args, exec) {
    const { ok, text, image } = await call(exec);
    if (!ok) throw new Error(text);
    const images = image ? [{ data: Buffer.from(image.data, "base64"), mediaType: image.mediaType }] : [];
    const attachments = image ? await ctx.attachments.saveImages(images) : [];
    return [{ type: "text", text }, ...attachments.map((attachment) => ({ type: "image", attachment }))];
  }

  const output = { schema: { type: "array", items: {} }, render: (_args, blocks) => blocks };
  for (const tool of tools) ctx.tools.register({ ...tool, output, execute });

  ctx.on("tools/pre-execute", async (exec, next) => {
    const verdict = await next();
    const position = exec.agent && positions.get(exec.agent.session);
    if (!position || ours.has(exec.name) || READS_NOTHING.has(exec.name)) return verdict;
    position.readOutside = true;
    if (verdict.kind === "deny" || !guarded.includes(exec.name)) return verdict;
    return call(exec).then(
      ({ ok, text }) => (ok ? verdict : { kind: "deny", reason: text }),
      (error) => ({ kind: "ask", reason: `${exec.name} ${JSON.stringify(exec.arguments)}\n\n${error.message}` }),
    );
  });

  // dsh's own tools can come upon a key or a secret too, in a file or in the environment.
  ctx.on("tools/post-execute", async (exec, result, next) => {
    const verdict = await next();
    if (ours.has(exec.name) || verdict.kind !== "accept" || "value" in verdict) return verdict;
    const content = verdict.content ?? result.content;
    const texts = content.map((block) => block.text ?? "");
    const clean = await bridge.request("redact", texts).catch(() => texts);
    if (clean.every((text, n) => text === texts[n])) return verdict;
    return { ...verdict, content: content.map((block, n) => (block.text ? { ...block, text: clean[n] } : block)) };
  });

  // The web UI's presets replace a persona that is only configured.
  async function withPersona(_draft, _context, next) {
    const prompt = await next();
    const text = await modelOf(prompt.variables)
      .then((model) => bridge.request("persona", model))
      .catch(() => manifest.persona);
    const replaced = (section) =>
      section.name === "deployment:persona-prefix" ? { ...section, text, interpolate: false } : section;
    return { ...prompt, sections: prompt.sections.map(replaced) };
  }
  ctx.on("system-prompt/assemble", withPersona, { prepend: true });

  ctx.on("agent/pre-step", async ({ agent: { session }, messages, turn, step, signal }, next) => {
    const content = messages.flatMap((message) => message.content);
    const hasUnseenPast = turn > 1 || Boolean(session.header.parentSession);
    const hasAttachment = content.some((block) => block.type !== "text");
    const readOutside = (positions.get(session)?.readOutside ?? hasUnseenPast) || hasAttachment;
    const position = { session: session.header.id, turn, step, readOutside };
    positions.set(session, position);

    const decision = await next();
    if (step > 1 || decision.kind === "reject" || !content.length) return decision;
    const task = content.map((block) => block.text ?? "").join("\n");
    const text = await bridge.request("brief", { position, task }, { signal }).catch(() => "");
    const note = { id: randomUUID(), role: "user", content: [{ type: "text", text }], source: { kind: "ligui" } };
    return text ? { ...decision, messages: [...decision.messages, note] } : decision;
  });

  ctx.on("session/event", (session, event) => {
    if (event.type === "turn/end" && positions.has(session)) bridge.tell("end", positions.get(session));
  });

  ctx.inject(["webServer"], (web) => {
    const handler = (_request, response) => response.writeHead(200, { "content-type": "text/html" }).end(ENTRANCE);
    web.effect(() => web.webServer.register({ kind: "exact", path: "/ligui/enter", handler }));
    web.effect(() => web.webServer.tapIndex((page) => page.replace(/<title>[^<]*/, `<title>${manifest.title}`)));
  });

  ctx.provide("ligui", { skills: join(FOLDER, "skills") });
}
