// Draws the graph in #graph-data. A closed subject is one node, which gets the edges of all its memories.
"use strict";

(() => {
  const CELL = { width: 150, height: 70 };
  const canvas = document.getElementById("graph");
  const graph = JSON.parse(document.getElementById("graph-data").textContent);
  const subjectOf = new Map(graph.subjects.flatMap((subject) => subject.memories.map(({ id }) => [id, subject.id])));
  const opened = new Set(graph.starts_open ? graph.subjects.map(({ id }) => id) : []);
  const shownAs = (memoryId) => (opened.has(subjectOf.get(memoryId)) ? memoryId : subjectOf.get(memoryId));

  function elements() {
    const nodes = [];
    const edges = new Map();
    const join = (source, target, kind) => {
      const id = `${kind} ${[source, target].sort()}`;
      if (source !== target) edges.set(id, { data: { id, source, target }, classes: kind });
    };
    graph.subjects.forEach(({ id, name, memories }, index) => {
      const shade = index % 5;
      const size = opened.has(id) ? 22 : Math.min(44, 18 + 3 * Math.sqrt(memories.length));
      nodes.push({ data: { id, shade, size, label: `${name}\u200e (${memories.length})` }, classes: "subject" });
      for (const memory of opened.has(id) ? memories : []) {
        nodes.push({ data: { ...memory, shade, size: 13 }, classes: "memory" });
        join(id, memory.id, "holds");
      }
    });
    for (const [one, other] of graph.links) join(shownAs(one), shownAs(other), "link");
    for (const { memory_ids, ...mention } of graph.mentions) {
      nodes.push({ data: mention, classes: mention.kind });
      for (const memoryId of memory_ids) join(mention.id, shownAs(memoryId), "mentions");
    }
    return [...nodes, ...edges.values()];
  }

  // A canvas draws each line from left to right, so a right-to-left label is wrapped here and its lines are isolated.
  function inItsDirection(label) {
    const text = Object.assign(document.createElement("bdi"), { textContent: label });
    if (!text.matches(":dir(rtl)")) return label;
    return label.match(/.{1,18}(?:\s|$)|\S+/g).map((line) => `\u2067${line.trim()}\u2069`).join("\n");
  }

  function style() {
    const colour = (name) => getComputedStyle(canvas).getPropertyValue(`--${name}`).trim();
    const shade = (node) => colour(`chart-${node.data("shade") + 1}`);
    return Object.entries({
      node: {
        label: (node) => inItsDirection(node.data("label")),
        color: colour("ink"), "font-family": "Inter, sans-serif", "font-size": 12,
        "text-valign": "bottom", "text-margin-y": 4, "text-wrap": "wrap", "text-max-width": 140, "text-events": "yes",
        "text-outline-color": colour("surface"), "text-outline-width": 2, "min-zoomed-font-size": 5,
      },
      ".subject, .memory": { width: "data(size)", height: "data(size)", "background-color": shade },
      ".subject": { "font-weight": 600, "font-size": 13, "border-width": 8, "border-color": shade, "border-opacity": 0.25 },
      ".tag, .entity": { width: 12, height: 12, color: colour("muted"), "background-color": colour("edge") },
      ".tag": { shape: "round-rectangle" },
      ".entity": { shape: "diamond", width: 16, height: 16 },
      ".memory:selected": { "border-width": 3, "border-color": colour("ink") },
      edge: { width: 1, "line-color": colour("edge"), opacity: 0.55, events: "no" },
      // Curved, or a link would seem to end at any node that lies on its way.
      ".link": { width: 2, "line-color": colour("accent"), opacity: 0.9, "curve-style": "unbundled-bezier", "control-point-distances": 45 },
      ".mentions": { "line-style": "dashed", opacity: 0.45 },
    }).map(([selector, style]) => ({ selector, style }));
  }

  const view = cytoscape({ container: canvas, style: style(), minZoom: 0.15, maxZoom: 1.2, boxSelectionEnabled: false });

  // A force layout leaves labels overlapping or too small to read. Here each node takes the free cell of a honeycomb
  // that is nearest to where it belongs.
  function arrange() {
    const room = view.nodes().length * 1.5;
    const columns = Math.max(2, Math.floor(Math.sqrt((room * CELL.height * view.width()) / (CELL.width * view.height()))));
    const rows = Math.ceil(room / columns);
    const free = new Set(Array.from({ length: rows * columns }, (_, index) => {
      const row = Math.floor(index / columns);
      return { x: (index % columns) + (row % 2) / 2 - columns / 2 + 0.25, y: row - rows / 2 + 0.5 };
    }));
    const cells = new Map();
    const place = (id, wanted) => {
      const distance = ({ x, y }) => Math.hypot((x - wanted.x) * 1.4, y - wanted.y);
      const cell = [...free].reduce((best, other) => (distance(other) < distance(best) ? other : best));
      free.delete(cell);
      cells.set(id, cell);
      view.$id(id).position({ x: cell.x * CELL.width, y: cell.y * CELL.height });
    };
    const onRing = (subject, radius) => {
      const angle = (2 * Math.PI * graph.subjects.indexOf(subject)) / graph.subjects.length;
      return { x: (-radius * columns * Math.cos(angle)) / 2, y: (-radius * rows * Math.sin(angle)) / 2 };
    };
    const open = graph.subjects.filter(({ id }) => opened.has(id));
    for (const subject of open) place(subject.id, onRing(subject, open.length > 1 ? 0.6 : 0));
    for (const subject of open) subject.memories.forEach(({ id }) => place(id, cells.get(subject.id)));
    for (const subject of graph.subjects) if (!opened.has(subject.id)) place(subject.id, onRing(subject, 0.9));
    for (const { id, memory_ids } of graph.mentions) {
      const mean = (axis) => memory_ids.reduce((sum, each) => sum + cells.get(shownAs(each))[axis], 0) / memory_ids.length;
      place(id, { x: mean("x"), y: mean("y") });
    }
  }

  function draw() {
    view.elements().remove();
    view.add(elements());
    arrange();
    const focus = view.elements(graph.starts_open || !opened.size ? "node" : ".memory");
    view.fit(focus, 16);
  }

  view.on("tap", ".subject", ({ target }) => {
    const id = target.id();
    const wasOpen = opened.delete(id);
    // In a large graph one subject is open at a time, or no label could be read.
    if (!graph.starts_open) opened.clear();
    if (!wasOpen) opened.add(id);
    draw();
  });
  view.on("tap", ".memory", async ({ target }) => {
    await htmx.ajax("GET", target.data("card_url"), "#selected");
    document.getElementById("selected").scrollIntoView({ block: "nearest" });
  });
  view.on("tap", ".tag, .entity", ({ target }) => location.assign(target.data("url")));
  view.on("mouseover mouseout", "node", ({ type }) => canvas.classList.toggle("pointing", type === "mouseover"));
  document.getElementById("fit-graph").addEventListener("click", () => view.fit(24));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => view.style(style()));

  // Labels are measured once, so the font must be there first.
  document.fonts.load("12px Inter").finally(draw);
})();
