// Draws the plots of a view with uPlot. What they hold, and every fixed axis, comes from internal/report.

const ink = "#202020", mutedInk = "#5c5c5c", gridInk = "#e4e4e4";
const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);
const font = (scale = 1) => `${Math.round(0.8 * rem() * scale)}px system-ui, sans-serif`;
const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 }).format;

function withUnit(x, unit) {
  if (x == null) return "–";
  if (unit == "ratio") return digits(100 * x) + "%";
  if (unit == "ms") return x >= 1000 ? digits(x / 1000) + "s" : digits(x) + "ms";
  return digits(x) + (unit == "s" ? "s" : "");
}

// On a log scale, a zero has been lifted to a tick of its own.
const valueOn = ({ log, ticks, unit }, y) => withUnit(y && log && ticks[0].label == "0" && y < 1.01 * ticks[0].at ? 0 : y, unit);

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// An axis without ticks starts at zero, and follows the zoom.
function scaleOf({ ticks, log, unit }) {
  if (ticks) return { time: false, distr: log ? 3 : 1, range: () => [ticks[0].at, ticks.at(-1).at] };
  const most = unit == "ratio" ? 1 : Infinity;
  return { range: (u, low, high) => [0, Math.min(most, uPlot.rangeNum(0, high || 1, 0.1, true)[1])] };
}

function axisOf({ ticks, unit, label }, size, space) {
  const line = { stroke: gridInk, width: 1 };
  return {
    stroke: ink, grid: line, ticks: { ...line, size: 4 }, font: font(), size: size * rem(), space: space * rem(),
    label, labelFont: font(), labelSize: 1.3 * rem(),
    splits: ticks && (() => ticks.map(t => t.at)),
    filter: (u, splits) => splits,
    values: (u, splits) => {
      if (!ticks) return splits.map(x => withUnit(x, unit));
      const length = (space > 2 ? u.bbox.width : u.bbox.height) / uPlot.pxRatio;
      const every = Math.ceil(0.75 * space * rem() * (ticks.length - 1) / length);
      return ticks.map((t, i) => i % every ? null : t.label);
    },
  };
}

function newChart(box, view, plot, data, own) {
  return new uPlot({
    width: box.clientWidth, height: box.clientHeight, legend: { show: false }, focus: { alpha: 0.15 },
    padding: [0.7 * rem(), 1.8 * rem(), 0, 0],
    scales: { x: plot.x.ticks ? scaleOf(plot.x) : { time: false, range: (u, from, to) => u.zoom ?? [0, view.clock.end] }, y: scaleOf(plot.y) },
    axes: [axisOf(plot.x, 1.8, 4.5), axisOf(plot.y, 4.2, 1.7)],
    // A dash could hide the tip of a spike, so timelines are solid until the colours repeat.
    // Of two, the one behind is wider, and shows where they agree.
    series: [{}, ...view.series.map((s, i) => ({
      stroke: s.colour, width: rem() / (plot.kind != "timeline" || view.series.length == 2 && i == 0 ? 7 : 12),
      dash: plot.kind == "timeline" && view.series.findIndex(t => t.colour == s.colour) == i ? [] : s.dashes?.map(d => d * uPlot.pxRatio),
      points: { show: false, fill: s.colour, size: 4, filter: alone },
    }))],
    cursor: { y: false, drag: { x: false }, points: { size: 8 } },
    ...own,
  }, data, box);
}

// A value between two gaps has no line, so it gets a dot.
function alone(u, series) {
  const ys = u.data[series];
  return [...ys.keys()].filter(i => ys[i] != null && ys[i - 1] == null && ys[i + 1] == null);
}

