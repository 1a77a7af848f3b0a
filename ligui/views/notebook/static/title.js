// No agent may operate a window with this mark in its title. Jupyter rewrites titles, so it is put back each time.

function holders() {
  globalThis.liguiTitleHolders ??= new Map();
  return globalThis.liguiTitleHolders;
}

export function holdTitle(holder, mark) {
  if (holders().has(holder)) return;
  const keep = () => {
    if (!document.title.includes(mark)) document.title = `${mark} ${document.title}`;
  };
  const observer = new MutationObserver(keep);
  observer.observe(document.head, { childList: true, characterData: true, subtree: true });
  holders().set(holder, observer);
  keep();
}

export function releaseTitle(holder, mark) {
  holders().get(holder)?.disconnect();
  if (holders().delete(holder) && holders().size === 0) document.title = document.title.replace(mark, "").trim();
}
