// Views and pictures come gzipped, in base64. The views are keyed by the positions of the sweep's sliders.
function unpack(box) {
  const bytes = Uint8Array.from(atob(box.textContent), c => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

unpack(document.querySelector("#views")).json().then(views => {
  const sliders = [...document.querySelectorAll("#sweep input")];
  const update = () => show(views[sliders.map(s => s.value).join(" ")] ?? { html: "<p>These results have no such point.</p>" });
  for (const slider of sliders) slider.addEventListener("input", update);
  update();
});

for (const image of document.images) {
  unpack(image.nextSibling).text().then(svg => image.src = "data:image/svg+xml;charset=utf-8," + encodeURIComponent(svg));
}
