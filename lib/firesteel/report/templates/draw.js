// `ast` interprets Vega's expressions instead of compiling them, which the page's policy forbids.
const options = { actions: false, ast: true, renderer: "svg" };

// A chart has no width to fill while it is folded away, so it waits until it is shown.
function drawShown() {
  for (const source of document.querySelectorAll(".chart + script")) {
    if (source.closest("details:not([open])")) continue;
    const place = source.previousElementSibling;
    source.remove();
    vegaEmbed(place, JSON.parse(source.textContent), options).catch((error) => {
      place.textContent = `This chart could not be drawn: ${error.message}`;
    });
  }
}

drawShown();
addEventListener("toggle", drawShown, true);
