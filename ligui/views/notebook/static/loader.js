// A widget arrives as one module with no address, so it cannot import its neighbours by path.
// Their sources come in a trait, and each gets an address here.

function addressOf(name, sources, addresses) {
  if (!addresses.has(name)) {
    const linked = sources[name].replace(
      /from "\.\/([\w.-]+)"/g,
      (_, neighbour) => `from "${addressOf(neighbour, sources, addresses)}"`,
    );
    addresses.set(name, URL.createObjectURL(new Blob([linked], { type: "text/javascript" })));
  }
  return addresses.get(name);
}

async function render({ model, el }) {
  const addresses = new Map();
  const main = await import(addressOf(model.get("main"), model.get("modules"), addresses));
  for (const address of addresses.values()) URL.revokeObjectURL(address);
  const ending = new AbortController();
  main.mount(model, el, ending.signal);
  return () => ending.abort();
}

export default { render };
