// Where each person stands in the graph. The same people and links always give the same picture.

const NODE_HEIGHT = 30;
const NODE_GAP = 16;
const LINKED_GAP = 38; // enough of a line to click on
const ROUNDS = 40;
const NARROW = 500;

/** Give each node, which has a `width` and `neighbours`, an `x` and a `y`. Returns the size of the picture. */
function layOut(nodes, linkLength, room) {
  const clusters = [];
  const placed = new Set();
  for (const node of nodes) {
    if (placed.has(node)) continue;
    const cluster = [...distancesFrom(node, linkLength).keys()];
    for (const member of cluster) placed.add(member);
    relax(cluster, linkLength);
    fit(cluster, room);
    separate(cluster);
    clusters.push(cluster);
  }
  return pack(clusters, room);
}

/** Links of a person who knows many are longer, to make room for them all. */
function distancesFrom(origin, linkLength) {
  const distances = new Map([[origin, 0]]);
  for (const [node, distance] of distances) {
    for (const next of node.neighbours) {
      const crowd = Math.max(node.neighbours.size, next.neighbours.size);
      if (!distances.has(next)) distances.set(next, distance + Math.max(linkLength, 50 * Math.sqrt(crowd)));
    }
  }
  return distances;
}

/** Stress layout by stochastic gradient descent (Zheng, Pawar and Goodman 2018). */
function relax(cluster, linkLength) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  for (const node of cluster) Object.assign(node, { x: random() * linkLength, y: random() * linkLength });
  const pairs = cluster.flatMap((a, index) => {
    const distances = distancesFrom(a, linkLength);
    return cluster.slice(0, index).map((b) => ({ a, b, wanted: distances.get(b), order: random() }));
  });
  pairs.sort((one, other) => one.order - other.order);
  const first = pairs.reduce((most, pair) => Math.max(most, pair.wanted), 0) ** 2;
  const last = 0.02 * linkLength ** 2;
  for (let round = 0; round < ROUNDS; round++) {
    const rate = first * (last / first) ** (round / (ROUNDS - 1));
    for (const { a, b, wanted } of pairs) {
      const [dx, dy] = [a.x - b.x, a.y - b.y];
      const share = (Math.min(rate / wanted ** 2, 1) * (1 - wanted / (Math.hypot(dx, dy) || 1))) / 2;
      pushApart(a, b, -dx * share, -dy * share);
    }
  }
}

function pushApart(a, b, dx, dy) {
  a.x += dx;
  a.y += dy;
  b.x -= dx;
  b.y -= dy;
}

/** Lay the long axis across the page, or down it on a phone, and squeeze the cluster towards the room that it has. */
function fit(cluster, room) {
  const mean = (of) => cluster.reduce((sum, node) => sum + of(node), 0) / cluster.length;
  const [cx, cy] = [mean((node) => node.x), mean((node) => node.y)];
  const slant = mean(({ x, y }) => 2 * (x - cx) * (y - cy));
  const spread = mean(({ x, y }) => (x - cx) ** 2 - (y - cy) ** 2);
  const angle = Math.atan2(slant, spread) / 2 + (room < NARROW && cluster.length > 2 ? Math.PI / 2 : 0);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  for (const node of cluster) [node.x, node.y] = [node.x * cos + node.y * sin, node.y * cos - node.x * sin];
  const widest = Math.max(...cluster.map((node) => node.width));
  const squeeze = Math.min(Math.max((room - widest) / (bounds(cluster).width - widest), 0.55), 1.15);
  for (const node of cluster) [node.x, node.y] = [node.x * squeeze, node.y * 0.6];
}

function separate(cluster) {
  for (let round = 0, moved = true; moved && round < 10 * ROUNDS; round++) {
    moved = false;
    for (const [index, a] of cluster.entries()) {
      for (const b of cluster.slice(0, index)) {
        const gap = a.neighbours.has(b) ? LINKED_GAP : NODE_GAP;
        const across = (a.width + b.width) / 2 + gap - Math.abs(a.x - b.x);
        const down = NODE_HEIGHT + gap - Math.abs(a.y - b.y);
        if (across < 1 || down < 1) continue;
        if (across < down) pushApart(a, b, (a.x < b.x ? -across : across) / 2, 0);
        else pushApart(a, b, 0, (a.y < b.y ? -down : down) / 2);
        moved = true;
      }
    }
  }
}

/** Put the clusters in rows, the largest first. */
function pack(clusters, room) {
  const size = { width: 0, height: 0 };
  let [x, y] = [0, 0];
  for (const cluster of clusters.sort((a, b) => b.length - a.length)) {
    const { left, top, width, height } = bounds(cluster);
    if (x && x + width > room) [x, y] = [0, size.height];
    for (const node of cluster) [node.x, node.y] = [node.x + x - left, node.y + y - top];
    x += width;
    Object.assign(size, { width: Math.max(size.width, x), height: Math.max(size.height, y + height) });
  }
  return size;
}

function bounds(cluster) {
  const left = Math.min(...cluster.map((node) => node.x - node.width / 2)) - NODE_GAP;
  const right = Math.max(...cluster.map((node) => node.x + node.width / 2)) + NODE_GAP;
  const top = Math.min(...cluster.map((node) => node.y)) - NODE_HEIGHT;
  const bottom = Math.max(...cluster.map((node) => node.y)) + NODE_HEIGHT;
  return { left, top, width: right - left, height: bottom - top };
}
