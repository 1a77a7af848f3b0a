const CROWD = 12;

// Places nodes in a box: relations pull, and every pair pushes. The same graph always looks the same.
function layOut(nodes, links, width, height) {
  const ideal = Math.min(150, 0.8 * Math.sqrt((width * height) / nodes.length));
  nodes.forEach((node, i) => {
    const radius = 0.5 * ideal * Math.sqrt(i);
    Object.assign(node, { x: radius * Math.cos(i * 2.4), y: radius * Math.sin(i * 2.4) });
  });
  for (let heat = ideal / 2; heat > 0.2; heat *= 0.98) {
    for (const node of nodes) {
      Object.assign(node, { dx: -node.x * (height / width), dy: -node.y * (width / height) });
      for (const other of nodes) {
        const [x, y] = [node.x - other.x, node.y - other.y];
        const push = ideal ** 2 / (x * x + y * y + 1);
        node.dx += x * push;
        node.dy += y * push;
      }
    }
    for (const { start, end } of links) {
      const [x, y] = [end.x - start.x, end.y - start.y];
      const pull = Math.hypot(x, y) / ideal / 2;
      [start.dx, start.dy] = [start.dx + x * pull, start.dy + y * pull];
      [end.dx, end.dy] = [end.dx - x * pull, end.dy - y * pull];
    }
    for (const node of nodes) {
      const step = Math.min(1, heat / Math.hypot(node.dx, node.dy, 1e-6));
      node.x += node.dx * step;
      node.y += node.dy * step;
    }
  }
  fit(nodes, "x", width, 76);
  fit(nodes, "y", height, 36);
  if (nodes.length > CROWD) snapToCells(nodes, links, width, height);
}

// In a crowd each node takes a cell of its own, so that no label covers another. Hubs choose first.
function snapToCells(nodes, links, width, height) {
  const [columns, rows] = [Math.floor(width / 100 - 0.5), Math.floor(height / 50)];
  const cells = Array.from({ length: columns * rows }, (_, i) => {
    const [column, row] = [i % columns, Math.floor(i / columns)];
    return { x: ((column + 0.5 + (row % 2) / 2) * width) / (columns + 0.5), y: ((row + 0.4) * height) / rows };
  });
  const degree = (node) => links.filter(({ start, end }) => start === node || end === node).length;
  for (const node of [...nodes].sort((a, b) => degree(b) - degree(a))) {
    const distance = (cell) => Math.hypot(cell.x - node.x, cell.y - node.y);
    Object.assign(node, cells.sort((a, b) => distance(a) - distance(b)).shift());
  }
}

function fit(nodes, axis, size, margin) {
  const values = nodes.map((node) => node[axis]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const scale = Math.min(1.3, (size - 2 * margin) / (high - low || 1));
  for (const node of nodes) node[axis] = size / 2 + (node[axis] - (low + high) / 2) * scale;
}
