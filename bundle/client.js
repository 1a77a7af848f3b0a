// The browser half. The exporter fills in SKIN from ligui's theme; every token is a { light, dark } pair.
window.__ModuleLoader__.load({
  id: "ligui",
  factory(require) {
    const SKIN = {};
    const { createElement } = require("react");

    const STYLE = `
      [data-ligui-brand] { color: var(--dsw-alias-link); font-size: 22px; letter-spacing: 0.12em; line-height: 1; }
      [class*="_brandMark"] { display: none; }
      [class*="_railMark"] { display: none !important; }
      [class*="_railMark"] + svg { display: block !important; }
      /* An approval shows text and diffs exactly as they will be sent. */
      [data-approval-scroll] > :first-child { white-space: pre-wrap; overflow-wrap: anywhere; }`;
    const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
      <rect width="32" height="32" rx="6" fill="${SKIN.tokens["--dsw-alias-brand-primary"].dark}"/>
      <text x="16" y="24.5" font-size="24" font-weight="bold" text-anchor="middle" fill="white">鬼</text></svg>`;
    // Only the dialogs' short copy is renamed: dsh's notices about itself, and the conversation, stay as written.
    const COPY = '[role="dialog"] :is(h1, h2, p, button)';
    const SHORT = 80;

    function addToHead(tag, properties) {
      const element = document.head.appendChild(Object.assign(document.createElement(tag), properties));
      return () => element.remove();
    }

    function keep(root, mend) {
      const observer = new MutationObserver(mend);
      observer.observe(root, { childList: true, characterData: true, subtree: true });
      mend();
      return () => observer.disconnect();
    }

    // The title ends in an invisible mark, by which ligui's agents know to leave this window alone.
    function mendTitle() {
      if (document.title !== SKIN.title) document.title = SKIN.title;
    }

    function mendCopy() {
      const texts = [...document.querySelectorAll(COPY)].flatMap((element) => [...element.childNodes]);
      for (const text of texts.filter((node) => node.length < SHORT && node.data.includes("DeepSeek Harness"))) {
        text.data = text.data.replaceAll("DeepSeek Harness", SKIN.name);
      }
    }

    return {
      inject: ["theme", "slots"],
      apply(ctx) {
        for (const icon of document.querySelectorAll('link[rel="icon"]')) {
          icon.href = `data:image/svg+xml,${encodeURIComponent(ICON)}`;
        }
        ctx.effect(() => keep(document.head, mendTitle));
        ctx.effect(() => keep(document.body, mendCopy));
        ctx.effect(() => ctx.theme.overrideTokens("ligui", SKIN.tokens));
        ctx.effect(() => addToHead("style", { textContent: STYLE }));
        const fill = (name, view) => ctx.slots.inject(name, () => ctx.slots.register({ name }, view));
        fill("sidebar.brand.name", () => createElement("b", { "data-ligui-brand": "" }, SKIN.name));
        fill("sidebar.brand.mark", () => null);
        fill("conversation.hero.brand.mark", () => null);
      },
    };
  },
});
