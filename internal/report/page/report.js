// The report's views come as gzipped JSON, keyed by the positions of the sweep's sliders.
(async () => {
  const bytes = Uint8Array.from(atob(document.querySelector("#views").textContent), c => c.charCodeAt(0));
  const views = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const sliders = [...document.querySelectorAll("#sweep input")];
  const update = () => show(views[sliders.map(s => s.value).join(" ")] ?? { html: "<p>These results have no such point.</p>" });
  for (const slider of sliders) slider.addEventListener("input", update);
  update();
})();