// readout returns a hook that lists each strategy's value beside the cursor.
function readout(box, view, heading, value) {
  const list = box.appendChild(Object.assign(element("div"), { className: "readout", role: "status", hidden: true }));
  const swatches = box.closest("#view").querySelectorAll(".legend .swatch");
  return u => {
    const { idx, left } = u.cursor;
    if (list.hidden = idx == null) return;
    list.ariaLive = box.matches(":focus-visible") ? "polite" : "off";
    const shown = [...view.series.keys()].filter(s => u.series[s + 1].show).sort((a, b) => u.data[b + 1][idx] - u.data[a + 1][idx]);
    list.replaceChildren(element("b", heading(idx)), ...shown.map(s =>
      element("div", swatches[s].cloneNode(true), element("span", view.series[s].name), value(u.data[s + 1], idx))));
    const x = u.over.offsetLeft + left, onLeft = x > box.clientWidth / 2;
    Object.assign(list.style, { left: onLeft ? "" : `${x + 12}px`, right: onLeft ? `${box.clientWidth - x + 12}px` : "" });
  };
}

function putCursor(charts, x) {
  for (const u of charts) u.setCursor({ left: Math.max(0, Math.min(u.over.clientWidth, u.valToPos(x, "x"))), top: 1 });
}

// moveCursor answers the arrow keys, and reports whether the key was one.
function moveCursor(charts, event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key], [u] = charts, xs = u.data[0];
  if (!step) return false;
  const [first, last] = u.series[0].idxs;
  const stride = event.shiftKey ? Math.ceil((last - first) / 20) : 1;
  putCursor(charts, xs[Math.max(first, Math.min(last, (u.cursor.idx ?? first - step) + step * stride))]);
  return true;
}

function zoom(charts, span) {
  for (const u of charts) {
    u.zoom = span;
    u.setScale("x", { min: span[0], max: span[1] });
  }
}

function zoomByKey(charts, clock, event) {
  const factor = { "+": 0.5, "=": 0.5, "-": 2, "0": Infinity }[event.key], [u] = charts, { min, max } = u.scales.x;
  if (!factor || event.ctrlKey || event.metaKey) return false;
  const width = Math.min(clock.end, Math.max(4 * clock.step, (max - min) * factor));
  const x = u.data[0][u.cursor.idx], from = Math.max(0, Math.min(clock.end - width, (x ?? (min + max) / 2) - width / 2));
  zoom(charts, [from, from + width]);
  if (x != null) queueMicrotask(() => putCursor(charts, x)); // once uPlot has the new scale
  return true;
}

const markLanes = 3;

// drawMarks shades the events, and names as many as have room above the plot. The readout names them all.
function drawMarks(u, marks) {
  const { ctx, bbox } = u, right = bbox.left + bbox.width, px = uPlot.pxRatio, ends = Array(markLanes).fill(-Infinity);
  ctx.save();
  Object.assign(ctx, { font: font(px), textAlign: "left", textBaseline: "bottom" });
  for (const mark of marks.filter(m => m.until >= u.scales.x.min && m.at <= u.scales.x.max)) {
    const from = Math.max(bbox.left, u.valToPos(mark.at, "x", true)), to = Math.min(right, u.valToPos(mark.until, "x", true));
    ctx.fillStyle = "#00000014";
    ctx.fillRect(from, bbox.top, to - from, bbox.height);
    ctx.fillStyle = mutedInk;
    if (mark.at >= u.scales.x.min) ctx.fillRect(from, bbox.top, px, bbox.height);
    const label = shorten(ctx, mark.name, bbox.width / 3), width = ctx.measureText(label).width, x = Math.min(from, ctx.canvas.width - width);
    const lane = ends.findIndex(end => end < x);
    if (lane < 0) continue;
    ctx.fillText(label, x, bbox.top - (2 + 0.95 * rem() * lane) * px);
    ends[lane] = x + width + 6 * px;
  }
  ctx.restore();
}

// shorten cuts from the middle, since names often differ only at their ends.
function shorten(ctx, text, room) {
  const letters = [...text];
  for (let keep = letters.length >> 1; keep > 0 && ctx.measureText(text).width > room; keep--) {
    text = [...letters.slice(0, keep), "…", ...letters.slice(-keep)].join("");
  }
  return text;
}

