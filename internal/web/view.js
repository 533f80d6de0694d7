// Makes a page's parts answer the reader: tables, legends, sliders and diagrams. The HTML comes from Go.

// What the reader has chosen outlasts the view that it was chosen in.
const hiddenSeries = new Set();
let sorting = null, charts = [];

// show puts a view in #view, in place of the last.
function show(view) {
  const box = document.querySelector("#view"), open = [...box.querySelectorAll("details[id][open]")].map(d => d.id);
  for (const chart of charts) chart.destroy();
  box.innerHTML = view.html;
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
  charts = view.plots ? drawCharts(box.querySelectorAll(".plot"), view) : [];
  box.querySelectorAll(".legend label").forEach((label, i) => wireLegend(label, i + 1, view.series[i].name));
  sortTables();
}

function wireLegend(label, series, name) {
  const tick = label.querySelector("input"), tell = (index, change) => charts.forEach(u => u.setSeries(index, change));
  tick.onchange = () => {
    hiddenSeries[tick.checked ? "delete" : "add"](name);
    tell(series, { show: tick.checked });
    tell(null, { focus: true });
  };
  label.onmouseenter = tick.onfocus = () => tick.checked && tell(series, { focus: true });
  label.onmouseleave = tick.onblur = () => tell(null, { focus: true });
  if (hiddenSeries.has(name)) tick.click();
}

addEventListener("resize", () => {
  for (const u of charts) u.setSize({ width: u.root.parentNode.clientWidth, height: u.root.parentNode.clientHeight });
});

// A cell without a value comes last either way.
function sortTables() {
  for (const heading of document.querySelectorAll(".figures thead th")) {
    heading.ariaSort = heading.dataset.key == sorting?.key ? (sorting.sign > 0 ? "ascending" : "descending") : null;
    if (!heading.ariaSort) continue;
    const body = heading.closest("table").tBodies[0], column = heading.cellIndex;
    body.append(...[...body.rows].sort((a, b) => {
      const [x, y] = [a, b].map(row => parseFloat(row.cells[column].dataset.value));
      return column ? isNaN(x) - isNaN(y) || sorting.sign * (x - y) : sorting.sign * a.cells[0].textContent.localeCompare(b.cells[0].textContent);
    }));
  }
}

// step shows a diagram as far as one of its steps.
function step(diagram, move) {
  const steps = diagram.querySelectorAll(".step"), all = steps.length, now = all - diagram.querySelectorAll(".later").length;
  const shown = { start: 0, back: Math.max(0, now - 1), next: Math.min(all, now + 1), end: all }[move];
  steps.forEach((group, i) => group.classList.toggle("later", i >= shown));
  diagram.querySelector("output").value = `Step ${shown} of ${all}`;
}

function labelSlider(input) {
  const slider = input.closest(".slider");
  input.ariaValueText = slider.querySelector("output").value = slider.querySelectorAll("data")[input.value].textContent;
}

addEventListener("input", ({ target }) => target.matches(".slider input") && labelSlider(target));
document.querySelectorAll(".slider input").forEach(labelSlider);

addEventListener("click", ({ target }) => {
  const button = target.closest("button"), key = button?.parentNode.dataset.key;
  if (key) {
    sorting = { key, sign: sorting?.key == key ? -sorting.sign : 1 };
    sortTables();
  } else if (button?.dataset.step) {
    step(button.closest(".steps"), button.dataset.step);
  } else if (button?.dataset.download) {
    const href = "data:application/toml;charset=utf-8," + encodeURIComponent(document.querySelector("#toml pre").textContent);
    Object.assign(element("a"), { href, download: button.dataset.download }).click();
  }
});

addEventListener("keydown", event => {
  const diagram = event.target.closest(".steps"), move = { ArrowLeft: "back", ArrowRight: "next" }[event.key];
  if (diagram && move) step(diagram, move);
});