function timeline(box, view, plot, peers) {
  const { step, end, paired } = view.clock, marks = view.clock.marks ?? [], width = paired ? 2 : 1;
  const xs = plot.lines[0].map((_, i) => Math.min((i + 0.5) * step, end));
  const heading = i => {
    const from = (i - i % width) * step, until = Math.min(from + width * step, end);
    const during = marks.filter(m => m.at < until && (m.until > from || m.at >= from)).map(m => m.name);
    return [`${digits(from)}–${digits(until)}s`, ...during].join(" · ");
  };
  const value = (ys, i) => [...new Set(paired ? [ys[i], ys[i ^ 1]].sort((a, b) => a - b) : [ys[i]])].map(y => valueOn(plot.y, y)).join(" – ");
  const chart = newChart(box, view, plot, [xs, ...plot.lines], {
    padding: [(0.5 + 0.9 * Math.min(marks.length, markLanes)) * rem(), 1.8 * rem(), 0, 0],
    cursor: { y: false, sync: { key: "time", filters: { pub: type => ["mousemove", "mouseleave"].includes(type) } }, drag: { setScale: false, dist: 4 }, points: { size: 8 } },
    hooks: {
      drawAxes: [u => drawMarks(u, marks)],
      setCursor: [readout(box, view, heading, value)],
      setSelect: [u => {
        const { left, width } = u.select;
        if (width > 0) zoom(peers, [u.posToVal(left, "x"), u.posToVal(left + width, "x")]);
        for (const peer of peers) peer.setSelect({ width: 0, height: 0 }, false);
      }],
    },
  });
  peers.push(chart);
  box.ondblclick = () => zoom(peers, [0, end]);
  box.onkeydown = event => !(moveCursor(peers, event) || zoomByKey(peers, view.clock, event));
  return chart;
}

function percentiles(box, view, plot) {
  const heading = i => "p" + +(100 - 100 * 10 ** -plot.xs[i]).toFixed(2);
  const chart = newChart(box, view, plot, [plot.xs, ...plot.lines], {
    hooks: { setCursor: [readout(box, view, heading, (ys, i) => valueOn(plot.y, ys[i]))] },
  });
  box.onkeydown = event => !moveCursor([chart], event);
  return chart;
}

const overlap = (a, b) => a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;
const boxAround = ([x1, y1], [x2, y2] = [x1, y1], reach = 1) =>
  ({ left: Math.min(x1, x2) - reach, top: Math.min(y1, y2) - reach, width: Math.abs(x2 - x1) + 2 * reach, height: Math.abs(y2 - y1) + 2 * reach });

// freePlace finds the nearest box for a label that covers nothing, and whose leader passes behind no other label or dot.
function freePlace([x, y], width, height, bounds, taken, obstacles) {
  for (let distance = 0.7 * height; distance < bounds.height; distance += 0.5 * height) {
    for (const [dx, dy] of [[1, 0], [-1, 0], [1, -1], [-1, -1], [1, 1], [-1, 1], [0, -1], [0, 1]]) {
      const tip = [x + dx * distance, y + dy * distance], leader = [];
      const box = { left: tip[0] + (dx - 1) * width / 2, top: tip[1] + (dy - 1) * height / 2, width, height };
      for (let along = 0; along < distance; along += height / 3) leader.push(boxAround([x + dx * along, y + dy * along]));
      const inside = box.left >= bounds.left && box.left + width <= bounds.left + bounds.width && box.top >= bounds.top && box.top + height <= bounds.top + bounds.height;
      if (inside && !taken.some(t => overlap(box, t)) && !leader.some(l => obstacles.some(t => overlap(l, t)))) return { ...box, tip, leader };
    }
  }
}

function drawFrontier(u, view, plot) {
  const { ctx, bbox } = u, px = uPlot.pxRatio, radius = 0.33 * rem() * px;
  const at = (x, y) => [u.valToPos(x, "x", true), u.valToPos(y, "y", true)];
  const stroke = (colour, dashes, ...points) => {
    ctx.beginPath();
    ctx.strokeStyle = colour;
    ctx.setLineDash(dashes);
    for (const point of points) ctx.lineTo(...point);
    ctx.stroke();
  };
  ctx.save();
  Object.assign(ctx, { font: font(px), textAlign: "left", textBaseline: "middle", lineWidth: 1.5 * px });
  const edge = (plot.edge ?? []).map(corner => at(...corner));
  stroke(mutedInk, [5 * px, 4 * px], ...edge);
  const dots = (plot.dots ?? []).filter(d => u.series[d.series + 1].show).map(d => ({ ...d, ...view.series[d.series], centre: at(d.x[1], d.y[1]) }));
  const whiskersOf = ({ x, y }) => [[at(x[0], y[1]), at(x[2], y[1])], [at(x[1], y[0]), at(x[1], y[2])]];
  const discs = dots.map(d => boxAround(d.centre, d.centre, radius + px)), whiskers = dots.flatMap(whiskersOf).map(ends => boxAround(...ends));
  const labels = [], taken = [...discs, ...edge.slice(1).map((corner, i) => boxAround(edge[i], corner))];
  for (const dot of dots) {
    const name = shorten(ctx, dot.name, Math.max(bbox.width / 2.6, 9 * rem() * px)), whole = name + (dot.aside ?? "");
    const others = [...labels, ...discs.filter(other => !overlap(other, boxAround(dot.centre, dot.centre, radius)))];
    const place = (label, ...avoided) => {
      dot.label = label;
      return freePlace(dot.centre, ctx.measureText(label).width + 2 * radius + 4 * px, 1.05 * rem() * px, bbox, ...avoided);
    };
    // In a crowd, a crossing is better than no name.
    dot.place = place(whole, [...taken, ...whiskers], others) ?? place(whole, taken, others) ?? place(whole, [...labels, ...discs], []) ?? place(name, labels, []);
    if (dot.place) {
      labels.push(dot.place);
      taken.push(dot.place, ...dot.place.leader);
    }
    for (const ends of whiskersOf(dot)) stroke(dot.colour, [], ...ends);
  }
  ctx.lineWidth = 0.8 * px;
  for (const dot of dots.filter(d => d.place)) stroke(mutedInk, [], dot.centre, dot.place.tip);
  ctx.setLineDash([]);
  for (const { centre, colour, beaten, label, place } of dots) {
    ctx.beginPath();
    ctx.arc(...centre, radius, 0, 2 * Math.PI);
    Object.assign(ctx, { fillStyle: beaten ? "#fff" : colour, strokeStyle: colour, lineWidth: 2 * px });
    ctx.fill();
    ctx.stroke();
    if (!place) continue;
    const middle = place.top + place.height / 2;
    ctx.fillStyle = "#ffffffe0";
    ctx.fillRect(place.left, place.top, place.width, place.height);
    ctx.fillStyle = colour;
    ctx.fillRect(place.left + 2 * px, place.top + 2 * px, radius, place.height - 4 * px);
    ctx.fillStyle = ink;
    ctx.fillText(label, place.left + 2 * radius, middle);
  }
  ctx.restore();
}

function frontier(box, view, plot) {
  const nothing = [plot.x.ticks.map(t => t.at), ...view.series.map(() => plot.x.ticks.map(() => null))];
  return newChart(box, view, plot, nothing, { cursor: { show: false }, hooks: { draw: [u => drawFrontier(u, view, plot)] } });
}

// drawCharts returns a uPlot for each of the view's plots, in the box that stands ready for it.
function drawCharts(boxes, view) {
  const timelines = [], kinds = { timeline, percentiles, frontier };
  return view.plots.map((plot, i) => kinds[plot.kind](boxes[i], view, plot, timelines));
}
